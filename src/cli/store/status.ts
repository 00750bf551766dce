import type { Command } from 'commander'
import type { MemoryStatus } from '../../memory/overview.js'
import { memoryAction, print, withMemory } from '../context.js'
import { loadQueue } from '../knowledge/queue.js'
import { fields, sections } from '../output/layout.js'
import { count, green, plain, size, yellow } from '../output/style.js'
import { renderLeftBehind } from './scopes.js'

export function registerStatus(program: Command): void {
  program
    .command('status')
    .description('show what the store holds, and whether it is learning')
    .action((_flags: object, command: Command) =>
      withMemory(command, async (memory) => {
        const status = await memory.status()
        await print(command, status, async () =>
          sections(renderStatus(status, (await loadQueue(memory)).minor.length), await renderLeftBehind(memory)),
        )
      }),
    )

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

function renderStatus(status: MemoryStatus, minor: number): string {
  const { state, store, scopes, rules, overridden } = status
  const insisted = overridden.failed + overridden.worked
  return fields([
    ['state', (state === 'running' ? green : yellow)(state)],
    ['store', `${plain(store.location)} (${size(store.bytes)}, ${count(status.events, 'event')})`],
    [
      'scope',
      scopes.length === 1
        ? plain(scopes.join())
        : `${count(scopes.length, 'scope')}${scopes.length > 1 ? ': hardwon scopes' : ''}`,
    ],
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
    ['to review', `${status.pendingReviews - minor}${minor > 0 ? `, and ${minor} minor: hardwon review --minor` : ''}`],
  ])
}
