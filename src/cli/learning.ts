import type { Command } from 'commander'
import { InputError } from '../errors.js'
import type { Memory } from '../memory.js'
import { knownLogFolders } from '../transcripts/known-places.js'
import { learn } from '../transcripts/learn.js'
import type { Selection } from '../transcripts/select.js'
import { isInteractive, print } from './context.js'
import { sections } from './output/layout.js'
import { withProgress } from './output/progress.js'
import { count, plain, size } from './output/style.js'
import { renderLearned } from './views/learned.js'
import { renderReport } from './views/report.js'

/** Enough to show what was learned on one screen. */
const REPORT_ROWS = 5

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

/** Learns under a progress bar, then shows what was read and what it taught. */
export async function learnAndShow(command: Command, memory: Memory, selection: Selection): Promise<void> {
  const learned = await withProgress((onProgress) => learn(memory, selection, { onProgress }))
  await print(command, learned, async () =>
    sections(
      renderLearned(learned),
      learned.calls > 0 && renderReport(await memory.report({ scopes: learned.scopes, limit: REPORT_ROWS })),
    ),
  )
}
