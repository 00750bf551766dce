// Stores the bindings that a model has written for the sentences of an instruction file, as candidates.

import { meaningOf } from '../../../calls/bindings/keys.js'
import type { Binding, RuleExample } from '../../../events/bindings.js'
import { digest } from '../../../events/digest.js'
import { InputError } from '../../../events/errors.js'
import type { Instructions } from '../../../events/instructions/instructions.js'
import { mustEndLine, PASSAGE_BREAK, quoteFinder } from '../../../events/instructions/quotes.js'
import { acceptTime } from '../../../events/intake.js'
import type { Evidence, Fact } from '../../../events/knowledge-items.js'
import type { MemoryContext } from '../../../ledger/context.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { ID_CHARS } from '../extract/candidate.js'
import { BLANK, withoutForgotten } from '../forget/tombstones.js'
import { currentItem, type ItemRecord, itemStatus, type KnownItem, loadItems } from '../items.js'
import { isFromSkill, isSameSentence, SKILL_EXTRACTOR } from '../sources.js'
import { appendProposal } from './append.js'
import type { OpenedInstructions } from './instructions.js'
import { toProposal } from './proposals.js'
import { loadRecordsOf } from './readings.js'
import { limitItem } from './within.js'

/** Words of an instruction file, with what they mean for calls. */
export interface ProposedRule {
  /** Verbatim. ` … ` separates passages, such as a list's lead-in and one of its items. */
  quote: string
  bindings: Binding[]
  /** At least one that brings the rule up, and one that passes. */
  examples: RuleExample[]
}

export interface RuleProposals extends Instructions {
  rules: ProposedRule[]
  /** The model that wrote them, if it is known. */
  model?: string
}

/** What became of one proposed rule. */
export interface ProposalOutcome {
  /**
   * Its item for each part of the checkout that the file is for. One that was reviewed before keeps its status. There
   * are none if the owner had the words forgotten.
   */
  items: KnownItem[]
  /** The ids of the items for the same sentence. A candidate is gone, and an active one is superseded on promotion. */
  replaces: string[]
}

/** Its examples came out as expected, which puts it ahead of most that the patterns find. */
const CONFIDENCE = 0.9

/** The rules have been checked, apart from their quotes. If one of those is not in the file, nothing is stored. */
export async function storeProposedRules(
  context: MemoryContext,
  file: OpenedInstructions,
  rules: readonly ProposedRule[],
  model: string | undefined,
): Promise<ProposalOutcome[]> {
  const header = { at: acceptTime(undefined), source: context.source }
  const cite = citer(file, header.at)
  const extractor = model ? `${SKILL_EXTRACTOR}:${model}` : SKILL_EXTRACTOR
  const proposed = rules.map((rule, index) => {
    const item = toItem(rule, cite(rule.quote, index), extractor)
    // The examples of a file with several parts were tried on all of them together.
    return file.covers.map((part) => limitItem(file.covers.length > 1 ? { ...item, examples: undefined } : item, part))
  })
  const ids = new Set(proposed.flat().map(({ id }) => id))

  return context.store.writeScope(file.scope, async (data) => {
    const earlier = (await loadRecordsOf(data, file)).filter(({ item }) => !ids.has(item.id))
    const outcomes: ProposalOutcome[] = []
    for (const items of proposed) {
      const outcome: ProposalOutcome = { items: [], replaces: [] }
      for (const item of await withoutForgottenItems(data, items)) {
        const same = earlier.filter((record) => isSameSentence(item, record.item))
        const decided = same.find((record) => itemStatus(record) !== 'candidate' && hasBindings(record, item, data))
        const replaces = decided ? [] : same.filter((old) => mayReplace(item, old)).map((old) => old.item.id)
        if (!decided) await appendProposal(context, data, { ...toProposal(item, header), verbatim: true, replaces })
        outcome.items.push(...(await loadItems(data, [decided?.item.id ?? item.id])))
        outcome.replaces.push(...replaces)
      }
      outcomes.push(outcome)
    }
    return outcomes
  })
}

function citer({ file, disk, text }: OpenedInstructions, at: string): (quote: string, index: number) => Evidence {
  const findLine = quoteFinder(text)
  const lines = text.split(/\r\n?|\n/)
  return (words, index) => {
    const line = findLine(words)
    if (line === undefined) throw new InputError(`Rule ${index + 1}: ${file} does not have its quote, word for word.`)
    const passages = words.split(PASSAGE_BREAK)
    const [lead, quote = ''] = [passages.slice(0, -1).join(PASSAGE_BREAK), passages.at(-1)]
    const rest = lines.slice(line - 1).join('\n')
    const end = endOf(quote, rest)
    const endsLine = end !== undefined && mustEndLine(quote, rest, end) && findLine(`${words}\n`) === line
    return { quote, ...(lead && { lead }), session: file, at, file, line, disk, ...(endsLine && { endsLine }) }
  }
}

/** Where a passage ends in a text that may wrap it differently. */
function endOf(passage: string, text: string): number | undefined {
  const escaped = passage.trim().replace(/[^\w\s]/g, '\\$&')
  const found = new RegExp(escaped.replace(/\s+/g, '[\\s>]+')).exec(text)
  return found ? found.index + found[0].length : undefined
}

function toItem({ quote, bindings, examples }: ProposedRule, evidence: Evidence, extractor: string): Fact {
  const id = digest('rule', evidence.file, quote, bindings).slice(0, ID_CHARS)
  const origin = { evidence: [evidence], confidence: CONFIDENCE, extractor }
  return { kind: 'fact', type: 'project', id, text: quote, status: 'candidate', ...origin, bindings, examples }
}

async function withoutForgottenItems(data: ScopeStore, items: Fact[]): Promise<Fact[]> {
  return JSON.stringify(await withoutForgotten(data, items)).includes(BLANK) ? [] : items
}

function hasBindings(record: ItemRecord, { bindings }: Fact, { scope }: ScopeStore): boolean {
  return meaningOf(currentItem(record, scope).bindings) === meaningOf(bindings)
}

/** A rule that was accepted or written for a longer passage may enforce more than the proposal does, so it stays. */
function mayReplace(item: Fact, old: ItemRecord): boolean {
  const status = itemStatus(old)
  const isAllQuoted = old.item.evidence.some(({ quote }) => quoteFinder(item.text)(quote) !== undefined)
  const isDeliberate = isFromSkill(old.item) || status === 'active'
  return (status === 'candidate' || status === 'active') && (!isDeliberate || isAllQuoted)
}
