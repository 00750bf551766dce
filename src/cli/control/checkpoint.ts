import type { Command } from 'commander'
import { InputError } from '../../events/errors.js'
import type { Checkpoint, RollbackResult } from '../../ledger/rebuild/checkpoints.js'
import { print, withMemory } from '../context.js'
import { sections, table } from '../output/layout.js'
import { count, dim, green, plain, red, time } from '../output/style.js'

const SHOWN_CHANGES = 40

export function registerCheckpoints(program: Command): void {
  program
    .command('checkpoint')
    .description('name the present state; `checkpoint list` shows the names')
    .argument('[name]', 'a name, or list', 'list')
    .action(async (name: string, _flags: object, command: Command) => {
      if (name === 'list')
        return print(command, await withMemory(command, (memory) => memory.checkpoints()), renderCheckpoints)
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
        await print(command, result, () => renderRollback(result, Boolean(undo)))
      },
    )
}

function renderCheckpoints(checkpoints: Checkpoint[]): string {
  if (checkpoints.length === 0) return 'No checkpoints. `hardwon checkpoint NAME` makes one.'
  return table(checkpoints, [
    { title: 'NAME', cell: ({ name }) => name, shrinks: true },
    { title: 'ID', cell: ({ id }) => id, paint: dim },
    { title: 'TIME', cell: ({ at }) => time(at) },
    { title: 'EVENTS SINCE', cell: ({ eventsSince }) => eventsSince },
  ])
}

function renderRollback({ checkpoint, applied, removed, restored }: RollbackResult, undo: boolean): string {
  const action = `${undo ? 'Undoing the rollback' : 'Rolling back'} to ${plain(checkpoint)}`
  const changes = [
    ...removed.map((item) => ({ ...item, change: 'remove' })),
    ...restored.map((item) => ({ ...item, change: 'restore' })),
  ]
  return sections(
    `${action} ${applied ? 'removed' : 'would remove'} ${count(removed.length, 'item')} and ${applied ? 'restored' : 'restore'} ${restored.length}.`,
    changes.length > 0 &&
      table(changes.slice(0, SHOWN_CHANGES), [
        {
          title: 'CHANGE',
          cell: ({ change }) => change,
          paint: (text, { change }) => (change === 'remove' ? red : green)(text),
        },
        { title: 'KIND', cell: ({ kind }) => kind },
        { title: 'ID', cell: ({ id }) => id, paint: dim },
        { title: 'WHAT', cell: ({ text }) => text, shrinks: true },
      ]),
    changes.length > SHOWN_CHANGES && dim(`--json lists all ${changes.length}.`),
    applied && !undo && dim('`hardwon rollback --undo` brings them back.'),
  )
}
