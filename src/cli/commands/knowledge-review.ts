import { type Command, Option } from 'commander'
import type { Edit } from '../../events/knowledge-events.js'
import type { KnowledgeQuery } from '../../learners/knowledge/queries.js'
import type { ReviewAction, ReviewOptions } from '../../learners/knowledge/review/review.js'
import type { KnownItem } from '../../learners/knowledge/types.js'
import { collect, isInteractive, positiveInteger, print, withMemory } from '../context.js'
import { plain } from '../output/style.js'
import { BINDING_FORMS, parseBindings } from '../review/bindings.js'

export interface BindingFlags {
  text?: string
  bind?: string[]
  strict?: boolean
}

export function bindOption(): Option {
  return new Option('--bind <binding>', `${BINDING_FORMS}; may be repeated`).argParser(collect)
}

export function editOf({ text, bind, strict }: BindingFlags): Edit {
  return { text, strict, bindings: bind && parseBindings(bind) }
}

export function registerReview(program: Command): void {
  const review = program
    .command('review')
    .description('go through what you said that could be kept; without a terminal, list it')
    .option('--all', "every scope, not only this repository's")
    .option('--limit <n>', 'at most this many', positiveInteger)
    .action(runReview)

  review
    .command('promote')
    .description('make candidates active, superseding what they contradict')
    .argument('<ids...>')
    .option('--keep-both', 'supersede nothing')
    .action((ids: string[], { keepBoth }: { keepBoth?: boolean }, command: Command) =>
      decide(command, ids, 'promote', keepBoth ? { supersedes: [] } : {}),
    )
  review
    .command('reject')
    .description('turn candidates down, or withdraw active items')
    .argument('<ids...>')
    .action((ids: string[], _flags: object, command: Command) => decide(command, ids, 'reject'))
  review
    .command('edit')
    .description("change an item's words or bindings")
    .argument('<id>')
    .option('--text <text>', 'new words; for a procedure, one step a line')
    .addOption(bindOption())
    .option('--strict', 'never let a repeat of a held call through')
    .option('--no-strict', 'let a repeat through again')
    .action((id: string, flags: BindingFlags, command: Command) => decide(command, [id], 'edit', editOf(flags)))
  review
    .command('supersede')
    .description('make an item active in place of others')
    .argument('<id>')
    .argument('<old...>')
    .action((id: string, old: string[], _flags: object, command: Command) =>
      decide(command, [id], 'supersede', { supersedes: old }),
    )
  review
    .command('undo')
    .description("take back an item's last review")
    .argument('<id>')
    .action((id: string, _flags: object, command: Command) => decide(command, [id], 'undo'))
}

async function runReview(query: KnowledgeQuery, command: Command): Promise<void> {
  const { reviewQueue } = await import('../review/queue.js')
  const { renderKnowledgeTable } = await import('../views/knowledge.js')
  await withMemory(command, async (memory) => {
    const queue = await reviewQueue(memory, query)
    if (queue.length > 0 && isInteractive(command))
      return (await import('../review/session.js')).reviewInteractively(memory, queue)
    const elsewhere =
      queue.length === 0 && (await memory.knowledge({ status: 'candidate', all: true, limit: 1 })).length > 0
    await print(command, queue, () =>
      queue.length > 0
        ? `${renderKnowledgeTable(queue)}\n\nDecide with: hardwon review promote|reject ID...`
        : `Nothing waits for review${elsewhere ? ' in this scope. Others have candidates: hardwon review --all' : '.'}`,
    )
  })
}

async function decide(command: Command, ids: string[], action: ReviewAction, options?: ReviewOptions): Promise<void> {
  const { renderCard } = await import('../views/knowledge.js')
  await withMemory(command, async (memory) => {
    // One mistyped id must not leave the list half done.
    for (const id of ids) await memory.why(id)
    const items: KnownItem[] = []
    for (const id of ids) items.push(await memory.review(id, action, options))
    const superseded =
      action === 'promote' || action === 'supersede' ? await memory.knowledge({ status: 'superseded', all: true }) : []
    const replaced = ({ id, scope }: KnownItem): string[] =>
      superseded
        .filter((old) => old.supersededBy === id && old.scope === scope)
        .map((old) => `It supersedes ${old.id}: ${plain(old.text)}`)
    await print(command, items, () =>
      items.map((item) => [renderCard(item), ...replaced(item)].join('\n')).join('\n\n'),
    )
  })
}
