import type { LanguageModel } from 'ai'
import { InputError, withOptional } from '../../../events/errors.js'

export type Provider = (typeof PROVIDERS)[number]

/** Which model to use. What is left out comes from the `HARDWON_LLM_*` variable of the same name. */
export interface ModelOptions {
  /** By default `openai-compatible` when there is a base URL, and else `anthropic`. */
  provider?: Provider
  model?: string
  baseUrl?: string
  apiKey?: string
  /** `HARDWON_LLM_TIMEOUT_S` gives it in seconds. */
  timeoutMs?: number
  /** Where variables are looked up. By default `process.env`; `{}` shuts them all out. */
  env?: Readonly<Record<string, string | undefined>>
}

/** Options with their defaults filled in. */
export type ModelSettings = Required<Omit<ModelOptions, 'apiKey' | 'env'>> & Pick<ModelOptions, 'apiKey'>

const PROVIDERS = ['anthropic', 'openai-compatible'] as const

const ANTHROPIC_URL = 'https://api.anthropic.com/v1'
/** A server that holds one model, as llama.cpp does, takes any name. */
const DEFAULT_MODELS: Record<Provider, string> = { anthropic: 'claude-haiku-4-5', 'openai-compatible': 'default' }
const DEFAULT_TIMEOUT_S = 20
/** Node's `fetch` stops waiting for an answer after this long, whatever it is told. */
const MAX_TIMEOUT_S = 300

/**
 * Resolves options and environment variables. A vendor's own key is sent only to that vendor's address.
 *
 * @throws InputError if a setting cannot be used.
 */
export function modelSettings(options: ModelOptions = {}, defaultTimeoutS = DEFAULT_TIMEOUT_S): ModelSettings {
  const variable = (name: string): string | undefined => (options.env ?? process.env)[name]?.trim() || undefined
  const named = options.baseUrl ?? variable('HARDWON_LLM_BASE_URL')
  const provider = resolveProvider(options.provider ?? variable('HARDWON_LLM_PROVIDER'), named)
  const baseUrl = resolveBaseUrl(named ?? variable('ANTHROPIC_BASE_URL') ?? ANTHROPIC_URL, provider)
  const isOpenAi = new URL(baseUrl).origin === 'https://api.openai.com'
  const isAnthropic = named === undefined || baseUrl === ANTHROPIC_URL
  const vendorKey = isAnthropic ? variable('ANTHROPIC_API_KEY') : isOpenAi ? variable('OPENAI_API_KEY') : undefined
  return {
    provider,
    model: options.model ?? variable('HARDWON_LLM_MODEL') ?? DEFAULT_MODELS[provider],
    baseUrl,
    apiKey: options.apiKey ?? variable('HARDWON_LLM_API_KEY') ?? vendorKey,
    timeoutMs: resolveTimeout(options.timeoutMs, variable('HARDWON_LLM_TIMEOUT_S') ?? defaultTimeoutS),
  }
}

function resolveProvider(name: string | undefined, baseUrl: string | undefined): Provider {
  const provider =
    name === undefined && baseUrl ? 'openai-compatible' : PROVIDERS.find((p) => p === (name ?? 'anthropic'))
  if (!provider) throw new InputError(`HARDWON_LLM_PROVIDER must be ${PROVIDERS.join(' or ')}, not "${name}".`)
  if (provider === 'openai-compatible' && !baseUrl)
    throw new InputError('An OpenAI-compatible model needs HARDWON_LLM_BASE_URL, such as http://localhost:8080/v1.')
  return provider
}

/** Accepts the bare server or the full endpoint too. No error message shows the URL, since it may hold a secret. */
function resolveBaseUrl(text: string, provider: Provider): string {
  const url = URL.canParse(text) ? new URL(text) : undefined
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw new InputError("The model's base URL (HARDWON_LLM_BASE_URL) must start with http:// or https://.")
  if (url.username || url.password || url.search)
    throw new InputError("The model's base URL cannot hold a login or a query. Put the key in HARDWON_LLM_API_KEY.")
  const path = url.pathname.replace(/\/$/, '').replace(/\/(?:chat\/completions|messages)$/, '')
  const lacksVersion = provider === 'anthropic' ? !path.endsWith('/v1') : path === ''
  return url.origin + path + (lacksVersion ? '/v1' : '')
}

function resolveTimeout(milliseconds: number | undefined, seconds: string | number): number {
  const timeout = milliseconds ?? 1000 * Number(seconds)
  if (timeout > 0 && timeout <= 1000 * MAX_TIMEOUT_S) return Math.ceil(timeout)
  throw new InputError(`HARDWON_LLM_TIMEOUT_S must be a number of seconds above 0 and at most ${MAX_TIMEOUT_S}.`)
}

/**
 * The AI SDK's model for some settings. Only the chosen provider is loaded, and only now.
 *
 * @throws InputError if the provider needs a key and there is none.
 */
export async function languageModel(settings: ModelSettings): Promise<Exclude<LanguageModel, string>> {
  const { provider, model, baseUrl: baseURL, apiKey } = settings
  if (provider === 'openai-compatible') {
    const { createOpenAICompatible } = await withModelPackages(() => import('@ai-sdk/openai-compatible'))
    return createOpenAICompatible({ name: 'hardwon', baseURL, apiKey, supportsStructuredOutputs: true })(model)
  }
  if (!apiKey)
    throw new InputError(
      'There is no API key. Set ANTHROPIC_API_KEY or HARDWON_LLM_API_KEY, or HARDWON_LLM_BASE_URL for a local model.',
    )
  const { createAnthropic } = await withModelPackages(() => import('@ai-sdk/anthropic'))
  return createAnthropic({ baseURL, apiKey })(model)
}

/** Loads a part of the AI SDK, which few need, and so is not installed with Hardwon. */
export function withModelPackages<Module>(load: () => Promise<Module>): Promise<Module> {
  return withOptional('A language model', 'ai@6 @ai-sdk/anthropic@3 @ai-sdk/openai-compatible@2', load)
}
