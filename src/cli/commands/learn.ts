import type { Command } from 'commander'
import type { Feature } from '../../learners/failures/features.js'
import { globalsOf, positiveInteger, print, withMemory } from '../context.js'
import { chosenModel, type ModeFlags, withModeOptions } from './extraction.js'

interface ReplayFlags {
  withhold?: boolean
  without?: string
  limit: number
}

const SHOWN_HOLDS = 20

export function registerLearn(program: Command): void {
  const learn = program
    .command('learn')
    .description('learn from agent logs')
    .argument('[paths...]', 'files, folders, or - for standard input (default: look for logs, and ask)')
    .option('-y, --yes', 'with no path, read every log that is found without asking')
  withModeOptions(learn, 'with llm, a model also reads what you said').action(runLearn)

  program
    .command('replay')
    .description('show what would have been held in a history, and how often rightly')
    .argument('<paths...>', 'files, folders, or - for standard input')
    .option('--withhold', 'do not record held calls, as when an agent obeys')
    .option('--without <features>', 'switch matching features off, separated by commas')
    .option('--limit <n>', 'how many holds to list', positiveInteger, SHOWN_HOLDS)
    .action(runReplay)
}

async function runLearn(named: string[], flags: ModeFlags & { yes?: boolean }, command: Command): Promise<void> {
  const { chooseLogs, learnAndShow } = await import('../learning.js')
  const { selectLogs } = await import('../../integrations/transcripts/find.js')
  const { withInstructionsHint } = await import('../review/instructions-hint.js')
  const model = await chosenModel(flags)
  const paths = named.length > 0 ? named : await chooseLogs(command, flags.yes)
  if (paths.length === 0) return
  // Before the store is opened, so that a refused input changes nothing.
  const selection = await selectLogs(paths).catch((error: unknown) => {
    throw withInstructionsHint(error, paths)
  })
  await withMemory(command, (memory) => learnAndShow(command, memory, selection, model))
}

async function runReplay(paths: string[], { withhold, without, limit }: ReplayFlags, command: Command): Promise<void> {
  const { replay } = await import('../../evaluation/replay.js')
  const { withProgress } = await import('../output/progress.js')
  const { renderReplayed } = await import('../views/replayed.js')
  const options = { withhold, without: without?.split(',') as Feature[] | undefined, scope: globalsOf(command).scope }
  const replayed = await withProgress((onProgress) => replay(paths, { ...options, onProgress }))
  await print(command, replayed, () => renderReplayed(replayed, limit))
}
