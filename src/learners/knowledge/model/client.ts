import { InputError, messageOf } from '../../../events/errors.js'
import { clip } from '../../../events/limits.js'
import { REDACTED } from '../../../events/redaction/redact.js'
import { PARAMETERS, type Parameter, ParameterAttempts } from './parameters.js'
import type { ChatMessage, ModelTask } from './prompt.js'
import { languageModel, type ModelSettings, withModelPackages } from './settings.js'

/** The model's reply, the reason why it cannot be used, or both. */
export interface Completion {
  raw: string
  error?: ModelFailure
}

/**
 * Why a turn was not read. `setup`: no key, a refused key or an unknown model, so every later turn would fail too.
 * `reply`: the model answered, but not in the form asked for. `cap`: the run has used up its calls.
 */
export interface ModelFailure {
  kind: 'setup' | 'timeout' | 'api' | 'reply' | 'cap' | 'input'
  message: string
}

/** A hundred calls take minutes, which bounds a first run on a year of logs. */
const DEFAULT_MAX_CALLS = 100
/** How servers refuse a parameter that they do not know. */
const REFUSED_STATUSES = [400, 422]

const SETUP_STATUSES = [401, 403, 404]
/** Room for a provider's explanation, but not for a proxy's whole error page. */
const MESSAGE_CHARS = 300
/** A shorter key is a placeholder for a local server, and redacting it would garble the message. */
const MIN_KEY_CHARS = 8

/** One timeout or lost request may be chance. This many in a row mean that the server is down or too slow. */
const MAX_FAILURES_IN_A_ROW = 3

/** The requests that a run may send. Its clients share one. */
export class CallBudget {
  used = 0

  constructor(readonly max = DEFAULT_MAX_CALLS) {
    if (!Number.isInteger(max) || max < 1) throw new InputError('maxCalls must be a whole number above 0.')
  }

  get isSpent(): boolean {
    return this.used >= this.max
  }
}

/** Sends prompts to one model, up to a cap. No failure is retried: an unread turn stays pending for the next run. */
export class ModelClient {
  /** Requests sent so far. */
  calls = 0
  /** What the server has refused, and has then answered without. */
  readonly #refused = new Set<Parameter>()

  constructor(
    private readonly settings: ModelSettings,
    private readonly task: ModelTask,
    private readonly budget: CallBudget,
  ) {}

  /** Never throws. A request that is refused is sent again, with as little left out as the server allows. */
  async complete(messages: ChatMessage[]): Promise<Completion> {
    const hasSchema = this.task.replySchema !== undefined && this.settings.provider !== 'anthropic'
    const wanted = PARAMETERS.filter(
      (parameter) => !this.#refused.has(parameter) && (hasSchema || parameter !== 'schema'),
    )
    const attempts = new ParameterAttempts(wanted)
    for (;;) {
      const { sent } = attempts
      try {
        const completion = await this.#send(messages, sent)
        if (completion.error?.kind !== 'cap')
          for (const parameter of wanted) if (!sent.includes(parameter)) this.#refused.add(parameter)
        return completion
      } catch (error) {
        const isRefusal = REFUSED_STATUSES.includes(httpStatus(error) ?? 0)
        if (!isRefusal || this.budget.isSpent || !attempts.retryAfter(refusalText(error)))
          return { raw: '', error: toModelFailure(error, this.settings) }
      }
    }
  }

  async #send(messages: ChatMessage[], sent: readonly Parameter[]): Promise<Completion> {
    const { instructions, examples = [], replySchema: schema, maxReplyTokens } = this.task
    const model = await languageModel(this.settings)
    const { generateText, Output } = await withModelPackages(() => import('ai'))
    if (this.budget.isSpent)
      return { raw: '', error: { kind: 'cap', message: `The cap of ${this.budget.max} model calls was reached.` } }
    this.calls++
    this.budget.used++
    // Read as text even under a schema: servers ignore schemas silently, and the parser forgives more than the SDK.
    const responseFormat = Promise.resolve({ type: 'json' as const, name: 'items', schema })
    const { text, finishReason } = await generateText({
      model,
      system: instructions,
      messages: [...examples, ...messages],
      ...(sent.includes('schema') && { output: { ...Output.text(), responseFormat } }),
      ...(sent.includes('temperature') && { temperature: 0 }),
      ...(sent.includes('tokenLimit') && { maxOutputTokens: maxReplyTokens }),
      maxRetries: 0,
      abortSignal: AbortSignal.timeout(this.settings.timeoutMs),
    })
    if (finishReason !== 'length') return { raw: text }
    return { raw: text, error: { kind: 'reply', message: 'The reply was cut off at its token limit.' } }
  }
}

/** The HTTP status of a failed request, if it got that far. */
function httpStatus(error: unknown): number | undefined {
  const status = error instanceof Error && 'statusCode' in error ? error.statusCode : undefined
  return typeof status === 'number' ? status : undefined
}

/** The SDK's message is only the status text if the server's error has a form that it does not know. */
function refusalText(error: unknown): string {
  return (error as { responseBody?: string }).responseBody || messageOf(error)
}

/** Providers echo keys in their errors, so the message is redacted. */
function toModelFailure(error: unknown, { baseUrl, apiKey = '', timeoutMs }: ModelSettings): ModelFailure {
  if (error instanceof InputError) return { kind: 'setup', message: error.message }
  const { host } = new URL(baseUrl)
  if (error instanceof Error && error.name === 'TimeoutError')
    return { kind: 'timeout', message: `${host} gave no answer in ${timeoutMs / 1000} s (HARDWON_LLM_TIMEOUT_S).` }
  const status = httpStatus(error)
  const detail = apiKey.length < MIN_KEY_CHARS ? messageOf(error) : messageOf(error).replaceAll(apiKey, REDACTED)
  return {
    kind: status && SETUP_STATUSES.includes(status) ? 'setup' : 'api',
    message: `${host}${status ? ` answered ${status}` : ''}: ${clip(detail, MESSAGE_CHARS, ' … ')}`,
  }
}

/** Tells a run when further requests are pointless. */
export class StopCondition {
  #inARow = 0

  /** Call it once for each turn, in order. */
  shouldStop(failure: ModelFailure | undefined): boolean {
    this.#inARow = failure?.kind === 'api' || failure?.kind === 'timeout' ? this.#inARow + 1 : 0
    return failure?.kind === 'setup' || failure?.kind === 'cap' || this.#inARow >= MAX_FAILURES_IN_A_ROW
  }
}
