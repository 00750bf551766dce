import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { InputError, messageOf } from '../../../events/errors.js'
import { listedScopes, type MemoryContext } from '../../../ledger/context.js'
import { dataFolder } from '../../../store/default-location.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { currentItem, type ItemRecord, type KnownItem } from '../items.js'

/** The cosine of an item's and a query's vectors. */
export interface Similarity {
  id: string
  scope: string
  seq: number
  cosine: number
}

/** Turns a text into a vector of length 1. */
export type Embedder = (text: string) => Promise<Float32Array>

/** The part of the optional package that is used. */
interface Transformers {
  env: { fetch: typeof fetch }
  pipeline(
    task: string,
    model: string,
    options: object,
  ): Promise<(text: string, options: object) => Promise<{ data: Float32Array }>>
}

const BATCH = 256
/** How long a recall spends embedding new items. Those that are left are found by full text until the next recall. */
const EMBED_BUDGET_MS = 1000
/** A unit vector's 384 components stay well within ±0.5, so a byte each loses next to nothing. */
const SCALE = 254

const EMBEDDING_MODEL = 'Xenova/all-MiniLM-L6-v2'
/** In a constant, so that neither a bundler nor the compiler looks for it. */
const PACKAGE = '@huggingface/transformers'
const MODEL_FILES = ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'onnx/model_quantized.onnx']
/** The model was trained on 256 tokens, which is about this much. */
const MAX_TEXT_CHARS = 1200

let loaded: Promise<Embedder | undefined> | undefined

/** Enough for 23 MB on an ordinary line, and short enough to wait for once. */
const DOWNLOAD_MS = 8000
/** A machine with no network tries once a day. */
const RETRY_MS = 24 * 60 * 60 * 1000
const MARKER_FILE = 'download-tried'

export async function embedAll(context: MemoryContext): Promise<{ model: string; embedded: number }> {
  const embedder = await loadOrDownload()
  loaded = Promise.resolve(embedder)
  let embedded = 0
  for (const scope of await context.store.read((tx) => listedScopes(context, tx, true))) {
    for (let batch = BATCH; batch === BATCH; embedded += batch) batch = await embedSome(context, scope, embedder)
  }
  return { model: EMBEDDING_MODEL, embedded }
}

async function loadOrDownload(): Promise<Embedder> {
  return createEmbedder(await importPackage(), !isOnDisk())
}

async function createEmbedder(transformers: Transformers, download: boolean): Promise<Embedder> {
  // More threads only spin on a model this small, and starve the agent beside it.
  const session_options = { intraOpNumThreads: 1 }
  const options = { dtype: 'q8', session_options, cache_dir: modelFolder(), local_files_only: !download }
  const model = await transformers.pipeline('feature-extraction', EMBEDDING_MODEL, options).catch((error: unknown) => {
    throw new Error(`The model ${EMBEDDING_MODEL} could not be loaded into ${modelFolder()} (${messageOf(error)}).`)
  })
  // One text at a time: quantised layers scale to their whole batch, so a vector would depend on its neighbours.
  return async (text) => (await model(text.slice(0, MAX_TEXT_CHARS), { pooling: 'mean', normalize: true })).data
}

function modelFolder(): string {
  return process.env.HARDWON_MODELS || join(dataFolder(), 'models')
}

function importPackage(): Promise<Transformers> {
  return import(PACKAGE).catch((error: unknown) => {
    throw new InputError(`Embeddings need the optional package: npm install ${PACKAGE} (${messageOf(error)}).`)
  })
}

function isOnDisk(): boolean {
  return MODEL_FILES.every((file) => existsSync(join(modelFolder(), EMBEDDING_MODEL, file)))
}

