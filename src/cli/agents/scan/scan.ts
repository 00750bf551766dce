import type { Command } from 'commander'

export const FULL = ['--full', 'read every log, however long it takes (default: the newest, for 15 s)'] as const

export function registerScan(program: Command): void {
  program
    .command('scan')
    .description('show what your agents keep getting wrong here, from their logs; it installs and stores nothing')
    .argument('[paths...]', "files or folders (default: your agents' own logs)")
    .option(...FULL)
    .action(async (paths: string[], flags: { full?: boolean }, command: Command) =>
      (await import('./run.js')).runScan(paths, flags, command),
    )
}
