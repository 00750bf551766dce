import type { Loss } from '../../memory/maintenance/rescue.js'
import type { Imported, Pruned, Retention } from '../../memory/maintenance/types.js'
import { sections } from '../output/layout.js'
import { count, plain, size, time } from '../output/style.js'
import type { Recovered } from '../recover.js'

const MAX_LISTED = 20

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

export function renderRecovered({ store, kept, events, lost, doubtful, revoked }: Recovered): string {
  if (!kept) return `${plain(store)} is not damaged, and was left alone.`
  const list = (title: string, lines: string[]): string | false =>
    lines.length > 0 &&
    [
      title,
      ...lines.slice(0, MAX_LISTED).map((line) => `  ${plain(line)}`),
      ...(lines.length > MAX_LISTED ? [`  and ${lines.length - MAX_LISTED} more`] : []),
    ].join('\n')
  return sections(
    `Recovered ${count(events, 'event')} into ${plain(store)}.\nThe damaged file is kept as ${plain(kept)}.`,
    list('Lost:', lost.map(describeLoss)) || 'No event is known to be lost.',
    list(
      'In force now, but perhaps rolled back or rejected by a lost event (see `hardwon why`):',
      doubtful.map(({ id, kind, text }) => `${id} ${kind}: ${text}`),
    ),
    list('Tokens that were revoked, since a lost event may have done so:', revoked),
    '`hardwon learn` reads your logs again, and adds what is missing. If a lost event was a forget, a mute, a rollback or a loss of trust, repeat it.',
  )
}

function describeLoss({ scope, events, after, before }: Loss): string {
  const span = [after && `after one of ${time(after)}`, before && `before one of ${time(before)}`]
    .filter(Boolean)
    .join(' and ')
  return `${count(events, 'event')} of ${scope || 'trust, tokens and settings'}${span && `, ${span}`}`
}
