import { Argument, type Command } from 'commander'
import type { ReflexExplanation, ReflexQuery, ReflexView } from '../../learners/reflexes/queries.js'
import type { Answer } from '../../learners/reflexes/respond.js'
import type { Judged } from '../../learners/reflexes/teach.js'
import { memoryAction } from '../context.js'
import { positiveInteger } from '../options.js'
import { type Field, fields, sections, table } from '../output/layout.js'
import { bold, count, dim, plain, plainLines, time } from '../output/style.js'
import { REJECTION_REASONS, SOURCE_OPTION } from './teach.js'

export function registerReflexes(program: Command): void {
  program
    .command('respond')
    .description('ask the reflexes what a request means; exits with 1 if none is sure')
    .argument('<text...>', 'the request')
    .action(
      memoryAction(
        async (memory, words: string[]) => (await memory.respond(words.join(' '))) ?? null,
        renderAnswer,
        Boolean,
      ),
    )

  program
    .command('feedback')
    .description("say whether a reflex's answer to a request was right")
    .argument('<text>', 'the request')
    .argument('<intent>', 'the answer')
    .addArgument(new Argument('<verdict>', 'whether the answer was right').choices(['good', 'bad']))
    .option(...SOURCE_OPTION)
    .action(
      memoryAction(
        (memory, text: string, intent: string, verdict: string, { source }: { source?: string }) =>
          memory.feedback({ text, intent, good: verdict === 'good', source }),
        renderJudged,
        ({ admitted }) => admitted,
      ),
    )

  program
    .command('reflexes')
    .description('list reflexes, the best supported first')
    .argument('[intent]', 'only those for this intent')
    .option('--limit <n>', 'at most this many (default: 50)', positiveInteger)
    .action(
      memoryAction(
        (memory, intent: string | undefined, { limit }: ReflexQuery) => memory.reflexes({ intent, limit }),
        renderReflexes,
      ),
    )
}

function renderAnswer(answer: Answer | null): string {
  if (!answer) return 'No reflex is sure of this request.'
  return fields([
    ['intent', bold(plain(answer.intent))],
    ['response', answer.response && plainLines(answer.response).join('\n')],
    ['procedure', answer.procedure && plain(answer.procedure)],
    ['entities', plain(answer.entities.map(({ type, text }) => `${text} (${type})`).join(', '))],
    ['reflex', `${plain(answer.pattern)} ${dim(`(hardwon why ${answer.id})`)}`],
  ])
}

function renderJudged({ reason, retired }: Judged): string {
  if (reason) return `Not admitted: ${REJECTION_REASONS[reason]}.`
  return retired.length > 0 ? `Noted. ${count(retired.length, 'reflex', 'reflexes')} retired.` : 'Noted.'
}

function renderReflexes(reflexes: ReflexView[]): string {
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
  const shared: Field[] = [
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
  const allExamples = [...examples, ...counterExamples]
  return sections(
    bold(plain(`${pattern} → ${intent}`)),
    fields([
      ['status', status],
      ['examples', `${support} for, ${against} against`],
      ['answers', `${record.right} right, ${record.wrong} wrong`],
      ...shared,
    ]),
    table(allExamples, [
      { title: 'EXAMPLE', cell: ({ id }) => id, paint: dim },
      { title: 'SOURCE', cell: ({ source }) => source, shrinks: true },
      { title: 'TIMES', cell: ({ times }) => times },
      { title: 'INTENT', cell: ({ intent }) => intent, shrinks: true },
      { title: 'TEXT', cell: ({ text }) => text, shrinks: true },
    ]),
  )
}
