import type { Command } from 'commander'
import { InputError } from '../../events/errors.js'
import type { LogProblem } from '../../events/log-entry.js'
import type { Selection } from '../../integrations/transcripts/find.js'
import type { Learned } from '../../integrations/transcripts/learn.js'
import type { SkippedLines } from '../../integrations/transcripts/read.js'
import type { Memory } from '../../memory/memory.js'
import { isInputError, isInteractive, print, withMemory } from '../context.js'
import { chosenReader, type ModelReader, renderModelRun } from '../knowledge/learn-by-model.js'
import { loadQueue, renderWaiting } from '../knowledge/queue.js'
import { type ModeFlags, withModeOptions } from '../options.js'
import { joinLines, sections } from '../output/layout.js'
import { withProgress } from '../output/progress.js'
import { count, plain, size } from '../output/style.js'
import { REJECTION_REASONS } from '../reflexes/teach.js'
import { renderLeftBehind } from '../store/scopes.js'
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
  const model = await chosenReader(flags)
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
async function learnAndShow(command: Command, memory: Memory, logs: Selection, model?: ModelReader): Promise<void> {
  const { learn } = await import('../../integrations/transcripts/learn.js')
  const learned = await withProgress((onProgress) => learn(memory, logs, { onProgress }))
  const run = await model?.(memory, learned.scopes)
  const result = run ? { ...learned, candidates: learned.candidates + run.candidates, model: run } : learned
  await print(command, result, async () =>
    sections(
      renderLearned(learned),
      result.candidates > 0 && renderWaiting(await loadQueue(memory, learned.scopes)),
      run && renderModelRun(run),
      learned.calls > 0 && renderReport(await memory.report({ scopes: learned.scopes, limit: REPORT_ROWS })),
      await renderLeftBehind(memory),
    ),
  )
}

/** Adds the command that reads instruction files to a refusal of one as a log. */
function withInstructionsHint(error: unknown, paths: readonly string[]): unknown {
  if (!isInputError(error)) return error
  const file = paths.find((path) => INSTRUCTION_FILE.test(path) && error.message.includes(path.replace(/^\.\//, '')))
  return file ? new InputError(`${error.message} To read it as instructions: hardwon knowledge read ${file}`) : error
}

export function renderLearned(learned: Learned): string {
  const { calls, newCalls, files, skippedFiles, keptOut } = learned
  const ofThem = `, ${newCalls === calls ? 'all' : newCalls.toLocaleString('en')} of them new`
  return joinLines(
    `Read ${count(calls, 'call')} from ${count(files, 'log')}${calls > 0 ? ofThem : ''}.`,
    keptOut && `They were stored, but teach nothing: ${REJECTION_REASONS[keptOut]}.`,
    renderSkipped('file', skippedFiles.length, skippedFiles, ({ file, reason }) => `${file} ${reason}`),
    renderSkippedLines(learned),
  )
}

export function renderSkippedLines({ skipped, problems }: SkippedLines): string {
  const explain = ({ file, line, reason }: LogProblem): string =>
    `${file}${line === undefined ? '' : `:${line}`}: ${reason}`
  return renderSkipped('line', skipped, problems, explain)
}

/** How many things were skipped, and why for the first few. */
function renderSkipped<Item>(noun: string, total: number, items: Item[], explain: (item: Item) => string): string {
  const shown = items.slice(0, SHOWN_PROBLEMS)
  return joinLines(
    total > 0 && `Skipped ${count(total, noun)}:`,
    ...shown.map((item) => `  ${plain(explain(item))}`),
    total > shown.length &&
      `  and ${count(total - shown.length, 'more', 'more')}, which --json lists${total > items.length ? ' in part' : ''}`,
  )
}
