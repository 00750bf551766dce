import type { Command } from 'commander'
import { type Queue, splitQueue } from '../../evaluation/queue/split.js'
import { InputError } from '../../events/errors.js'
import type { KnownItem } from '../../learners/knowledge/items.js'
import type { ReviewAction, ReviewOptions } from '../../learners/knowledge/review/review.js'
import { holdsSomething } from '../../learners/knowledge/written-rules.js'
import type { Memory } from '../../memory/memory.js'
import { isInteractive, print, withMemory } from '../context.js'
import { loadOftenOverridden } from '../failures/outcomes.js'
import { ALL_SCOPES, positiveInteger } from '../options.js'
import { joinLines, sections } from '../output/layout.js'
import { count } from '../output/style.js'
import { type BindingFlags, bindOption, editOf } from './bindings.js'
import { renderCandidateTable } from './cards.js'
import { onlyInRulesFile, withoutFiled } from './filed.js'
import { itemsInView } from './knowledge.js'
import { loadQueue, renderMinor } from './queue.js'
import { renderReviewed } from './reviewed.js'
import { runAccept } from './rules-file.js'

interface ReviewFlags {
  all?: boolean
  minor?: boolean
  limit?: number
}

export function registerReview(program: Command): void {
  const review = program
    .command('review')
    .description('go through what you said that could be kept; without a terminal, list it')
    .option(...ALL_SCOPES)
    .option('--minor', 'also the candidates that hold nothing and were said once')
    .option('--limit <n>', 'at most this many', positiveInteger)
    .action(runReview)

  review
    .command('promote')
    .description('make candidates active, superseding what they contradict')
    .argument('<ids...>', 'the candidates')
    .option('--keep-both', 'supersede nothing')
    .option('--project', "also add them to the project's rules file, as `rules accept` does")
    .action((ids: string[], { keepBoth, project }: { keepBoth?: boolean; project?: boolean }, command: Command) => {
      const options = keepBoth ? { supersedes: [] } : {}
      return project ? runAccept(command, ids, options) : decide(command, ids, 'promote', options)
    })
  review
    .command('reject')
    .description('turn candidates down, or withdraw active items')
    .argument('<ids...>', 'the items')
    .action((ids: string[], _flags: object, command: Command) => decide(command, ids, 'reject'))
  review
    .command('edit')
    .description("change an item's words or bindings")
    .argument('<id>', 'the item')
    .option('--text <text>', 'new words; for a procedure, one step a line')
    .addOption(bindOption())
    .option('--strict', 'never let a repeat of a held call through')
    .option('--no-strict', 'let a repeat through again')
    .action((id: string, flags: BindingFlags, command: Command) => decide(command, [id], 'edit', editOf(flags)))
  review
    .command('supersede')
    .description('make an item active in place of others')
    .argument('<id>', 'the item to make active')
    .argument('<old...>', 'the items that it replaces')
    .action((id: string, old: string[], _flags: object, command: Command) =>
      decide(command, [id], 'supersede', { supersedes: old }),
    )
  review
    .command('undo')
    .description("take back an item's last review")
    .argument('<id>', 'the item')
    .action((id: string, _flags: object, command: Command) => decide(command, [id], 'undo'))
}

async function runReview(flags: ReviewFlags, command: Command): Promise<void> {
  await withMemory(command, async (memory) => {
    const { waiting, minor } = await reviewQueue(memory, flags)
    const overridden = await loadOftenOverridden(memory, flags)
    if (waiting.length > 0 && isInteractive(command)) {
      const { reviewInteractively } = await import('./review-session.js')
      return reviewInteractively(memory, waiting, sections(renderMinor(minor), overridden))
    }
    await print(command, waiting, async () => {
      const queue = waiting.length > 0 ? await renderQueue(memory, waiting) : !overridden && (await renderEmpty(memory))
      return sections(joinLines(queue, renderMinor(minor)), overridden)
    })
  })
}

async function renderEmpty(memory: Memory): Promise<string> {
  const elsewhere = (await loadQueue(memory)).waiting.length > 0
  return `Nothing waits for review${elsewhere ? ' in this scope. Others have candidates: hardwon review --all' : '.'}`
}

async function renderQueue(memory: Memory, queue: readonly KnownItem[]): Promise<string> {
  const preview = await (await import('../../evaluation/backtest/preview.js')).previewBacktests(memory, queue)
  const idle = queue.filter((item) => !holdsSomething(item)).length
  const advice = joinLines(
    idle > 0 &&
      `${count(idle, 'candidate')} would hold nothing. Such an item is only recalled when a prompt is about it.`,
    'Decide with: hardwon review promote|reject ID...',
    idle < queue.length && 'To share a rule with everyone who clones the project: hardwon rules accept ID...',
  )
  return sections(renderCandidateTable(queue, await Promise.all(queue.map(preview))), advice)
}

async function decide(command: Command, ids: string[], action: ReviewAction, options?: ReviewOptions): Promise<void> {
  await withMemory(command, async (memory) => {
    // One mistyped id must not leave the list half done.
    for (const id of ids) {
      const found = await memory.why(id)
      if (found.kind === 'written' && found.origin === 'file') throw new InputError(onlyInRulesFile(id))
    }
    const items: KnownItem[] = []
    for (const id of ids) items.push(await memory.review(id, action, options))
    await print(command, items, () => renderReviewed(memory, items, action))
  })
}

/**
 * The candidates: those that would hold something first, and then the surest. A waiting procedure's lessons follow it,
 * since promoting it settles them too.
 */
async function reviewQueue(memory: Memory, { all, minor: withMinor, limit }: ReviewFlags): Promise<Queue> {
  const listed = await withoutFiled(await itemsInView(memory, { status: 'candidate', all }), memory.scope)
  const { waiting: candidates, minor } = withMinor ? { waiting: listed, minor: [] } : splitQueue(listed)
  candidates.sort((a, b) => Number(holdsSomething(b)) - Number(holdsSomething(a)))
  const byKey = new Map(candidates.map((item) => [`${item.id} ${item.scope}`, item]))
  const lessonsOf = (item: KnownItem): KnownItem[] =>
    item.kind === 'procedure' ? item.lessons.flatMap(({ id }) => byKey.get(`${id} ${item.scope}`) ?? []) : []
  const inside = new Set(candidates.flatMap(lessonsOf))
  const queue = candidates.flatMap((item) => (inside.has(item) ? [] : [item, ...lessonsOf(item)]))
  return { waiting: [...new Set(queue)].slice(0, limit), minor }
}
