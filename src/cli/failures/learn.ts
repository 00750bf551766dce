import type { Command } from 'commander'
import { InputError } from '../../events/errors.js'
import type { Selection } from '../../integrations/transcripts/find.js'
import type { Learned } from '../../integrations/transcripts/learn.js'
import type { ModelExtractor } from '../../learners/knowledge/model/extractor.js'
import type { ModelRun } from '../../learners/knowledge/model/read-pending.js'
import type { Memory } from '../../memory/memory.js'
import { EXIT, isInputError, isInteractive, print, warn, withMemory } from '../context.js'
import { chosenModel, type ModeFlags, withModeOptions } from '../options.js'
import { joinLines, sections } from '../output/layout.js'
import { withProgress, withStatusLine } from '../output/progress.js'
import { count, dim, plain, size } from '../output/style.js'
import { REJECTION_REASONS } from '../reflexes/teach.js'
import { renderReport } from './report.js'

/** The rows of the report that follows learning, so that it fits one screen. */
export const REPORT_ROWS = 5
const INSTRUCTION_FILE = /\.(?:md|mdc|markdown|cursorrules|clinerules|windsurfrules)$/i
const SHOWN_PROBLEMS = 5

export function registerLearn(program: Command): void {
  const learn = program
    .command('learn')
    .description('learn from agent logs')
    .argument('[paths...]', 'files, folders, or - for standard input (default: look for logs, and ask)')
    .option('-y, --yes', 'with no path, read every log that is found without asking')
  withModeOptions(learn, 'with llm, a model also reads what you said').action(runLearn)
}

async function runLearn(named: string[], flags: ModeFlags & { yes?: boolean }, command: Command): Promise<void> {
  const { selectLogs } = await import('../../integrations/transcripts/find.js')
  const model = await chosenModel(flags)
  const paths = named.length > 0 ? named : await chooseLogs(command, flags.yes)
  if (paths.length === 0) return
  // Before the store is opened, so that a refused input changes nothing.
  const selection = await selectLogs(paths).catch((error: unknown) => {
    throw withInstructionsHint(error, paths)
  })
  await withMemory(command, (memory) => learnAndShow(command, memory, selection, model))
}

/** Lists the hosts' log folders on this machine, and asks which to read. Nothing is read without a yes. */
async function chooseLogs(command: Command, yes = false): Promise<string[]> {
  const { knownLogFolders } = await import('../../integrations/transcripts/find.js')
  const found = await knownLogFolders()
  if (found.length === 0)
    throw new InputError('No agent logs were found in the usual places. Name a file or folder: hardwon learn PATH')
  const folders = found.map(({ folder }) => folder)
  if (yes) return folders
  const options = found.map(({ host, folder, files, bytes }) => ({
    value: folder,
    label: `${host}: ${count(files, 'log')}, ${size(bytes)}, in ${plain(folder)}`,
  }))
  if (!isInteractive(command)) {
    await print(command, { found }, () => options.map(({ label }) => label).join('\n'))
    throw new InputError('Name the logs to read, or pass --yes to read all of these.')
  }
  const { isCancel, multiselect } = await import('@clack/prompts')
  const message = 'Which logs should Hardwon learn from?'
  const chosen = await multiselect({ message, options, initialValues: folders, required: false })
  return isCancel(chosen) ? [] : chosen
}

/** Learns under a progress bar, then shows what was read and what it taught. A `model` reads after the rules. */
async function learnAndShow(command: Command, memory: Memory, logs: Selection, model?: ModelExtractor): Promise<void> {
  const { learn } = await import('../../integrations/transcripts/learn.js')
  const learned = await withProgress((onProgress) => learn(memory, logs, { onProgress }))
  const run = model && (await readByModel(memory, learned.scopes, model))
  const result = run ? { ...learned, candidates: learned.candidates + run.candidates, model: run } : learned
  await print(command, result, async () =>
    sections(
      renderLearned(learned),
      run && renderModelRun(run),
      learned.calls > 0 && renderReport(await memory.report({ scopes: learned.scopes, limit: REPORT_ROWS })),
    ),
  )
}

async function readByModel(memory: Memory, scopes: string[], model: ModelExtractor): Promise<ModelRun> {
  const { readPending } = await import('../../learners/knowledge/model/read-pending.js')
  const memories = scopes.map((scope) => memory.with({ scope }))
  const run = await withStatusLine((show) =>
    readPending(memories, model, {
      onProgress: ({ calls }) => show(`${calls} of at most ${model.maxCalls} model calls`),
    }),
  )
  for (const { message } of run.errors) warn(message)
  if (run.failed > 0) process.exitCode = EXIT.failed
  return run
}

/** Adds the command that reads instruction files to a refusal of one as a log. */
function withInstructionsHint(error: unknown, paths: readonly string[]): unknown {
  if (!isInputError(error)) return error
  const file = paths.find((path) => INSTRUCTION_FILE.test(path) && error.message.includes(path.replace(/^\.\//, '')))
  return file ? new InputError(`${error.message} To read it as instructions: hardwon knowledge read ${file}`) : error
}

export function renderLearned(learned: Learned): string {
  const { calls, newCalls, files, skipped, problems, ignoredFiles, candidates, keptOut } = learned
  const shown = problems.slice(0, SHOWN_PROBLEMS)
  return joinLines(
    `Read ${count(calls, 'call')} from ${count(files, 'log')}, ${newCalls === calls ? 'all' : newCalls.toLocaleString('en')} of them new.`,
    keptOut && `They were stored, but teach nothing: ${REJECTION_REASONS[keptOut]}.`,
    candidates > 0 && `${count(candidates, 'thing')} that you said can be kept: \`hardwon review\`.`,
    ignoredFiles.length > 0 && dim(`Passed over ${count(ignoredFiles.length, 'file')} of no known format.`),
    skipped > 0 && `Skipped ${count(skipped, 'line')}:`,
    ...shown.map(({ file, line, reason }) => `  ${plain(`${file}${line === undefined ? '' : `:${line}`}: ${reason}`)}`),
    skipped > shown.length && `  and ${count(skipped - shown.length, 'more', 'more')}`,
  )
}

function renderModelRun({ extractor, read, calls, candidates, dropped, failed, stopped }: ModelRun): string {
  const lost = dropped.unquoted + dropped.malformed
  const found = candidates > 0 ? `${count(candidates, 'more candidate')}: \`hardwon review\`` : 'nothing new'
  return joinLines(
    read > 0 && `${plain(extractor)} read ${count(read, 'turn')} in ${count(calls, 'call')}, and found ${found}.`,
    read + failed === 0 && !stopped && `${plain(extractor)} has no turn left to read.`,
    lost > 0 && dim(`Dropped ${count(lost, 'item')}: ${dropped.unquoted} misquoted, ${dropped.malformed} malformed.`),
    failed > 0 && `The model failed on ${count(failed, 'turn')}, which the next run will try again.`,
    stopped?.kind === 'cap' && `${stopped.message} Run it again to go on, or raise --max-calls.`,
    stopped && stopped.kind !== 'cap' && 'It stopped there; any later turns are still pending too.',
  )
}
