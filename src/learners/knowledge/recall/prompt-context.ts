// Picks the items to add to a prompt. Unlike a recall, nobody asked for them, so an item must be clearly relevant.

import { boundCommands } from '../../../calls/bindings/expand.js'
import type { Knowledge } from '../../../events/knowledge-items.js'
import { ownBlock, whyHint } from '../../../events/own-words.js'
import type { MemoryContext } from '../../../ledger/context.js'
import { scopesInForce } from '../../../ledger/nested-scopes.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { type KnownItem, loadItems } from '../items.js'
import { renderKnowledge } from '../render.js'
import { isSummary } from '../sources.js'
import { indexTerms, queryTerms } from './terms.js'

/** About 500 tokens, tags included. */
export const MAX_CONTEXT_CHARS = 2000
const MAX_ITEMS = 3
const POOL = 20
/** The request is at the start of a prompt, and what follows is mostly pasted. */
const PROMPT_CHARS = 2000
const OPENING = 'The user said this earlier, and approved keeping it:'
const WORDED_OPENING = 'The user approved keeping this, though not all of it is in their own words:'

/** Words that are common in any request. A store has too few items to learn that from term frequencies. */
const COMMON = new Set(
  indexTerms(`add always another anything ask back bad best better call case change check code come create current day
  different done else end even every everything file find first fix get give go good great help hey hi idea instead issue
  keep kind know last let like line little long look lot make many may mean much need never new next now ok okay old one
  open part people please point problem project put read really remove right run say see seem set show something start
  still stop sure take tell thank thing think time today try turn two update use user using want way well work write
  wrong year yes`),
)
const COMMON_WEIGHT = 0.25
/** The least cosine of a sentence's and an item's terms. */
const MIN_OVERLAP = 0.25
/** The same where a match by chance is likelier: with one shared word, or in a prompt of many sentences. */
const MIN_WEAK_OVERLAP = 0.35
/** Most words of a long name are enough: `the release checklist` for `npm release checklist`. */
const MIN_NAME_SHARE = 0.66
const MAX_SENTENCES = 12

/**
 * The few items that are relevant to a prompt, as paragraphs. It runs in a hook, so it uses full text and no embeddings. They
 * share their room with the paragraphs that come `after`.
 */
export async function loadPromptItems(
  context: MemoryContext,
  prompt: string,
  after: readonly string[],
): Promise<{ blocks: string[]; ids: string[] }> {
  const sentences = sentenceTerms(prompt.slice(0, PROMPT_CHARS))
  const items = await context.store.read(async (tx) =>
    findRelevant(await tx.existing(await scopesInForce(context, tx)), sentences),
  )
  const ids: string[] = []
  const blocks = [items.some(isSummary) ? WORDED_OPENING : OPENING]
  const fits = (block: string): boolean =>
    ownBlock([...blocks, block, ...after].join('\n\n')).length <= MAX_CONTEXT_CHARS
  for (const item of items) {
    if (ids.includes(item.id) || blocks.length > MAX_ITEMS) continue
    const whole = fullText(item)
    const block = [whole, reference(item)].find(fits)
    if (!block) continue
    blocks.push(block)
    ids.push(item.id, ...(item.kind === 'procedure' && block === whole ? item.lessons.map(({ id }) => id) : []))
  }
  return { blocks: ids.length > 0 ? blocks : [], ids }
}

/** Each of a prompt's first sentences is scored on its own, so that the others do not dilute a request. */
function sentenceTerms(prompt: string): string[][] {
  const sentences = prompt.split(/[.!?。！？]\s|\n/).filter((sentence) => sentence.trim())
  return sentences.slice(0, MAX_SENTENCES).map(queryTerms)
}

/** Procedures come first, so that their lessons are shown inside them and not again. */
async function findRelevant(scopes: ScopeStore[], sentences: string[][]): Promise<KnownItem[]> {
  const items: KnownItem[] = []
  for (const data of scopes) {
    const hits = await data.knowledge.search.matching([...new Set(sentences.flat())], POOL)
    const ids = hits.map(({ id }) => id)
    items.push(...(await loadItems(data, ids)))
  }
  return items
    .map((item) => ({ item, relevance: scoreRelevance(item, sentences) }))
    .filter(({ relevance }) => relevance > 0)
    .sort(
      (a, b) => Number(b.item.kind === 'procedure') - Number(a.item.kind === 'procedure') || b.relevance - a.relevance,
    )
    .map(({ item }) => item)
}

/** From 0, for an irrelevant item, to 1. */
function scoreRelevance(item: Knowledge, sentences: readonly string[][]): number {
  const terms = queryTerms(item.text)
  const names = itemNames(item).map(queryTerms)
  const scores = sentences.map((sentence) =>
    names.some((name) => isNamed(name, sentence)) ? 1 : termOverlap(terms, sentence, sentences.length === 1),
  )
  return Math.max(0, ...scores)
}

/** What an item can be asked for by: a procedure's name, and the commands that it is bound to. */
function itemNames(item: Knowledge): string[] {
  const commands = (item.bindings ?? []).flatMap(boundCommands)
  return item.kind === 'procedure' && item.name ? [item.name, ...commands] : commands
}

function isNamed(name: readonly string[], sentence: readonly string[]): boolean {
  const shared = name.filter((term) => sentence.includes(term))
  return totalWeight(shared) >= Math.max(2 * COMMON_WEIGHT, MIN_NAME_SHARE * totalWeight(name))
}

function totalWeight(terms: readonly string[]): number {
  return terms.reduce((sum, term) => sum + (COMMON.has(term) || /^\d{1,2}$/.test(term) ? COMMON_WEIGHT : 1), 0)
}

function termOverlap(item: readonly string[], sentence: readonly string[], isWholePrompt: boolean): number {
  const shared = item.filter((term) => sentence.includes(term))
  const distinctive = shared.filter((term) => totalWeight([term]) === 1).length
  if (distinctive < (isWholePrompt ? 1 : 2)) return 0
  const overlap = totalWeight(shared) / Math.sqrt(totalWeight(item) * totalWeight(sentence))
  return overlap >= (distinctive > 1 && isWholePrompt ? MIN_OVERLAP : MIN_WEAK_OVERLAP) ? overlap : 0
}

function fullText(item: KnownItem): string {
  const text = renderKnowledge(item)
  return `${text}${item.kind === 'procedure' ? '\n' : ' '}${whyHint(item.id)}`
}

/** Part of a procedure is worse than none, so an item that does not fit is only named. */
function reference(item: KnownItem): string {
  return `A ${item.kind} that applies here is too long to show. Read it whole first ${whyHint(item.id)}`
}
