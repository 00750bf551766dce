import { setFlagsFromString } from 'node:v8'
import type { Command } from 'commander'
import { InputError } from '../events/errors.js'
import { knownLogFolders, type Selection } from '../integrations/transcripts/find.js'
import { learn } from '../integrations/transcripts/learn.js'
import type { ModelExtractor } from '../learners/knowledge/model/extractor.js'
import type { ModelRun } from '../learners/knowledge/model/read-pending.js'
import type { Memory } from '../memory/local.js'
import { isInteractive, print } from './context.js'
import { EXIT } from './exit.js'
import { sections } from './output/layout.js'
import { withProgress } from './output/progress.js'
import { withStatusLine } from './output/status-line.js'
import { count, plain, size } from './output/style.js'
import { renderLearned } from './views/learned.js'
import { renderModelRun } from './views/model-run.js'
import { renderReport } from './views/report.js'

/** Enough to show what was learned on one screen. */
const REPORT_ROWS = 5
/** On a machine with much memory, V8 lets garbage grow to three times what is live before it collects. */
const HEAP_GROWTH = '--heap-growing-percent=30'

/** Lists the hosts' log folders on this machine, and asks which to read. Nothing is read without a yes. */
export async function chooseLogs(command: Command, yes = false): Promise<string[]> {
  const found = await knownLogFolders()
  if (found.length === 0)
    throw new InputError('No agent logs were found in the usual places. Name a file or folder: hardwon learn PATH')
  if (yes) return found.map(({ folder }) => folder)
  const options = found.map(({ host, folder, files, bytes }) => ({
    value: folder,
    label: `${host}: ${count(files, 'log')}, ${size(bytes)}, in ${plain(folder)}`,
  }))
  if (!isInteractive(command)) {
    await print(command, { found }, () => options.map(({ label }) => label).join('\n'))
    throw new InputError('Name the logs to read, or pass --yes to read all of these.')
  }
  const { isCancel, multiselect } = await import('@clack/prompts')
  const initialValues = options.map(({ value }) => value)
  const chosen = await multiselect({
    message: 'Which logs should Hardwon learn from?',
    options,
    initialValues,
    required: false,
  })
  return isCancel(chosen) ? [] : chosen
}

/** Learns under a progress bar, then shows what was read and what it taught. A `model` reads after the rules. */
export async function learnAndShow(
  command: Command,
  memory: Memory,
  selection: Selection,
  model?: ModelExtractor,
): Promise<void> {
  setFlagsFromString(HEAP_GROWTH)
  const learned = await withProgress((onProgress) => learn(memory, selection, { onProgress }))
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
  const { readPending } = await import('../learners/knowledge/model/read-pending.js')
  const memories = scopes.map((scope) => memory.with({ scope }))
  const run = await withStatusLine((show) =>
    readPending(memories, model, {
      onProgress: ({ calls }) => show(`${calls} of at most ${model.maxCalls} model calls`),
    }),
  )
  for (const { message } of run.errors) process.stderr.write(`hardwon: ${plain(message)}\n`)
  if (run.failed > 0) process.exitCode = EXIT.failed
  return run
}
