import type { ReflexReply } from '../../events/reflex-events.js'
import type { MemoryContext } from '../../ledger/context.js'
import { isPinned } from '../../ledger/trust/vector.js'
import type { ScopeStore } from '../../store/scope-store.js'
import { decide, requestOf } from './decide.js'
import { type Example, hasReply, replyOf } from './examples.js'
import { hiddenIntents } from './forget.js'
import { acceptRequest } from './intake.js'
import type { Entity } from './language/entities.js'
import { type Reading, read } from './language/read.js'
import { isAboutOthers, mayBeAboutOthers } from './private-response.js'
import type { Tally } from './tally.js'

/** What a reflex makes of a request. It is only ever data: acting on it is up to the agent. */
export interface Answer extends ReflexReply {
  intent: string
  /** The reflex that answered, for `why` and `forget`. */
  id: string
  /** What it asks of a request, such as `cancel + order`. */
  pattern: string
  /** The numbers, dates and the like in the request. */
  entities: Entity[]
}

export async function respond(context: MemoryContext, text: string): Promise<Answer | undefined> {
  const accepted = acceptRequest(text)
  if (accepted === undefined) return undefined
  const request = requestOf(read(accepted))
  return context.store.read(async (tx) => {
    const data = await tx.scope(context.locate().scope)
    const tallies = await data.reflexes.cues.get<Tally>(request.keys)
    const reflex = decide(request, tallies)
    if (!reflex || (await hiddenIntents(data))(reflex.intent)) return undefined
    const { id, intent, pattern } = reflex
    const reply = await replyFor(data, intent, tallies.has(request.phraseKey) ? request.phraseKey : undefined, request)
    return { intent, ...reply, id, pattern, entities: request.entities }
  })
}

/**
 * The reply taught with this very phrase, the owner's before others'; else the one on which the intent's examples
 * agree. Given the `request`, it leaves out a response that was written for another request's values.
 */
export async function replyFor(
  data: ScopeStore,
  intent: string,
  phraseKey?: string,
  request?: Reading,
): Promise<ReflexReply> {
  const { examples } = data.reflexes
  const taught = phraseKey === undefined ? [] : await examples.ofPhrase<Example>(phraseKey)
  const own = taught.filter((example) => example.intent === intent && hasReply(example)).sort((a, b) => b.seq - a.seq)
  if (own.length > 0) return replyOf(own.find(({ source }) => isPinned(source)) ?? own.at(-1))

  const shared = await examples.withOnlyReply<Example>(intent)
  if (!request || shared?.response === undefined || !mayBeAboutOthers(shared.response, shared.text))
    return replyOf(shared)
  const texts = (await examples.all<Example>(intent)).filter(hasReply).map(({ text }) => text)
  return replyOf(isAboutOthers(shared.response, texts, request) ? { procedure: shared.procedure } : shared)
}
