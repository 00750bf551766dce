// One rule in full, as it is or as an edit would leave it: its bindings, what they make of its examples, and its backtest.

import { acceptBindings } from '../../calls/bindings/accept.js'
import { meaningOf } from '../../calls/bindings/keys.js'
import type { Binding } from '../../events/bindings.js'
import { NotFoundError } from '../../events/errors.js'
import { findEntry } from '../../integrations/rules-file.js'
import { outcomeOfExample } from '../../learners/enforcement/examples.js'
import { deriveExamples } from '../../learners/enforcement/file/derive-examples.js'
import type { KnownItem } from '../../learners/knowledge/items.js'
import { acceptEdit } from '../../learners/knowledge/review/edit.js'
import type { OperationTypes } from '../../memory/operations/index.js'
import { instructionOf } from './instructions.js'
import type { Project } from './project.js'

type Trial = OperationTypes['page.rule']

export async function tryRule(
  project: Project,
  { id, bindings: given, text }: Trial['parsed'],
): Promise<Trial['result']> {
  const view = (await project.inForce()).find((each) => each.id === id)
  const item = await findItem(project, id)
  const rule = instructionOf(project, id, item, view)
  const edited = rule.origin === 'item' ? item : undefined
  const bindings = given ? await bindingsAsSaved(edited, given, text) : rule.bindings
  const entry = project.folder ? await findEntry(project.folder, id) : undefined

  const saved = (entry ?? item)?.examples ?? []
  const shown = saved.length > 0 ? saved : await deriveExamples({ id, quote: rule.text, bindings, examples: [] })
  const examples: Trial['result']['examples'] = []
  for (const example of bindings.length > 0 ? shown : [])
    examples.push({ example, outcome: await outcomeOfExample([{ id, words: rule.text, bindings }], example) })

  // A rule that is neither in force nor a candidate is tried only as a draft.
  const isTried = !given && (rule.why === undefined || rule.why === 'unreviewed')
  const results = bindings.length > 0 ? await project.backtest(isTried ? [] : [{ id, bindings }]) : []
  const contradiction = (given ? [] : await project.contradictions()).find(({ instructions }) =>
    instructions.some((each) => each.id === id),
  )
  return {
    ...rule,
    bindings,
    version: entry?.version,
    examples,
    hasOwnExamples: saved.length > 0,
    backtest: results.find((each) => each.id === id),
    failing: contradiction && { id: contradiction.rule.id, claim: contradiction.rule.claim },
    stated: edited && text?.trim() ? await otherBindingsIn(text, edited, bindings) : undefined,
  }
}

/** Nothing for a rule that is only in the rules file, or is Hardwon's own. */
async function findItem({ memory }: Project, id: string): Promise<KnownItem | undefined> {
  const found = await memory.why(id)
  if (found.kind === 'lesson' || found.kind === 'procedure' || found.kind === 'fact') return found
  if (found.kind !== 'written') throw new NotFoundError(`No written rule has the id ${id}.`)
  return undefined
}

/** An item's bindings also take its folder, and a procedure's follow its steps. */
async function bindingsAsSaved(item: KnownItem | undefined, bindings: Binding[], text = ''): Promise<Binding[]> {
  if (!item) return acceptBindings(bindings)
  return (await acceptEdit({ bindings, text: text.trim() ? text : undefined }, item)).bindings ?? []
}

/** Those that a rewording would give the item by itself, unless the edit has them or is still about its old ones. */
async function otherBindingsIn(text: string, item: KnownItem, drafted: Binding[]): Promise<Binding[] | undefined> {
  const { bindings = [] } = await acceptEdit({ text }, item)
  const isKnown = [drafted, item.bindings].some((each) => meaningOf(each) === meaningOf(bindings))
  return bindings.length > 0 && !isKnown ? bindings : undefined
}
