// What a review changed, and what it left as it was.

import { relative } from 'node:path'
import type { KnownItem } from '../../learners/knowledge/items.js'
import type { ReviewAction } from '../../learners/knowledge/review/review.js'
import type { Memory } from '../../memory/memory.js'
import { joinLines, sections } from '../output/layout.js'
import { plain } from '../output/style.js'
import { renderCard } from './cards.js'

export async function renderReviewed(memory: Memory, items: KnownItem[], action: ReviewAction): Promise<string> {
  const activates = action === 'promote' || action === 'supersede'
  const superseded = activates ? await memory.knowledge({ status: 'superseded', all: true }) : []
  const replacedBy = ({ id, scope }: KnownItem): KnownItem[] =>
    superseded.filter((old) => old.supersededBy === id && old.scope === scope)
  const cards = items.map((item) =>
    joinLines(renderCard(item), ...replacedBy(item).map((old) => `It supersedes ${old.id}: ${plain(old.text)}`)),
  )
  const changed = activates ? items.flatMap(replacedBy) : items
  return sections(...cards, joinLines(...(await stillInRulesFile(changed.map(({ id }) => id)))))
}

/** For each of these items that the rules file has, a line that says that the file was not changed. */
export async function stillInRulesFile(ids: readonly string[]): Promise<string[]> {
  const { findRulesFile } = await import('../../learners/enforcement/file/read.js')
  const file = ids.length > 0 && findRulesFile(process.cwd())
  if (!file) return []
  const { readRulesFile } = await import('../../learners/enforcement/file/check.js')
  return (await readRulesFile(file)).entries
    .filter(({ id }) => ids.includes(id))
    .map(({ id, line }) =>
      plain(`${relative('', file)}:${line} still has the rule ${id}, which holds as it is written there.`),
    )
}
