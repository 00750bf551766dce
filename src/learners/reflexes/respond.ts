import type { ReflexReply } from '../../events/reflex-events.js'
import type { MemoryContext } from '../../ledger/context.js'
import { isPinned } from '../../ledger/trust/vector.js'
import type { ScopeStore } from '../../store/transaction.js'
import { type Example, hasReply, pickReply } from './examples.js'
import { loadHiddenIntents } from './forget.js'
import { classifyUtterance, toClassifierInput } from './induction/classify.js'
import type { CueStats } from './induction/cues.js'
import { acceptUtterance } from './intake.js'
import { type Entity, parseUtterance, type Utterance } from './language/utterance.js'
import { isFiller } from './language/vocabulary.js'

/** A reflex's answer to a request. It is only data, and acting on it is up to the agent. */
export interface Answer extends ReflexReply {
  intent: string
  /** The reflex that answered, for `why` and `forget`. */
  id: string
  /** The cue that matched, such as `cancel + order`. */
  pattern: string
  /** The numbers, dates and the like in the request. */
  entities: Entity[]
}

/** A capitalised word that does not open a sentence. */
const NAME = /(?<=[\p{L}\p{N},] )\p{Lu}[\p{L}\p{M}]+/gu

export async function respond(context: MemoryContext, text: string): Promise<Answer | undefined> {
  const accepted = acceptUtterance(text)
  if (accepted === undefined) return undefined
  const request = toClassifierInput(accepted)
  return context.store.readScope(context.locate().scope, async (data) => {
    const statsByCue = await data.reflexes.cues.get<CueStats>(request.keys)
    const reflex = classifyUtterance(request, statsByCue)
    if (!reflex || (await loadHiddenIntents(data))(reflex.intent)) return undefined
    const { id, intent, pattern } = reflex
    const phraseKey = statsByCue.has(request.phraseKey) ? request.phraseKey : undefined
    const reply = await loadReply(data, intent, phraseKey, request)
    return { intent, ...reply, id, pattern, entities: request.entities }
  })
}

/**
 * The reply taught with this very phrase, the owner's before others'; else the one on which the intent's examples
 * agree. Given the `request`, it leaves out a response that was written for another request's values.
 */
export async function loadReply(
  data: ScopeStore,
  intent: string,
  phraseKey?: string,
  request?: Utterance,
): Promise<ReflexReply> {
  const { examples } = data.reflexes
  const taught = phraseKey === undefined ? [] : await examples.ofPhrase<Example>(phraseKey)
  const own = taught.filter((example) => example.intent === intent && hasReply(example)).sort((a, b) => b.seq - a.seq)
  if (own.length > 0) return pickReply(own.find(({ source }) => isPinned(source)) ?? own.at(-1))

  const shared = await examples.withOnlyReply<Example>(intent)
  if (!request || shared?.response === undefined || !mayBePrivate(shared.response, shared.text))
    return pickReply(shared)
  const texts = (await examples.all<Example>(intent)).filter(hasReply).map(({ text }) => text)
  return pickReply(isPrivate(shared.response, texts, request) ? { procedure: shared.procedure } : shared)
}

/** A quick test on one example, which mostly saves loading all the examples of an intent. */
function mayBePrivate(response: string, text: string): boolean {
  return valuesIn(response).length > 0 || namesIn(text).length > 0
}

function valuesIn(text: string): string[] {
  const utterance = parseUtterance(text)
  const withDigits = [...comparableWords(utterance)].filter((word) => /\d/.test(word))
  return [...utterance.entities.map(({ text }) => comparable(text)), ...withDigits, ...namesIn(text)]
}

/** Without case, signs and zero cents, so that `$5` meets `5.00`, and `A-991` meets `a991`. */
function comparable(value: string): string {
  return value.toLowerCase().replace(/[.,]00?$|[^\p{L}\p{M}\p{N}]/gu, '')
}

function namesIn(text: string): string[] {
  return (text.match(NAME) ?? []).map(comparable).filter((word) => !isFiller(word))
}

/**
 * Whether a response, taught with `texts`, is about an order, an address or a name that the request does not have. Such
 * a response belongs to one caller, and must not be given to another.
 */
function isPrivate(response: string, texts: string[], request: Utterance): boolean {
  const [asked, answer] = [comparableWords(request), parseUtterance(response)]
  const said = comparableWords(answer)
  const isNew = (value: string): boolean => !asked.has(value)
  const values = valuesIn(response).filter(isNew)
  const examples = texts.map(parseUtterance)
  const repeats = examples.map(comparableWords).some((words, at) => {
    const names = namesIn(texts[at] ?? '').filter((name) => isNew(name) && said.has(name))
    return names.length > 0 || values.some((value) => words.has(value))
  })
  // "It arrives on Tuesday", taught only for order 5531, repeats nothing and is still about that order.
  const common = examples[0]?.entities.filter(({ text }) =>
    examples.every(({ entities }) => entities.some((other) => other.text === text)),
  )
  return repeats || (answer.entities.length > 0 && (common ?? []).some(({ text }) => isNew(comparable(text))))
}

function comparableWords({ phrase, entities }: Utterance): Set<string> {
  return new Set([...phrase.split(' '), ...entities.map(({ text }) => text)].map(comparable))
}
