import { existsSync } from 'node:fs'
import type { Command } from 'commander'
import { InputError } from '../events/errors.js'
import { redact } from '../events/redaction/redact.js'
import { type ExampleFile, readExamples } from '../learners/reflexes/files/read-examples.js'
import type { Taught } from '../learners/reflexes/public.js'
import { BOOTSTRAP_SOURCE } from '../ledger/trust/vector.js'
import { print, withMemory } from './context.js'
import { EXIT } from './exit.js'
import { count } from './output/style.js'
import { renderTaught, renderTaughtFile, type TaughtFile } from './views/reflexes.js'

export interface TeachFlags {
  response?: string
  procedure?: string
  source?: string
  textColumn?: string
  intentColumn?: string
  responseColumn?: string
  encoding?: string
  skipBad?: boolean
}

/** Enough to see what kind of thing is wrong. */
const SHOWN_PROBLEMS = 3

export async function teachExample(command: Command, text: string, intent: string, flags: TeachFlags): Promise<void> {
  const { response, procedure, source } = flags
  const taught = await withMemory(command, async (memory) => {
    // It refuses an id that names nothing.
    if (procedure !== undefined) await memory.why(procedure)
    const taught = await memory.teach({ text, intent, response, procedure, source })
    return { ...taught, answers: (await memory.respond(text))?.intent === intent.trim() }
  })
  await print(command, taught, renderTaught)
  if (!taught.admitted) process.exitCode = EXIT.failed
}

export async function teachFile(command: Command, file: string, flags: TeachFlags): Promise<void> {
  const found = await examplesOf(file, flags)
  const { examples } = found
  const taught = await withMemory(
    command,
    (memory) => (flags.source === BOOTSTRAP_SOURCE ? memory.bootstrap(examples) : memory.teachAll(examples)),
    { source: flags.source },
  )
  const summary = summarise(found, taught)
  await print(command, summary, renderTaughtFile)
  if (summary.admitted < summary.examples) process.exitCode = EXIT.failed
}

async function examplesOf(file: string, flags: TeachFlags): Promise<ExampleFile> {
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

function summarise({ examples, problems, respelled }: ExampleFile, taught: Taught[]): TaughtFile {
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
