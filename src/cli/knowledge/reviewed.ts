// What a review changed, and what it left as it was.

import type { KnownItem } from '../../learners/knowledge/items.js'
import type { ReviewAction } from '../../learners/knowledge/review/review.js'
import type { Memory } from '../../memory/memory.js'
import { joinLines, sections } from '../output/layout.js'
import { plain } from '../output/style.js'
import { renderCard } from './cards.js'
import { rulesFileNotes } from './filed.js'

/** `written` has the ids of those that have just been written to the rules file. */
export async function renderReviewed(
  memory: Memory,
  items: KnownItem[],
  action: ReviewAction,
  written: readonly string[] = [],
): Promise<string> {
  const activates = action === 'promote' || action === 'supersede'
  const superseded = activates ? await memory.knowledge({ status: 'superseded', all: true }) : []
  const replacedBy = ({ id, scope }: KnownItem): KnownItem[] =>
    superseded.filter((old) => old.supersededBy === id && old.scope === scope)
  const cards = items.map((item) =>
    joinLines(renderCard(item), ...replacedBy(item).map((old) => `It supersedes ${old.id}: ${plain(old.text)}`)),
  )
  const changed = [...items, ...items.flatMap(replacedBy)].filter(({ id }) => !written.includes(id))
  return sections(...cards, joinLines(...(await rulesFileNotes(changed))))
}
