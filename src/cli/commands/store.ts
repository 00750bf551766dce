import type { Command } from 'commander'
import { print, withMemory } from '../context.js'
import { count } from '../output/style.js'

export function registerStore(program: Command): void {
  program
    .command('status')
    .description('what the store holds, and whether it is learning')
    .action(async (_flags: object, command: Command) => {
      const { renderStatus } = await import('../views/status.js')
      await print(command, await withMemory(command, (memory) => memory.status()), renderStatus)
    })

  program
    .command('rebuild')
    .description('derive everything afresh from the ledger')
    .action(async (_flags: object, command: Command) => {
      const rebuilt = await withMemory(command, (memory) => memory.rebuild())
      await print(
        command,
        rebuilt,
        ({ scopes, events }) => `Rebuilt ${count(scopes, 'scope')} from ${count(events, 'event')}.`,
      )
    })
}
