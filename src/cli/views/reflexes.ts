import type { Respelling } from '../../learners/reflexes/files/spellings.js'
import type { Answer, Example, Judged, ReflexExplanation, ReflexView, Taught } from '../../learners/reflexes/public.js'
import { fields, sections, table } from '../output/layout.js'
import { bold, count, dim, plain, plainLines, time } from '../output/style.js'

type Reason = NonNullable<Taught['reason']>

/** What became of a file of examples. */
export interface TaughtFile {
  examples: number
  intents: number
  admitted: number
  rejected: Partial<Record<Reason, number>>
  /** Phrases with more than one meaning, which get no answer. */
  conflicts: { text: string; intents: string[] }[]
  respelled: Respelling[]
  skipped: string[]
}

export const REASONS: Record<Reason, string> = {
  untrusted: 'the source is not trusted (hardwon trust)',
  frozen: 'the memory is frozen (hardwon resume)',
  forgotten: 'forgotten earlier, so only the owner can teach it again',
}
/** The rest are in `--json`. */
const SHOWN_ROWS = 10

export function renderTaught({ reason, conflicts, answers, id }: Taught & { answers: boolean }): string {
  if (reason) return `Not admitted: ${REASONS[reason]}.`
  if (conflicts) return `Taught (${id}), but it also means ${plain(conflicts.join(', '))}, so it gets no answer.`
  return `Taught (${id}). ${answers ? 'A reflex answers it.' : 'It will be answered once it is taught again.'}`
}

export function renderTaughtFile(file: TaughtFile): string {
  const { examples, intents, admitted, rejected, conflicts, respelled, skipped } = file
  const spellings = respelled.map(({ from, to }) => `${from} as ${to}`)
  const refusals = Object.entries(rejected).map(([reason, n]) => `${n} not admitted: ${REASONS[reason as Reason]}.`)
  const disputed = conflicts.map(({ text, intents }) => `${text}: ${intents.join(', ')}`)
  const read = `${count(examples, 'example')} of ${count(intents, 'intent')}`
  return sections(
    [admitted === examples ? `Taught ${read}.` : `Taught ${admitted} of ${read}.`, ...refusals].join('\n'),
    list(`${count(conflicts.length, 'phrase')} with more than one meaning, and so no answer:`, disputed),
    list('Intents read in their commoner spelling:', spellings),
    list(`${count(skipped.length, 'row')} skipped:`, skipped),
  )
}

export function renderAnswer(answer: Answer | null): string {
  if (!answer) return 'No reflex is sure of this request.'
  return fields([
    ['intent', bold(plain(answer.intent))],
    ['response', answer.response && plainLines(answer.response).join('\n')],
    ['procedure', answer.procedure && plain(answer.procedure)],
    ['entities', plain(answer.entities.map(({ type, text }) => `${text} (${type})`).join(', '))],
    ['reflex', `${plain(answer.pattern)} ${dim(`(hardwon why ${answer.id})`)}`],
  ])
}

export function renderJudged({ reason, retired }: Judged): string {
  if (reason) return `Not admitted: ${REASONS[reason]}.`
  return retired.length > 0 ? `Noted. ${count(retired.length, 'reflex', 'reflexes')} retired.` : 'Noted.'
}

export function renderReflexes(reflexes: ReflexView[]): string {
  if (reflexes.length === 0) return 'No reflexes. Teach some with: hardwon teach TEXT INTENT'
  return table(reflexes, [
    { title: 'ID', cell: ({ id }) => id, paint: dim },
    { title: 'WHEN', cell: ({ pattern }) => pattern, shrinks: true },
    { title: 'INTENT', cell: ({ intent }) => intent, shrinks: true },
    { title: 'FOR', cell: ({ support }) => support },
    { title: 'AGAINST', cell: ({ against }) => against },
    { title: 'RIGHT', cell: ({ record }) => record.right },
    { title: 'WRONG', cell: ({ record }) => record.wrong },
  ])
}

export function renderReflexExplanation(explanation: ReflexExplanation): string {
  const { intent, response, procedure, scope } = explanation
  const shared: Parameters<typeof fields>[0] = [
    ['response', response && plain(response)],
    ['procedure', procedure && plain(procedure)],
    ['scope', plain(scope)],
  ]
  if (explanation.about === 'example') {
    const { text, source, at, barred } = explanation
    return sections(
      bold(plain(`"${text}" → ${intent}`)),
      fields([['source', plain(source)], ['time', `${time(at)} UTC`], ['barred', barred], ...shared]),
    )
  }
  const { pattern, status, support, against, record, examples, counterExamples } = explanation
  return sections(
    bold(plain(`${pattern} → ${intent}`)),
    fields([
      ['status', status],
      ['examples', `${support} for, ${against} against`],
      ['answers', `${record.right} right, ${record.wrong} wrong`],
      ...shared,
    ]),
    table<Example>(
      [...examples, ...counterExamples],
      [
        { title: 'EXAMPLE', cell: ({ id }) => id, paint: dim },
        { title: 'SOURCE', cell: ({ source }) => source, shrinks: true },
        { title: 'TIMES', cell: ({ times }) => times },
        { title: 'INTENT', cell: ({ intent }) => intent, shrinks: true },
        { title: 'TEXT', cell: ({ text }) => text, shrinks: true },
      ],
    ),
  )
}

function list(title: string, rows: string[]): string | false {
  return rows.length > 0 && [title, ...rows.slice(0, SHOWN_ROWS).map((row) => `  ${plain(row)}`)].join('\n')
}
