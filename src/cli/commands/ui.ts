import type { Command } from 'commander'
import { globalsOf } from '../context.js'
import type { UiFlags } from '../ui/index.js'
import { port } from './server.js'

export function registerUi(program: Command): void {
  program
    .command('ui')
    .description('open a page that shows what was learned, and what awaits review')
    .option('--port <number>', '0 takes any free one (default: 7319, or any if that is taken)', port)
    .option('--no-open', 'print the link, and open no browser')
    .action(async (flags: UiFlags, command: Command) => {
      const { showPage } = await import('../ui/index.js')
      await showPage(flags, globalsOf(command))
    })
}
