import { InputError } from '../../../events/errors.js'
import type { Knowledge } from '../../../events/knowledge-items.js'
import { ownBlock, stripOwnMessages, whyHint } from '../../../events/own-words.js'
import type { MemoryContext } from '../../../ledger/context.js'
import type { ScopeStore } from '../../../store/scope-store.js'
import { loadItems } from '../items.js'
import { escapeBlockTags, renderKnowledge } from '../render.js'
import type { KnownItem } from '../types.js'
import { indexTerms, queryTerms } from './terms.js'

/** What to add to a prompt, and the items in it. */
export interface PromptContext {
  text: string
  ids: string[]
}

/** About 500 tokens, marks included. */
export const MAX_CONTEXT_CHARS = 2000
const MAX_ITEMS = 3
const POOL = 20
/** A request stands at the start of a prompt, and what follows is mostly pasted. */
const PROMPT_CHARS = 2000
const OPENING = 'The user said this earlier, and approved keeping it:'

/** The few items that a prompt calls for. Full text alone: it is on a hook's path. */
export async function loadPromptContext(context: MemoryContext, prompt: string): Promise<PromptContext | undefined> {
  if (typeof prompt !== 'string') throw new InputError('The prompt must be a string.')
  const requests = requestsIn(stripOwnMessages(prompt).slice(0, PROMPT_CHARS))
  const items = await context.store.read(async (tx) => calledFor(await tx.scope(context.locate().scope), requests))
  const ids: string[] = []
  const blocks = [OPENING]
  const fits = (block: string): boolean => ownBlock([...blocks, block].join('\n\n')).length <= MAX_CONTEXT_CHARS
  for (const item of items) {
    if (ids.includes(item.id) || blocks.length > MAX_ITEMS) continue
    const whole = blockOf(item)
    const block = [whole, pointerTo(item)].find(fits)
    if (!block) continue
    blocks.push(block)
    ids.push(item.id, ...(item.kind === 'procedure' && block === whole ? item.lessons.map(({ id }) => id) : []))
  }
  return ids.length > 0 ? { text: ownBlock(blocks.join('\n\n')), ids } : undefined
}

/** Procedures first, so that their lessons are told inside them. */
async function calledFor(data: ScopeStore, requests: string[][]): Promise<KnownItem[]> {
  const hits = await data.knowledge.search.matching([...new Set(requests.flat())], POOL)
  const items = await loadItems(
    data,
    hits.map(({ id }) => id),
  )
  return items
    .map((item) => ({ item, relevance: relevanceOf(item, requests) }))
    .filter(({ relevance }) => relevance > 0)
    .sort(
      (a, b) => Number(b.item.kind === 'procedure') - Number(a.item.kind === 'procedure') || b.relevance - a.relevance,
    )
    .map(({ item }) => item)
}

function blockOf(item: KnownItem): string {
  const text = escapeBlockTags(renderKnowledge(item))
  return `${text}${item.kind === 'procedure' ? '\n' : ' '}${whyHint(item.id)}`
}

/** Half a procedure is worse than none, so what does not fit is only named. */
function pointerTo(item: KnownItem): string {
  return `A ${item.kind} that applies here is too long to show. Read it whole first ${whyHint(item.id)}`
}

// Recall answers a question, so its best guess is welcome. Nobody asked for context, so it needs a reason to speak.

/** Words of any request. A store is too small to learn that from, and sharing them says little. */
const COMMON = new Set(
  indexTerms(`add always another anything ask back bad best better call case change check code come create current day
  different done else end even every everything file find first fix get give go good great help hey hi idea instead issue
  keep kind know last let like line little long look lot make many may mean much need never new next now ok okay old one
  open part people please point problem project put read really remove right run say see seem set show something start
  still stop sure take tell thank thing think time today try turn two update use user using want way well work write
  wrong year yes`),
)
const COMMON_WEIGHT = 0.25
/** The cosine of a request's and an item's words, from which they are about the same thing. */
const MIN_OVERLAP = 0.25
/** One shared word is mostly chance, and a prompt of many sentences has many chances. These need more. */
const MIN_DOUBTFUL_OVERLAP = 0.35
/** Of a long name, most words will do: `the release checklist` for `npm release checklist`. */
const MIN_NAME_SHARE = 0.66
const MAX_SENTENCES = 12

/** A prompt as the terms of its first sentences: a request is diluted by whatever else is said with it. */
export function requestsIn(prompt: string): string[][] {
  const sentences = prompt.split(/[.!?。！？]\s|\n/).filter((sentence) => sentence.trim())
  return sentences.slice(0, MAX_SENTENCES).map(queryTerms)
}

/** How clearly a prompt calls for an item, up to 1; 0 if it does not. */
export function relevanceOf(item: Knowledge, requests: readonly string[][]): number {
  const terms = queryTerms(item.text)
  const names = namesOf(item).map(queryTerms)
  const scores = requests.map((request) =>
    names.some((name) => isNamed(name, request)) ? 1 : overlapOf(terms, request, requests.length === 1),
  )
  return Math.max(0, ...scores)
}

/** What an item can be asked for by: a procedure's name, and the commands that it is bound to. */
function namesOf(item: Knowledge): string[] {
  const commands = (item.bindings ?? []).map((each) => (each.type === 'order' ? each.before : each.command))
  return item.kind === 'procedure' && item.name ? [item.name, ...commands] : commands
}

function isNamed(name: readonly string[], request: readonly string[]): boolean {
  const shared = name.filter((term) => request.includes(term))
  return weightOf(shared) >= Math.max(2 * COMMON_WEIGHT, MIN_NAME_SHARE * weightOf(name))
}

function overlapOf(item: readonly string[], request: readonly string[], isWholePrompt: boolean): number {
  const shared = item.filter((term) => request.includes(term))
  const telling = shared.filter((term) => weightOf([term]) === 1).length
  if (telling < (isWholePrompt ? 1 : 2)) return 0
  const overlap = weightOf(shared) / Math.sqrt(weightOf(item) * weightOf(request))
  return overlap >= (telling > 1 && isWholePrompt ? MIN_OVERLAP : MIN_DOUBTFUL_OVERLAP) ? overlap : 0
}

function weightOf(terms: readonly string[]): number {
  return terms.reduce((sum, term) => sum + (COMMON.has(term) || /^\d{1,2}$/.test(term) ? COMMON_WEIGHT : 1), 0)
}
