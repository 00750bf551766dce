// Moves items into the project's rules file. It is here, and no operation of the memory, since it writes to the
// checkout of the person who runs it.

import { existsSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { RuleSource, WrittenRule } from '../../events/bindings.js'
import { InputError } from '../../events/errors.js'
import { pathWithin } from '../../events/instructions/files.js'
import { isPersonalName } from '../../events/instructions/names.js'
import { PASSAGE_BREAK, withoutWrapping } from '../../events/instructions/quotes.js'
import { isUserScope } from '../../events/scope.js'
import { removeFile, writeExact } from '../../integrations/hosts/setup/files.js'
import { inFileForm, readRulesText, requireOwnFile } from '../../integrations/rules-file.js'
import { quoteChecker } from '../../learners/enforcement/file/check.js'
import { deriveExamples } from '../../learners/enforcement/file/derive-examples.js'
import { RULES_FILE, type RuleEntry, SCHEMA_FILE } from '../../learners/enforcement/file/format.js'
import { parseRulesFile } from '../../learners/enforcement/file/parse.js'
import { checkoutAround, findRulesFile } from '../../learners/enforcement/file/read.js'
import { withEntries } from '../../learners/enforcement/file/update.js'
import type { KnownItem } from '../../learners/knowledge/items.js'
import type { KnowledgeExplanation } from '../../learners/knowledge/queries.js'
import type { ReviewOptions } from '../../learners/knowledge/review/review.js'
import { toWrittenRules } from '../../learners/knowledge/written-rules.js'
import type { Memory } from '../../memory/memory.js'
import { rulesSchemaText } from '../../memory/operations/schemas/rules-file.js'
import { onlyInRulesFile } from './filed.js'

export interface Acceptance {
  file: string
  items: KnownItem[]
  /** The ids of the entries that were written. The other items had one already. */
  written: string[]
  /** Puts the rules file back as it was. The reviews have their own undo. */
  restoreFile(): void
}

/** Promotes items and adds them to the rules file. If any of them is refused, nothing is changed. */
export async function acceptForProject(memory: Memory, ids: string[], options?: ReviewOptions): Promise<Acceptance> {
  const checkout = checkoutAround(process.cwd())
  const file = findRulesFile(process.cwd()) ?? join(checkout, RULES_FILE)
  const schemaFile = join(dirname(file), SCHEMA_FILE)
  for (const target of [file, schemaFile]) requireOwnFile(target, checkout)
  const before = existsSync(file) ? readRulesText(file) : undefined
  const filed = new Set((await parseRulesFile(before ?? '')).entries.map(({ id }) => id))
  const accepted = new Set(ids)
  const entries: RuleEntry[] = []
  for (const id of accepted) {
    const item = await findItem(memory, id)
    // An entry may have been edited by hand, so only a later edit of the item takes its place.
    if (!filed.has(id) || hasUnfiledEdit(item)) entries.push(await entryFor(item, checkout))
  }
  const text = await withEntries(before ?? '', entries, file)

  // In this order a rule holds throughout, from the store or from the file, wherever a failure stops the work.
  for (const id of accepted) await memory.review(id, 'promote', options)
  writeExact(file, text)
  writeExact(schemaFile, rulesSchemaText())
  const items: KnownItem[] = []
  for (const id of accepted) items.push(await memory.review(id, 'edit', { inRulesFile: true }))

  const restoreFile = (): void => {
    if (before !== undefined) writeExact(file, before)
    else for (const made of [file, schemaFile]) removeFile(made, dirname(file))
  }
  return { file, items, written: entries.map(({ id }) => id), restoreFile }
}

async function findItem(memory: Memory, id: string): Promise<KnowledgeExplanation> {
  const found = await memory.why(id)
  if (found.kind === 'written' && found.origin === 'file') throw new InputError(onlyInRulesFile(id))
  if (!('evidence' in found && 'text' in found)) throw new InputError(`${id} is not a lesson, a procedure or a fact.`)
  const item = found as KnowledgeExplanation
  if (isUserScope(item.scope))
    throw new InputError(`${id} comes from your global instructions, so it stays out of the project's rules.`)
  if (item.scope !== memory.scope) throw new InputError(`${id} belongs to ${item.scope}. Accept it from there.`)
  return item
}

function hasUnfiledEdit({ history }: KnowledgeExplanation): boolean {
  const last = history.findLast(({ edit, undoneAt }) => edit && !undoneAt)
  return last !== undefined && !last.edit?.inRulesFile
}

async function entryFor(item: KnownItem, checkout: string): Promise<RuleEntry> {
  const { id, strict, examples = [] } = item
  const bindings = (item.bindings ?? []).map(inFileForm)
  const rules = toWrittenRules(item)
  if (bindings.length === 0)
    throw new InputError(`${id} holds nothing. Give it a binding first: hardwon review edit ${id} --bind …`)
  const entry = { id, ...(await wordsFor(id, rules, checkout)), strict, bindings, examples }
  return examples.length > 0 ? entry : { ...entry, examples: await deriveExamples(entry) }
}

/** An instruction file's path in the checkout, if everyone who has the checkout has the file. */
export function sharedPath(file: string, checkout: string): string | undefined {
  const path = pathWithin(checkout, resolve(checkout, file))
  return path && !isPersonalName(path) ? path : undefined
}

/** The quote in a file of this checkout. What was said, or reworded, has its own words and no source. */
async function wordsFor(
  id: string,
  rules: WrittenRule[],
  checkout: string,
): Promise<Pick<RuleEntry, 'quote' | 'source'>> {
  const sources = rules[0]?.sources ?? []
  if (sources.length === 0) return { quote: [...new Set(rules.map(({ words }) => words))].join(PASSAGE_BREAK) }
  const inside = sources.flatMap(({ file, quote }): RuleSource[] => {
    const path = sharedPath(file, checkout)
    return path ? [{ file: path, quote: withoutWrapping(quote) }] : []
  })
  let problem = `it comes from ${sources[0]?.file}, which the repository does not share.`
  for (const { file, quote } of inside) {
    const found = (await quoteChecker(file, checkout))(quote)
    if (found === undefined) return { quote, source: file }
    problem = found
  }
  throw new InputError(`${id} cannot be accepted: ${problem}`)
}
