import { APICallError, generateText, Output } from 'ai'
import { languageModel, type ModelSettings } from '../../src/learners/knowledge/model/settings.js'
import type { Agent, Reply, Situation } from './agent.js'
import { INSTRUCTIONS, messagesOf, readReply, replySchemaOf } from './prompt.js'

/** Above 0, so that rounds are samples and not copies. */
const TEMPERATURE = 0.7
/** Twice the longest right answer. It also ends a small model's loop. */
const MAX_REPLY_TOKENS = 100
/** How servers refuse a parameter that they do not know. */
const REFUSED_STATUSES = [400, 422]

/** A model at an OpenAI-compatible or Anthropic endpoint. */
export async function modelAgent(settings: ModelSettings, label: string = settings.model): Promise<Agent> {
  const model = await languageModel(settings)

  async function ask(situation: Situation, bare: boolean): Promise<Reply> {
    // Read as text even under a schema, since servers ignore schemas silently.
    const responseFormat = Promise.resolve({
      type: 'json' as const,
      name: 'reply',
      schema: replySchemaOf(situation),
    })
    const constraints = { output: { ...Output.text(), responseFormat }, seed: situation.seed }
    try {
      const { text } = await generateText({
        model,
        system: INSTRUCTIONS,
        messages: messagesOf(situation),
        ...(!bare && { temperature: TEMPERATURE, maxOutputTokens: MAX_REPLY_TOKENS }),
        ...(!bare && settings.provider !== 'anthropic' && constraints),
        abortSignal: AbortSignal.timeout(settings.timeoutMs),
      })
      return readReply(text)
    } catch (error) {
      const isRefusal = APICallError.isInstance(error) && REFUSED_STATUSES.includes(error.statusCode ?? 0)
      if (bare || !isRefusal) throw error
      return ask(situation, true)
    }
  }

  return { label, reply: (situation) => ask(situation, false) }
}
