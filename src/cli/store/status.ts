import type { Command } from 'commander'
import type { MemoryStatus } from '../../memory/overview.js'
import { memoryAction } from '../context.js'
import { fields } from '../output/layout.js'
import { count, green, plain, size, yellow } from '../output/style.js'

export function registerStatus(program: Command): void {
  program
    .command('status')
    .description('show what the store holds, and whether it is learning')
    .action(memoryAction((memory) => memory.status(), renderStatus))

  program
    .command('rebuild')
    .description('derive all that was learned afresh from the ledger')
    .action(
      memoryAction(
        (memory) => memory.rebuild(),
        ({ scopes, events }) => `Rebuilt ${count(scopes, 'scope')} from ${count(events, 'event')}.`,
      ),
    )
}

function renderStatus(status: MemoryStatus): string {
  const { state, store, scopes, rules, overridden } = status
  const insisted = overridden.failed + overridden.worked
  return fields([
    ['state', (state === 'running' ? green : yellow)(state)],
    ['store', `${plain(store.location)} (${size(store.bytes)}, ${count(status.events, 'event')})`],
    ['scope', scopes.length === 1 ? plain(scopes.join()) : count(scopes.length, 'scope')],
    [
      'calls',
      `${status.calls.toLocaleString('en')} in ${count(status.sessions, 'session')}; ${status.failures.toLocaleString('en')} failed`,
    ],
    ['rules', `${rules.active} active, ${rules.watching} watching, ${rules.retired} retired`],
    [
      'holds',
      `${status.holds}${insisted > 0 ? `; ${insisted} ran anyway, and ${overridden.failed} of those failed` : ''}`,
    ],
    ['gate', `${status.admitted.toLocaleString('en')} admitted, ${status.rejected.toLocaleString('en')} rejected`],
    ['knowledge', count(status.knowledge, 'item')],
    ['reflexes', String(status.reflexes)],
    ['to review', String(status.pendingReviews)],
  ])
}
