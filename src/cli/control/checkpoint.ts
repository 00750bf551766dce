import type { Command } from 'commander'
import { InputError } from '../../events/errors.js'
import type { Checkpoint, RollbackResult } from '../../ledger/rebuild/checkpoints.js'
import { print, withMemory } from '../context.js'
import { sections, table } from '../output/layout.js'
import { count, dim, green, plain, red, time, yellow } from '../output/style.js'

const SHOWN_CHANGES = 40
const CHANGE_PAINT = { remove: red, restore: green, change: yellow }

type ChangeRow = RollbackResult['changed'][number] & { change: keyof typeof CHANGE_PAINT }

export function registerCheckpoints(program: Command): void {
  program
    .command('checkpoint')
    .description('name the present state; `checkpoint list` shows the names')
    .argument('[name]', 'a name, or list', 'list')
    .action(async (name: string, _flags: object, command: Command) => {
      if (name === 'list')
        return print(command, await withMemory(command, (memory) => memory.checkpoints()), renderCheckpoints)
      const made = await withMemory(command, (memory) => memory.checkpoint(name))
      await print(
        command,
        made,
        () =>
          `Made the checkpoint ${plain(made.name)}, of ${plain(coverage(made))}. \`hardwon rollback\` returns to it.`,
      )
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
    { title: 'SCOPE', cell: coverage, shrinks: true },
    { title: 'TIME', cell: ({ at }) => time(at) },
    { title: 'EVENTS SINCE', cell: ({ eventsSince }) => eventsSince },
  ])
}

function coverage({ scopes }: Checkpoint): string {
  return scopes?.join(', ') ?? 'every scope'
}

function renderRollback(result: RollbackResult, undo: boolean): string {
  const { checkpoint, applied, scopes, removed, restored, changed } = result
  const action = `${undo ? 'Undoing the rollback' : 'Rolling back'} to ${plain(checkpoint)}`
  const [removes, restores, changes] = applied
    ? ['removed', 'restored', 'changed']
    : ['would remove', 'restore', 'change']
  const lists: ChangeRow[][] = [
    removed.map((item) => ({ ...item, change: 'remove', how: '' })),
    restored.map((item) => ({ ...item, change: 'restore', how: '' })),
    changed.map((item) => ({ ...item, change: 'change' })),
  ]
  const rows = lists.flat()
  const shown = lists.flatMap((list) => list.slice(0, SHOWN_CHANGES))
  return sections(
    `${action} ${removes} ${count(removed.length, 'item')}, ${restores} ${restored.length} and ${changes} ${changed.length}.`,
    rows.length > 0 &&
      table(shown, [
        { title: 'CHANGE', cell: ({ change }) => change, paint: (text, { change }) => CHANGE_PAINT[change](text) },
        { title: 'KIND', cell: ({ kind }) => kind },
        { title: 'ID', cell: ({ id }) => id, paint: dim },
        { title: 'WHAT', cell: ({ text }) => text, shrinks: true },
        changed.length > 0 && { title: 'HOW', cell: ({ how }) => how, shrinks: true },
        scopes.length > 1 && { title: 'SCOPE', cell: ({ scope }) => scope, shrinks: true },
      ]),
    rows.length > shown.length && dim(`--json lists all ${rows.length}.`),
    applied && !undo && dim('`hardwon rollback --undo` takes this back.'),
  )
}
