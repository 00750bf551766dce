import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { InputError, messageOf } from '../../../events/errors.js'
import { dataFolder } from '../../../store/default-location.js'
import { briefly, type Network, wasTriedLately } from './first-download.js'

/** Turns a text into a vector of length 1. */
export type Embedder = (text: string) => Promise<Float32Array>

/** The slice of the optional package that is used. */
interface Transformers {
  env: Network
  pipeline(
    task: string,
    model: string,
    options: object,
  ): Promise<(text: string, options: object) => Promise<{ data: Float32Array }>>
}

export const EMBEDDING_MODEL = 'Xenova/all-MiniLM-L6-v2'
/** In a constant, so that neither a bundler nor the compiler looks for it. */
const PACKAGE = '@huggingface/transformers'
const MODEL_FILES = ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'onnx/model_quantized.onnx']
/** The model was trained on 256 tokens, which is about this much. */
const MAX_TEXT_CHARS = 1200

let loaded: Promise<Embedder | undefined> | undefined

/**
 * The embedder for a recall, if the optional package is installed and `HARDWON_EMBEDDINGS` is not `off`. It never
 * throws, and a failure is not tried again in the same process.
 */
export async function availableEmbedder(): Promise<Embedder | undefined> {
  const wish = process.env.HARDWON_EMBEDDINGS
  if (wish === 'off') return undefined
  loaded ??= (wish === 'on' ? loadFully() : loadUnasked()).catch((error: unknown) => {
    // Having no package is the usual case, and no news.
    if (wish === 'on' || !(error instanceof InputError))
      process.emitWarning(`Recall is by full text alone. ${messageOf(error)} \`hardwon knowledge embed\` tries again.`)
    return undefined
  })
  return loaded
}

/** The embedder, downloaded if need be. Throws if it cannot be had. */
export async function fetchEmbedder(): Promise<Embedder> {
  const embedder = await loadFully()
  loaded = Promise.resolve(embedder)
  return embedder
}

async function loadFully(): Promise<Embedder> {
  return load(await importPackage(), !isOnDisk())
}

async function loadUnasked(): Promise<Embedder | undefined> {
  if (isOnDisk()) return load(await importPackage(), false)
  if (wasTriedLately(modelFolder())) return undefined
  const transformers = await importPackage()
  return briefly(modelFolder(), transformers.env, () => load(transformers, true))
}

function modelFolder(): string {
  return process.env.HARDWON_MODELS || join(dataFolder(), 'models')
}

function isOnDisk(): boolean {
  return MODEL_FILES.every((file) => existsSync(join(modelFolder(), EMBEDDING_MODEL, file)))
}

function importPackage(): Promise<Transformers> {
  return import(PACKAGE).catch((error: unknown) => {
    throw new InputError(`Embeddings need the optional package: npm install ${PACKAGE} (${messageOf(error)}).`)
  })
}

async function load(transformers: Transformers, download: boolean): Promise<Embedder> {
  // More threads only spin on a model this small, and starve the agent beside it.
  const session_options = { intraOpNumThreads: 1 }
  const options = { dtype: 'q8', session_options, cache_dir: modelFolder(), local_files_only: !download }
  const model = await transformers.pipeline('feature-extraction', EMBEDDING_MODEL, options).catch((error: unknown) => {
    throw new Error(`The model ${EMBEDDING_MODEL} could not be loaded into ${modelFolder()} (${messageOf(error)}).`)
  })
  // One text at a time: quantised layers scale to their whole batch, so a vector would depend on its neighbours.
  return async (text) => (await model(text.slice(0, MAX_TEXT_CHARS), { pooling: 'mean', normalize: true })).data
}
