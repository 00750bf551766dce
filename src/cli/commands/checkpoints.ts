import type { Command } from 'commander'
import { InputError } from '../../events/errors.js'
import { print, withMemory } from '../context.js'
import { plain } from '../output/style.js'

const views = (): Promise<typeof import('../views/governance.js')> => import('../views/governance.js')

export function registerCheckpoints(program: Command): void {
  program
    .command('checkpoint')
    .description('name the present state; `checkpoint list` shows the names')
    .argument('[name]', 'a name, or list', 'list')
    .action(async (name: string, _flags: object, command: Command) => {
      if (name === 'list') {
        return print(
          command,
          await withMemory(command, (memory) => memory.checkpoints()),
          (await views()).renderCheckpoints,
        )
      }
      const made = await withMemory(command, (memory) => memory.checkpoint(name))
      await print(command, made, () => `Made the checkpoint ${plain(made.name)}. \`hardwon rollback\` returns to it.`)
    })

  program
    .command('rollback')
    .description('return to a checkpoint')
    .argument('[name]', "the checkpoint's name or id")
    .option('--preview', 'only show what would change')
    .option('--undo', 'bring back what the latest rollback removed')
    .action(
      async (name: string | undefined, { preview, undo }: { preview?: boolean; undo?: boolean }, command: Command) => {
        if ((name === undefined) !== Boolean(undo))
          throw new InputError('Name a checkpoint, or pass --undo, but not both.')
        const result = await withMemory(command, (memory) =>
          name ? memory.rollback(name, { preview }) : memory.undoRollback({ preview }),
        )
        const { renderRollback } = await views()
        await print(command, result, () => renderRollback(result, Boolean(undo)))
      },
    )
}
