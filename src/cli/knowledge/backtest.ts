import type { Command } from 'commander'
import type { Backtested } from '../../evaluation/backtest/backtester.js'
import { InputError } from '../../events/errors.js'
import type { Selection } from '../../integrations/transcripts/find.js'
import type { Memory } from '../../memory/memory.js'
import { print, withMemory } from '../context.js'
import { joinLines } from '../output/layout.js'
import { withProgress } from '../output/progress.js'
import { count, dim, plain } from '../output/style.js'
import { renderBacktest } from './backtest-results.js'

interface BacktestFlags {
  logs?: string[]
  yes?: boolean
}

const NO_RULES =
  'No candidate has a binding, and no written rule is in force. `hardwon knowledge read` finds them in AGENTS.md.'
const ONLY_LEARNED = 'Only logs that Hardwon has learned from were read. --yes reads all that are in the usual places.'

export function registerBacktest(rules: Command): void {
  rules
    .command('backtest')
    .description('show how often written rules and candidates were broken in your logs; nothing is stored')
    .argument('[ids...]', 'only these, with more of their calls')
    .option('--logs <paths...>', 'files, folders, or - for standard input (default: the logs that were learned from)')
    .option('-y, --yes', 'read every log that is found in the usual places')
    .action((ids: string[], flags: BacktestFlags, command: Command) =>
      withMemory(command, (memory) => runBacktest(memory, ids, flags, command)),
    )
}

async function runBacktest(
  memory: Memory,
  ids: string[],
  { logs, yes }: BacktestFlags,
  command: Command,
): Promise<void> {
  const { backtest } = await import('../../evaluation/backtest/index.js')
  const chosen = logs ?? (yes ? await usualFolders() : await selectLearned(memory))
  // The hosts' folders hold every project's sessions, whatever scope is named.
  const options = { ids: ids.length > 0 ? ids : undefined, byFolder: logs ? undefined : true }
  const tested = await withProgress((onProgress) => backtest(memory, chosen, { ...options, onProgress }))
  await print(command, tested, () => {
    if (tested.rules.length === 0) return NO_RULES
    return joinLines(
      tested.calls > 0 ? renderBacktest(tested, ids.length > 0) : renderNoCalls(tested, memory),
      !logs && !yes && dim(ONLY_LEARNED),
    )
  })
}

async function selectLearned(memory: Memory): Promise<Selection> {
  const { learnedLogs } = await import('../../evaluation/backtest/logs.js')
  const sources: Selection['sources'] = []
  for await (const logs of learnedLogs(memory)) sources.push(...logs)
  if (sources.length > 0) return { sources, ignored: [] }
  throw new InputError(
    `No log in the usual places has been learned into ${memory.scope}. Pass --yes to read them all, or name some with --logs.`,
  )
}

async function usualFolders(): Promise<string[]> {
  const { knownLogFolders } = await import('../../integrations/transcripts/find.js')
  const folders = (await knownLogFolders()).map(({ folder }) => folder)
  if (folders.length > 0) return folders
  throw new InputError('No agent logs were found in the usual places. Name a file or folder with --logs.')
}

function renderNoCalls({ leftOut: { elsewhere } }: Backtested, { scope }: Memory): string {
  const others = ` They have ${count(elsewhere, 'call')} of other projects. To count those, give both --logs and --scope.`
  return `The logs have no call of ${plain(scope)}.${elsewhere > 0 ? others : ''}`
}
