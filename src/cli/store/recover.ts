import type { Command } from 'commander'
import type { Recovered } from '../../memory/maintenance/recover-store.js'
import type { Loss } from '../../memory/maintenance/recovery.js'
import { print, storeLocation } from '../context.js'
import { sections } from '../output/layout.js'
import { count, plain, time } from '../output/style.js'

const MAX_LISTED = 20

export function registerRecover(program: Command): void {
  program
    .command('recover')
    .description('replace a damaged store with what is readable of it, and keep the damaged file')
    .action(async (_flags: object, command: Command) => {
      const { recover } = await import('../../memory/maintenance/recover-store.js')
      await print(command, await recover(storeLocation(command)), renderRecovered)
    })
}

function renderRecovered({ store, kept, events, lost, doubtful, revoked }: Recovered): string {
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
