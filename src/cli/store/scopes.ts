import type { Command } from 'commander'
import { InputError } from '../../events/errors.js'
import type { Memory } from '../../memory/memory.js'
import type { ScopeView } from '../../memory/scopes/list.js'
import type { Merged } from '../../memory/scopes/merge.js'
import { isInteractive, print, withMemory } from '../context.js'
import { joinLines, sections, table } from '../output/layout.js'
import { bold, count, dim, plain, plainLines, time, yellow } from '../output/style.js'

interface MergeFlags {
  preview?: boolean
  yes?: boolean
}

export function registerScopes(program: Command): void {
  const scopes = program.command('scopes').description('list the scopes, and merge those that are one project')
  scopes
    .command('list', { isDefault: true })
    .description('list the scopes, and suggest merges')
    .action((_flags: object, command: Command) => withMemory(command, (memory) => list(command, memory)))
  scopes
    .command('merge')
    .description('move all that some scopes hold into another, for good')
    .usage('[options] <from...> <into>')
    .argument('<scopes...>', 'the scopes to merge, and last the one that receives them')
    .option('--preview', 'only show what would be merged')
    .option('-y, --yes', 'merge without asking')
    .action(async (names: string[], flags: MergeFlags, command: Command) => {
      const [from, into] = [names.slice(0, -1), names.at(-1)]
      if (from.length === 0 || into === undefined)
        throw new InputError('Name the scopes to merge, and then the one that receives them.')
      await withMemory(command, (memory) => merge(command, memory, { from, into, ...flags }))
    })
}

/** Two lines if this folder's project has had another scope, and otherwise nothing. */
export async function renderLeftBehind(memory: Memory): Promise<string> {
  const { describeLeftBehind, findLeftBehind } = await import('../../memory/scopes/suggest.js')
  const left = await findLeftBehind(memory)
  if (!left) return ''
  return joinLines(yellow(plain(describeLeftBehind(left))), `If it is this project's: ${renderCommand(left.command)}`)
}

async function list(command: Command, memory: Memory): Promise<void> {
  const { REASONS, suggestMerges } = await import('../../memory/scopes/suggest.js')
  const scopes = await memory.scopes.list()
  const suggestions = suggestMerges(memory, scopes)
  await print(command, { current: memory.scope, scopes, suggestions }, () =>
    sections(
      renderScopes(scopes, memory.scope),
      ...suggestions.map(({ into, from, command }) =>
        joinLines(
          `${from.length > 1 ? 'These look' : 'This looks'} like part of ${bold(plain(into))}:`,
          ...from.map(({ name, reason }) => `  ${plain(name)} ${dim(REASONS[reason])}`),
          `To merge: ${renderCommand(command)}`,
        ),
      ),
    ),
  )
}

function renderScopes(scopes: ScopeView[], current: string): string {
  const isListed = scopes.some(({ name }) => name === current)
  const legend = isListed ? dim('* marks the scope here.') : `The scope here, ${plain(current)}, has no events yet.`
  if (scopes.length === 0) return legend
  const lastCheckout = ({ name, checkouts }: ScopeView): string | undefined => checkouts.findLast((top) => top !== name)
  return sections(
    table(scopes, [
      { title: ' ', cell: ({ name }) => (name === current ? '*' : '') },
      { title: 'SCOPE', cell: ({ name }) => name },
      { title: 'EVENTS', cell: ({ events }) => events },
      { title: 'LAST', cell: ({ lastAt }) => time(lastAt) },
      scopes.some(lastCheckout) && { title: 'CHECKOUT', cell: lastCheckout, paint: dim, shrinks: true },
      scopes.some(({ formerNames }) => formerNames.length > 0) && {
        title: 'MERGED FROM',
        cell: ({ formerNames }) => formerNames.join(', '),
        paint: dim,
        shrinks: true,
      },
    ]),
    legend,
  )
}

/** Unlike `plain`, it keeps the spaces in a name, so that it can be run as it is. */
function renderCommand(command: string): string {
  return plainLines(command).join(' ')
}

async function merge(
  command: Command,
  memory: Memory,
  { from, into, preview, yes }: MergeFlags & { from: string[]; into: string },
): Promise<void> {
  if (preview || !yes) {
    const planned = await memory.scopes.merge(from, into, { preview: true })
    await print(command, planned, renderMerged)
    if (preview) return
    if (!isInteractive(command)) throw new InputError('A merge cannot be undone, so pass --yes to make it.')
    const { confirm } = await import('@clack/prompts')
    if ((await confirm({ message: 'Merge them? This cannot be undone.', initialValue: false })) !== true)
      return print(command, {}, () => 'Nothing was merged.')
  }
  await print(command, await memory.scopes.merge(from, into), renderMerged)
}

function renderMerged({ into, applied, scopes, duplicates = 0, tokens, orphans }: Merged): string {
  const names = scopes.length > 1 ? 'these names' : 'that name'
  return joinLines(
    `${applied ? 'Merged' : 'Would merge'} into ${bold(plain(into))}:`,
    ...scopes.map(({ name, events }) => `  ${plain(name)} (${count(events, 'event')})`),
    duplicates > 0 &&
      `${count(duplicates, 'call or turn was', 'calls or turns were')} in two of the scopes, and will count once.`,
    `Later calls and logs under ${names} ${applied ? 'go' : 'would go'} there too.`,
    tokens.length > 0 &&
      yellow(
        `These tokens ${applied ? 'now' : 'would'} reach what was in another of the scopes: ${tokens.join(', ')}.`,
      ),
    orphans.length > 0 &&
      yellow(
        `Scopes below ${names} ${applied ? 'no longer' : 'would no longer'} inherit: ${plain(orphans.join(', '))}.`,
      ),
  )
}
