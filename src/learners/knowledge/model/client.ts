import { InputError, messageOf } from '../../../events/errors.js'
import { clip } from '../../../events/limits.js'
import { REDACTED } from '../../../events/redaction/redact.js'
import { type ChatMessage, EXAMPLES, INSTRUCTIONS, REPLY_SCHEMA } from './prompt.js'
import { languageModel, type ModelSettings, withModelPackages } from './settings.js'

/** What the model said, why that cannot be used, or both. */
export interface Completion {
  raw: string
  error?: ModelFailure
}

/** About fifteen items. It also ends a small model's loop. */
const MAX_REPLY_TOKENS = 1024
/** How servers refuse a parameter that they do not know. */
const REFUSED_STATUSES = [400, 422]

/** Puts questions to one model, up to a cap. Nothing is retried: an unread turn waits for the next run. */
export class ModelClient {
  /** Requests sent so far. */
  calls = 0
  /** The server has refused a schema, a temperature or a token limit, and has answered without them. */
  #needsBareRequests = false

  constructor(
    private readonly settings: ModelSettings,
    private readonly maxCalls: number,
  ) {}

  /** Never throws. */
  async ask(question: ChatMessage, bare = this.#needsBareRequests): Promise<Completion> {
    try {
      const answer = await this.#send(question, bare)
      this.#needsBareRequests = bare
      return answer
    } catch (error) {
      if (!bare && REFUSED_STATUSES.includes(statusOf(error) ?? 0) && this.calls < this.maxCalls)
        return this.ask(question, true)
      return { raw: '', error: failureOf(error, this.settings) }
    }
  }

  async #send(question: ChatMessage, bare: boolean): Promise<Completion> {
    const model = await languageModel(this.settings)
    const { generateText, Output } = await withModelPackages(() => import('ai'))
    if (this.calls >= this.maxCalls)
      return { raw: '', error: { kind: 'cap', message: `The cap of ${this.maxCalls} model calls was reached.` } }
    this.calls++
    // Read as text even under a schema: servers ignore schemas silently, and the parser forgives more than the SDK.
    const responseFormat = Promise.resolve({ type: 'json' as const, name: 'items', schema: REPLY_SCHEMA })
    const output = this.settings.provider === 'anthropic' ? undefined : { ...Output.text(), responseFormat }
    const { text, finishReason } = await generateText({
      model,
      system: INSTRUCTIONS,
      messages: [...EXAMPLES, question],
      ...(!bare && { output, temperature: 0, maxOutputTokens: MAX_REPLY_TOKENS }),
      maxRetries: 0,
      abortSignal: AbortSignal.timeout(this.settings.timeoutMs),
    })
    if (finishReason !== 'length') return { raw: text }
    return { raw: text, error: { kind: 'reply', message: 'The reply was cut off at its token limit.' } }
  }
}

/**
 * Why a turn was not read. `setup`: no key, a refused key or an unknown model, which no later turn will escape.
 * `reply`: the model answered, but not in the form asked for. `cap`: the run has used up its calls.
 */
export interface ModelFailure {
  kind: 'setup' | 'timeout' | 'api' | 'reply' | 'cap' | 'input'
  message: string
}

const SETUP_STATUSES = [401, 403, 404]
/** Room for a provider's explanation, but not for a proxy's whole error page. */
const MESSAGE_CHARS = 300
/** A shorter key is a placeholder for a local server, and blanking it would garble the message. */
const MIN_KEY_CHARS = 8

/** The HTTP status of a failed request, if it got that far. */
export function statusOf(error: unknown): number | undefined {
  const status = error instanceof Error && 'statusCode' in error ? error.statusCode : undefined
  return typeof status === 'number' ? status : undefined
}

/** Names what a request threw. Providers echo keys in their errors, so the message is redacted. */
export function failureOf(error: unknown, { baseUrl, apiKey = '', timeoutMs }: ModelSettings): ModelFailure {
  if (error instanceof InputError) return { kind: 'setup', message: error.message }
  const { host } = new URL(baseUrl)
  if (error instanceof Error && error.name === 'TimeoutError')
    return { kind: 'timeout', message: `${host} gave no answer in ${timeoutMs / 1000} s (HARDWON_LLM_TIMEOUT_S).` }
  const status = statusOf(error)
  const said = apiKey.length < MIN_KEY_CHARS ? messageOf(error) : messageOf(error).replaceAll(apiKey, REDACTED)
  return {
    kind: status && SETUP_STATUSES.includes(status) ? 'setup' : 'api',
    message: `${host}${status ? ` answered ${status}` : ''}: ${clip(said, MESSAGE_CHARS, ' … ')}`,
  }
}

/** One slow turn or one lost request is chance; this many in a row is a server that is down or too slow. */
const MAX_FAILURES_IN_A_ROW = 3

/** Tells a run when asking further is pointless. */
export class StopCondition {
  #inARow = 0

  /** Takes how each turn ended, in order. */
  endsWith(failure: ModelFailure | undefined): boolean {
    this.#inARow = failure?.kind === 'api' || failure?.kind === 'timeout' ? this.#inARow + 1 : 0
    return failure?.kind === 'setup' || failure?.kind === 'cap' || this.#inARow >= MAX_FAILURES_IN_A_ROW
  }
}
