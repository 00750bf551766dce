import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { InputError, messageOf } from '../../errors.js'
import { dataFolder } from '../../store/default-location.js'

/** Turns a text into a vector of length 1. */
export type Embedder = (text: string) => Promise<Float32Array>

/** The slice of the optional package that is used. */
interface Transformers {
  pipeline(
    task: string,
    model: string,
    options: object,
  ): Promise<(text: string, options: object) => Promise<{ data: Float32Array }>>
}

export const EMBEDDING_MODEL = 'Xenova/all-MiniLM-L6-v2'
/** In a constant, so that neither a bundler nor the compiler looks for it. */
const PACKAGE = '@huggingface/transformers'
const WEIGHTS = 'onnx/model_quantized.onnx'
/** The model was trained on 256 tokens, which is about this much. */
const MAX_TEXT_CHARS = 1200

let loaded: Promise<Embedder | undefined> | undefined

/**
 * The embedder for a recall, if there is one to be had. It never throws, and it downloads only when
 * `HARDWON_EMBEDDINGS` is `on`. A failure is not tried again in the same process.
 */
export async function availableEmbedder(): Promise<Embedder | undefined> {
  const wish = process.env.HARDWON_EMBEDDINGS
  if (wish === 'off' || (wish !== 'on' && !existsSync(join(modelFolder(), EMBEDDING_MODEL, WEIGHTS)))) return undefined
  loaded ??= load(wish === 'on').catch((error: unknown) => {
    if (wish === 'on') process.emitWarning(`Recall is by full text alone. ${messageOf(error)}`)
    return undefined
  })
  return loaded
}

/** The embedder, downloaded if need be. Throws if it cannot be had. */
export async function fetchEmbedder(): Promise<Embedder> {
  const embedder = await load(true)
  loaded = Promise.resolve(embedder)
  return embedder
}

function modelFolder(): string {
  return process.env.HARDWON_MODELS || join(dataFolder(), 'models')
}

async function load(download: boolean): Promise<Embedder> {
  const transformers: Transformers = await import(PACKAGE).catch((error: unknown) => {
    throw new InputError(`Embeddings need the optional package: npm install ${PACKAGE} (${messageOf(error)}).`)
  })
  // More threads only spin on a model this small, and starve the agent beside it.
  const session_options = { intraOpNumThreads: 1 }
  const options = { dtype: 'q8', session_options, cache_dir: modelFolder(), local_files_only: !download }
  const model = await transformers.pipeline('feature-extraction', EMBEDDING_MODEL, options).catch((error: unknown) => {
    throw new Error(`The model ${EMBEDDING_MODEL} could not be loaded into ${modelFolder()} (${messageOf(error)}).`)
  })
  // One text at a time: quantised layers scale to their whole batch, so a vector would depend on its neighbours.
  return async (text) => (await model(text.slice(0, MAX_TEXT_CHARS), { pooling: 'mean', normalize: true })).data
}
