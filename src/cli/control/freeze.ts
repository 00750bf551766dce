import type { Command } from 'commander'
import { print, withMemory } from '../context.js'

export function registerFreeze(program: Command): void {
  for (const [name, description, done] of [
    [
      'freeze',
      'stop all learning; answering, retiring and forgetting go on',
      'Frozen. What arrives until `hardwon resume` stays out.',
    ],
    ['resume', 'start learning again after a freeze', 'Learning again.'],
  ] as const) {
    program
      .command(name)
      .description(description)
      .action(async (_flags: object, command: Command) => {
        await withMemory(command, (memory) => memory[name]())
        await print(command, { state: name === 'freeze' ? 'frozen' : 'running' }, () => done)
      })
  }
}