/** The model runs outside the transaction, so an item may have been edited or forgotten by the time it is done. */
async function embedSome(context: MemoryContext, scope: string, embedder: Embedder, until = Infinity): Promise<number> {
  const items = await context.store.readScope(scope, async (data) => {
    return loadCurrent(data, await data.knowledge.search.withoutVector(BATCH))
  })
  if (items.length === 0) return 0
  const vectors = new Map<string, string>()
  for (const { text } of items) if (Date.now() < until) vectors.set(text, encode(await embedder(text)))
  await context.store.writeScope(scope, async (data) => {
    const ids = items.map(({ id }) => id)
    for (const { id, text, status } of await loadCurrent(data, ids)) {
      const vector = vectors.get(text)
      if (vector && status === 'active') await data.knowledge.search.addVector(id, vector)
    }
  })
  return items.length
}

async function loadCurrent(data: ScopeStore, ids: string[]): Promise<KnownItem[]> {
  return (await data.knowledge.getAll<ItemRecord>(ids)).map((record) => currentItem(record, data.scope))
}

function encode(vector: Float32Array): string {
  const bytes = Int8Array.from(vector, (component) => Math.max(-127, Math.min(127, Math.round(component * SCALE))))
  return Buffer.from(bytes.buffer).toString('base64')
}

/** The query's similarity to every embedded item. */
export async function loadSimilarities(
  context: MemoryContext,
  scopes: readonly string[],
  query: string,
  embedder: Embedder,
): Promise<Similarity[]> {
  const queryVector = await embedder(query)
  const deadline = Date.now() + EMBED_BUDGET_MS
  const similarities: Similarity[] = []
  for (const { scope } of await context.store.read((tx) => tx.existing(scopes))) {
    await embedSome(context, scope, embedder, deadline)
    for (const { id, seq, vector } of await context.store.readScope(scope, (data) => data.knowledge.search.vectors()))
      similarities.push({ id, scope, seq, cosine: dot(queryVector, Buffer.from(vector, 'base64')) })
  }
  return similarities
}

function dot(vector: Float32Array, stored: Buffer): number {
  const bytes = new Int8Array(stored.buffer, stored.byteOffset, stored.length)
  let sum = 0
  for (let at = 0; at < bytes.length; at++) sum += (vector[at] ?? 0) * (bytes[at] ?? 0)
  return sum / SCALE
}

/**
 * The embedder for a recall, if the optional package is installed and `HARDWON_EMBEDDINGS` is not `off`. It never
 * throws, and a failure is not tried again in the same process.
 */
export async function availableEmbedder(): Promise<Embedder | undefined> {
  const setting = process.env.HARDWON_EMBEDDINGS
  if (setting === 'off') return undefined
  loaded ??= (setting === 'on' ? loadOrDownload() : loadWithBriefDownload()).catch((error: unknown) => {
    // The package is usually not installed, which needs no warning.
    if (setting === 'on' || !(error instanceof InputError))
      process.emitWarning(`Recall is by full text alone. ${messageOf(error)} \`hardwon knowledge embed\` tries again.`)
    return undefined
  })
  return loaded
}

/** A download that the user did not ask for is aborted after a few seconds. A failure leaves a marker file. */
async function loadWithBriefDownload(): Promise<Embedder | undefined> {
  if (isOnDisk()) return createEmbedder(await importPackage(), false)
  const marker = join(modelFolder(), MARKER_FILE)
  const triedAt = statSync(marker, { throwIfNoEntry: false })?.mtimeMs
  if (triedAt !== undefined && Math.abs(Date.now() - triedAt) < RETRY_MS) return undefined
  const transformers = await importPackage()
  // Marked first, so that other processes do not wait for the same files.
  mkdirSync(modelFolder(), { recursive: true })
  writeFileSync(marker, '')
  const { fetch } = transformers.env
  const signal = AbortSignal.timeout(DOWNLOAD_MS)
  transformers.env.fetch = (url, init) => fetch(url, { ...init, signal })
  try {
    const embedder = await createEmbedder(transformers, true)
    rmSync(marker, { force: true })
    return embedder
  } finally {
    transformers.env.fetch = fetch
  }
}
