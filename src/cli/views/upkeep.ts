import type { Imported, Pruned, Retention } from '../../upkeep/types.js'
import { count, plain, size } from '../output/style.js'

export function renderImported({ source, trusted, scopes, events, known, skipped }: Imported): string {
  const added = `${count(events, 'event')} in ${count(scopes.length, 'scope')}`
  if (source === undefined) {
    if (events === 0)
      return known > 0 ? 'The store already has every event of this export.' : 'The export has no events.'
    return `Restored ${added} as your own history, with its trust, reviews and any tokens.\nSomeone else's export belongs in another store, or behind the gate: --source NAME.`
  }
  const name = plain(source)
  const others = [
    known > 0 && `${count(known, 'was', 'were')} here already`,
    skipped > 0 && `${count(skipped, 'was', 'were')} left out`,
  ]
  const next = trusted
    ? 'That source is trusted, so its calls and examples count now.'
    : `They count for nothing until you run \`hardwon trust admit ${/^[\w.@-]+$/.test(name) ? name : JSON.stringify(name)}\`.`
  const summary = `${[`Imported ${added} from ${name}`, ...others].filter(Boolean).join('; ')}.`
  return events === 0 ? summary : `${summary}\n${next} Its lessons, procedures and facts wait for \`hardwon review\`.`
}

export function renderPruned({ days, applied, calls, turns, sessions, bytes }: Pruned): string {
  if (calls + turns + sessions === 0) return `Nothing older than ${count(days, 'day')} is left to prune.`
  const idle = sessions > 0 ? `, and ${count(sessions, 'idle session')}` : ''
  return `${applied ? 'Dropped' : 'Would drop'} ${size(bytes)} from ${count(calls, 'call')} and ${count(turns, 'turn')} older than ${count(days, 'day')}${idle}.`
}

export function renderRetention({ days }: Retention): string {
  if (days === null) return 'Everything is kept until you run `hardwon prune`.'
  return `Outputs and turns that nothing cites are kept for ${count(days, 'day')}.`
}
