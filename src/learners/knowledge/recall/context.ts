import { InputError } from '../../../events/errors.js'
import { ownBlock, stripOwnMessages, whyHint } from '../../../events/own-words.js'
import type { MemoryContext } from '../../../ledger/context.js'
import type { ScopeStore } from '../../../store/scope-store.js'
import { wholeItems } from '../dossier.js'
import { renderKnowledge, withoutMarks } from '../render.js'
import type { KnownItem } from '../types.js'
import { relevanceOf, requestsIn } from './relevance.js'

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
export async function contextFor(context: MemoryContext, prompt: string): Promise<PromptContext | undefined> {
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
  const items = await wholeItems(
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
  const text = withoutMarks(renderKnowledge(item))
  return `${text}${item.kind === 'procedure' ? '\n' : ' '}${whyHint(item.id)}`
}

/** Half a procedure is worse than none, so what does not fit is only named. */
function pointerTo(item: KnownItem): string {
  return `A ${item.kind} that applies here is too long to show. Read it whole first ${whyHint(item.id)}`
}
