// Where an item and the project's rules file have the same rule, the file decides. This tells a person so.

import { relative } from 'node:path'
import { coveredBy } from '../../evaluation/queue/covered.js'
import { type ParsedEntry, RULES_FILE } from '../../learners/enforcement/file/format.js'
import type { KnownItem } from '../../learners/knowledge/items.js'
import { plain } from '../output/style.js'

type Filed = Pick<KnownItem, 'id'> & Partial<Pick<KnownItem, 'inRulesFile' | 'status'>>

/** Leaves out what the file already enforces, as after a clone. A review of those would change nothing. */
export async function withoutFiled(candidates: readonly KnownItem[], scope: string): Promise<KnownItem[]> {
  const isFiled = coveredBy((await readProjectRules()).entries)
  return candidates.filter((item) => item.scope !== scope || !isFiled(item))
}

/** A line for each item that the file governs, since a change to the item leaves what is held as it was. */
export async function rulesFileNotes(items: readonly Filed[]): Promise<string[]> {
  if (items.length === 0) return []
  const { name, entries } = await readProjectRules()
  return items.flatMap(({ id, inRulesFile, status }) => {
    const entry = entries.find((each) => each.id === id)
    if (entry) return plain(`${name}:${entry.line} still has the rule ${id}, which holds as it is written there.`)
    return inRulesFile && status === 'active' ? missingEntry(id) : []
  })
}

export function missingEntry(id: string): string {
  return `No entry of ${RULES_FILE} works for ${id} here, so it holds nothing. \`hardwon rules accept ${id}\` writes one.`
}

/** Why a command that works on the store cannot change a rule that only the file has. */
export function onlyInRulesFile(id: string): string {
  return `${id} is not in the store, but an entry of ${RULES_FILE}. Edit or delete it there.`
}

async function readProjectRules(): Promise<{ name: string; entries: ParsedEntry[] }> {
  const { findRulesFile } = await import('../../learners/enforcement/file/read.js')
  const file = findRulesFile(process.cwd())
  if (!file) return { name: RULES_FILE, entries: [] }
  const { readRulesFile } = await import('../../learners/enforcement/file/check.js')
  return { name: relative('', file), entries: (await readRulesFile(file)).entries }
}
