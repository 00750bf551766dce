import { existsSync } from 'node:fs'
import type { Command } from 'commander'
import { InputError } from '../../events/errors.js'
import type { ExampleFile, Respelling } from '../../learners/reflexes/example-file.js'
import type { Taught } from '../../learners/reflexes/teach.js'
import { BOOTSTRAP_SOURCE } from '../../ledger/trust/vector.js'
import { print, withMemory } from '../context.js'
import { sections } from '../output/layout.js'
import { count, plain } from '../output/style.js'

interface TeachFlags {
  response?: string
  procedure?: string
  source?: string
  textColumn?: string
  intentColumn?: string
  responseColumn?: string
  encoding?: string
  skipBad?: boolean
}

type Reason = NonNullable<Taught['reason']>

/** What became of a file of examples. */
interface TaughtFile {
  examples: number
  intents: number
  admitted: number
  rejected: Partial<Record<Reason, number>>
  /** Phrases with more than one meaning, which get no answer. */
  conflicts: { text: string; intents: string[] }[]
  respelled: Respelling[]
  skipped: string[]
}

export const SOURCE_OPTION = ['--source <name>', 'who says so (default: local, the owner)'] as const
/** Enough to see what kind of thing is wrong. */
const SHOWN_PROBLEMS = 3

export const REJECTION_REASONS: Record<Reason, string> = {
  untrusted: 'the source is not trusted (hardwon trust)',
  frozen: 'the memory is frozen (hardwon resume)',
  forgotten: 'forgotten earlier, so only the owner can teach it again',
}

/** The rest are in `--json`. */
const SHOWN_ROWS = 10

export function registerTeach(program: Command): void {
  program
    .command('teach')
    .description('teach what a request means, or a CSV or JSONL file of requests')
    .argument('<text-or-file>', 'a request; with no intent, a file with the columns text and intent')
    .argument('[intent]', 'what the request means')
    .option('--response <text>', 'what to answer with')
    .option('--procedure <id>', 'a procedure to point to')
    .option(SOURCE_OPTION[0], `${SOURCE_OPTION[1]}; bootstrap for curated seeds`)
    .option('--text-column <name>', "the file's column of requests, by header or number")
    .option('--intent-column <name>', "the file's column of intents")
    .option('--response-column <name>', "the file's column of responses")
    .option('--encoding <name>', "the file's encoding, such as windows-1252 (default: UTF-8)")
    .option('--skip-bad', 'teach the rest of a file in which some rows are no examples')
    .action(async (subject: string, intent: string | undefined, flags: TeachFlags, command: Command) => {
      await (intent === undefined ? teachFile(command, subject, flags) : teachExample(command, subject, intent, flags))
    })
}

async function teachExample(command: Command, text: string, intent: string, flags: TeachFlags): Promise<void> {
  const { response, procedure, source } = flags
  const taught = await withMemory(command, async (memory) => {
    // This throws if there is no such procedure.
    if (procedure !== undefined) await memory.why(procedure)
    const taught = await memory.teach({ text, intent, response, procedure, source })
    return { ...taught, answers: (await memory.respond(text))?.intent === intent.trim() }
  })
  await print(command, taught, renderTaught, taught.admitted)
}

async function teachFile(command: Command, file: string, flags: TeachFlags): Promise<void> {
  const found = await loadExamples(file, flags)
  const { examples } = found
  const taught = await withMemory(
    command,
    (memory) => (flags.source === BOOTSTRAP_SOURCE ? memory.bootstrap(examples) : memory.teachAll(examples)),
    { source: flags.source },
  )
  const summary = await summarise(found, taught)
  await print(command, summary, renderTaughtFile, summary.admitted === summary.examples)
}

async function loadExamples(file: string, flags: TeachFlags): Promise<ExampleFile> {
  const { readExamples } = await import('../../learners/reflexes/example-file.js')
  if (!existsSync(file))
    throw new InputError(`${file} does not exist. To teach one request, give its intent too: hardwon teach TEXT INTENT`)
  if (flags.response !== undefined || flags.procedure !== undefined)
    throw new InputError('With a file, responses and procedures come from its columns, not from options.')
  const columns = { text: flags.textColumn, intent: flags.intentColumn, response: flags.responseColumn }
  const found = await readExamples(file, columns, flags.encoding)
  const { examples, problems } = found
  if (problems.length === 0 || (flags.skipBad && examples.length > 0)) return found
  const advice = examples.length > 0 ? ' To teach the other rows, pass --skip-bad.' : ''
  const shown = problems.slice(0, SHOWN_PROBLEMS).join(' ')
  throw new InputError(`Nothing was taught, as ${file} has ${count(problems.length, 'bad row')}. ${shown}${advice}`)
}

async function summarise({ examples, problems, respelled }: ExampleFile, taught: Taught[]): Promise<TaughtFile> {
  const { redact } = await import('../../events/redaction/redact.js')
  const rejected: TaughtFile['rejected'] = {}
  for (const { reason } of taught) if (reason) rejected[reason] = (rejected[reason] ?? 0) + 1
  return {
    examples: examples.length,
    intents: new Set(examples.map(({ intent }) => intent)).size,
    admitted: taught.filter(({ admitted }) => admitted).length,
    rejected,
    conflicts: examples.flatMap(({ text, intent }, at) => {
      const others = taught[at]?.conflicts
      return others ? [{ text: redact(text), intents: [...others, redact(intent)] }] : []
    }),
    respelled,
    skipped: problems,
  }
}

function renderTaught({ reason, conflicts, answers, id }: Taught & { answers: boolean }): string {
  if (reason) return `Not admitted: ${REJECTION_REASONS[reason]}.`
  if (conflicts) return `Taught (${id}), but it also means ${plain(conflicts.join(', '))}, so it gets no answer.`
  return `Taught (${id}). ${answers ? 'A reflex answers it.' : 'It will be answered once it is taught again.'}`
}

function renderTaughtFile(file: TaughtFile): string {
  const { examples, intents, admitted, rejected, conflicts, respelled, skipped } = file
  const spellings = respelled.map(({ from, to }) => `${from} as ${to}`)
  const refusals = Object.entries(rejected).map(
    ([reason, n]) => `${n} not admitted: ${REJECTION_REASONS[reason as Reason]}.`,
  )
  const disputed = conflicts.map(({ text, intents }) => `${text}: ${intents.join(', ')}`)
  const read = `${count(examples, 'example')} of ${count(intents, 'intent')}`
  return sections(
    [admitted === examples ? `Taught ${read}.` : `Taught ${admitted} of ${read}.`, ...refusals].join('\n'),
    list(`${count(conflicts.length, 'phrase')} with more than one meaning, and so no answer:`, disputed),
    list('Intents read in their commoner spelling:', spellings),
    list(`${count(skipped.length, 'row')} skipped:`, skipped),
  )
}

function list(title: string, rows: string[]): string | false {
  return rows.length > 0 && [title, ...rows.slice(0, SHOWN_ROWS).map((row) => `  ${plain(row)}`)].join('\n')
}
