import { failureOf, type ModelFailure, statusOf } from './failure.js'
import { languageModel, type ModelSettings, withModelPackages } from './models.js'
import { EXAMPLES, INSTRUCTIONS, type Message, REPLY_SCHEMA } from './prompt.js'

/** What the model said, why that cannot be used, or both. */
export interface Answer {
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
  async ask(question: Message, bare = this.#needsBareRequests): Promise<Answer> {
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

  async #send(question: Message, bare: boolean): Promise<Answer> {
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
