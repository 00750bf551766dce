import { listedScopes, type MemoryContext } from '../../../ledger/context.js'
import type { ScopeStore } from '../../../store/scope-store.js'
import { type Dossier, itemOf } from '../dossier.js'
import type { KnownItem } from '../types.js'
import { EMBEDDING_MODEL, type Embedder, fetchEmbedder } from './embedder.js'

/** An item's likeness to a query, from -1 to 1. */
export interface Likeness {
  id: string
  seq: number
  cosine: number
}

const BATCH = 256
/** A recall that meets more new items than it can embed in this time finds the rest by full text for now. */
const PATIENCE_MS = 1000
/** A unit vector's 384 components stay well within ±0.5, so a byte each loses next to nothing. */
const SCALE = 254

export async function embedAll(context: MemoryContext): Promise<{ model: string; embedded: number }> {
  const embedder = await fetchEmbedder()
  let embedded = 0
  for (const scope of await context.store.read((tx) => listedScopes(context, tx, true))) {
    for (let batch = BATCH; batch === BATCH; embedded += batch) batch = await embedSome(context, scope, embedder)
  }
  return { model: EMBEDDING_MODEL, embedded }
}

/** How like the query each embedded item is. */
export async function likenesses(
  context: MemoryContext,
  scope: string,
  query: string,
  embedder: Embedder,
): Promise<Likeness[]> {
  await embedSome(context, scope, embedder, Date.now() + PATIENCE_MS)
  const wanted = await embedder(query)
  const rows = await context.store.read(async (tx) => (await tx.scope(scope)).knowledge.search.vectors())
  return rows.map(({ id, seq, vector }) => ({ id, seq, cosine: dot(wanted, Buffer.from(vector, 'base64')) }))
}

/** The model runs outside the transaction, so an item may have been edited or forgotten by the time it is done. */
async function embedSome(context: MemoryContext, scope: string, embedder: Embedder, until = Infinity): Promise<number> {
  const items = await context.store.read(async (tx) => {
    const data = await tx.scope(scope)
    return itemsOf(data, await data.knowledge.search.withoutVector(BATCH))
  })
  if (items.length === 0) return 0
  const vectors = new Map<string, string>()
  for (const { text } of items) if (Date.now() < until) vectors.set(text, encode(await embedder(text)))
  await context.store.write(async (tx) => {
    const data = await tx.scope(scope)
    for (const { id, text, status } of await itemsOf(
      data,
      items.map((item) => item.id),
    )) {
      const vector = vectors.get(text)
      if (vector && status === 'active') await data.knowledge.search.addVector(id, vector)
    }
  })
  return items.length
}

async function itemsOf(data: ScopeStore, ids: string[]): Promise<KnownItem[]> {
  return (await data.knowledge.getAll<Dossier>(ids)).map((dossier) => itemOf(dossier, data.scope))
}

function encode(vector: Float32Array): string {
  const bytes = Int8Array.from(vector, (component) => Math.max(-127, Math.min(127, Math.round(component * SCALE))))
  return Buffer.from(bytes.buffer).toString('base64')
}

function dot(vector: Float32Array, stored: Buffer): number {
  const bytes = new Int8Array(stored.buffer, stored.byteOffset, stored.length)
  let sum = 0
  for (let at = 0; at < bytes.length; at++) sum += (vector[at] ?? 0) * (bytes[at] ?? 0)
  return sum / SCALE
}
