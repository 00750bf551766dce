// Finds the user's latest message among a framework's messages, and tells the memory of it once.

import { LRUCache } from 'lru-cache'
import type { Call } from '../../events/call.js'
import { digest } from '../../events/digest.js'
import { FINISH_OPENING, stripOwnMessages } from '../../events/own-words.js'
import type { Turn } from '../../events/turn.js'
import type { Memory } from '../../memory/memory.js'
import { type JsonObject, objectOf, objectsOf, textOf } from '../fields.js'

type Place = Pick<Call, 'session' | 'scope' | 'source' | 'cwd'>

const MAX_SESSIONS = 10_000
/**
 * By memory and session, the message that was told last, and where it stood. Shared by all wrappers, since an
 * application may wrap its tools anew for each request.
 */
const told = new WeakMap<object, LRUCache<string, { words: string; index: number; stored: Promise<unknown> }>>()

/** Resolves once the latest message, and the reply that it answers, are in the memory, if a rule needs them. */
export async function tellPrompt(memory: Pick<Memory, 'with'>, place: Place, given: unknown): Promise<void> {
  const messages = objectsOf(given)
  const index = messages.findLastIndex(isFromUser)
  if (index < 0) return
  const { session, scope, source, cwd } = place
  const [prompt, before] = [objectOf(messages[index]), objectOf(messages[index - 1])]
  const exchange: Turn[] = [{ role: 'user', text: textOf(prompt.content), session }]
  if (roleOf(before) === 'assistant') exchange.unshift({ role: 'assistant', text: textOf(before.content), session })

  const sessions = told.get(memory) ?? new LRUCache({ maxSize: MAX_SESSIONS, sizeCalculation: () => 1 })
  told.set(memory, sessions)
  const [key, words] = [digest(source, scope, cwd, session), digest(textOf(prompt.content))]
  const last = sessions.get(key)
  // Old messages may be trimmed during a turn, so only a later place shows that the same words were said again.
  if (last?.words === words && index <= last.index) {
    last.index = index
    await last.stored
    return
  }
  // Undated, it counts once if the application or another process has told it too.
  const at = last?.words === words ? new Date().toISOString() : undefined
  const stored = ingestIfNeeded(
    memory.with({ scope, source, cwd }),
    exchange.map((turn) => ({ ...turn, at })),
  )
  sessions.set(key, { words, index, stored })
  await stored.catch((error) => {
    sessions.delete(key)
    throw error
  })
}

/** An application's users do not speak to Hardwon, so their words are stored only where a rule depends on them. */
async function ingestIfNeeded(memory: Memory, exchange: Turn[]): Promise<void> {
  const bindings = (await memory.writtenRules()).flatMap((rule) => (rule.gone ? [] : rule.bindings))
  if (bindings.some((binding) => binding.type === 'check' && binding.asked)) await memory.ingest(exchange)
}

/** Whether the end of the latest turn has been held already. */
export function wasContinued(given: unknown): boolean {
  const messages = objectsOf(given)
  const turn = messages.slice(messages.findLastIndex(isFromUser) + 1)
  return turn.some((message) => roleOf(message) === 'user' && textOf(message.content).startsWith(FINISH_OPENING))
}

export function roleOf({ role, type }: JsonObject): unknown {
  return type === 'human' ? 'user' : type === 'ai' ? 'assistant' : role
}

function isFromUser(message: JsonObject): boolean {
  // LangChain marks the summaries that it writes in the user's name.
  if (roleOf(message) !== 'user' || objectOf(message.additional_kwargs).lc_source) return false
  return stripOwnMessages(textOf(message.content)) !== ''
}
