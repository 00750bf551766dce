import { type Command, InvalidArgumentError, Option } from 'commander'
import type { Pruned, PruneOptions, Retention } from '../../memory/maintenance/types.js'
import { print, withMemory } from '../context.js'
import { count, size } from '../output/style.js'

const FOREVER = 'forever'

export function registerPrune(program: Command): void {
  program
    .command('prune')
    .description('drop old outputs and turns that nothing cites')
    .option('--days <number>', "how old they must be (default: the store's retention)", days)
    .option('--preview', 'only show what would go')
    .addOption(
      new Option('--retain <days>', 'prune nothing now, but set the retention: days, or forever (at first: 30)')
        .argParser((text) => (text === FOREVER ? text : days(text)))
        .conflicts(['days', 'preview']),
    )
    .action(async ({ retain, ...options }: PruneOptions & { retain?: number | typeof FOREVER }, command: Command) => {
      if (retain === undefined)
        return print(command, await withMemory(command, (memory) => memory.prune(options)), renderPruned)
      const change = { days: retain === FOREVER ? null : retain }
      await print(command, await withMemory(command, (memory) => memory.retention(change)), renderRetention)
    })
}

function days(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('It must be a whole number of days.')
  return Number(text)
}

function renderPruned({ days, applied, calls, turns, sessions, bytes }: Pruned): string {
  if (calls + turns + sessions === 0) return `Nothing older than ${count(days, 'day')} is left to prune.`
  const idle = sessions > 0 ? `, and ${count(sessions, 'idle session')}` : ''
  return `${applied ? 'Dropped' : 'Would drop'} ${size(bytes)} from ${count(calls, 'call')} and ${count(turns, 'turn')} older than ${count(days, 'day')}${idle}.`
}

function renderRetention({ days }: Retention): string {
  if (days === null) return 'Everything is kept until you run `hardwon prune`.'
  return `Outputs and turns that nothing cites are kept for ${count(days, 'day')}.`
}
