import { type EventHeader, type LedgerEvent, seqOf } from '../../events/events.js'
import { acceptLimit, acceptOffset } from '../../events/intake.js'
import type { ExampleEvent, ReflexReply } from '../../events/reflex-events.js'
import { matchesSearch } from '../../events/search.js'
import { type Visibility, visibilityFor } from '../../ledger/authority.js'
import { listedScopes, type MemoryContext } from '../../ledger/context.js'
import { loadMask } from '../../ledger/rebuild/mask.js'
import type { ScopeStore } from '../../store/transaction.js'
import { type Example, findExamples, pickReply } from './examples.js'
import { type Association, loadHiddenIntents } from './forget.js'
import type { ActiveReflex } from './induction/classify.js'
import { feedbackRecord, intentCount, isPhraseKey, phraseKeyOf, totalCount } from './induction/cues.js'
import { parseUtterance } from './language/utterance.js'
import { loadReply } from './respond.js'

/** A reflex with its counts. */
export interface ReflexView {
  id: string
  scope: string
  pattern: string
  intent: string
  status: 'active' | 'retired'
  /** The examples for it and against it: different phrases, or repeats if the pattern is a whole phrase. */
  support: number
  against: number
  /** Feedback on its answers. */
  record: { right: number; wrong: number }
}

/** The evidence behind the id of a reflex, or of one example. */
export type ReflexExplanation = { kind: 'reflex' } & (
  | ({ about: 'rule'; examples: Example[]; counterExamples: Example[] } & ReflexView & ReflexReply)
  | ({ about: 'example'; scope: string; barred?: EventHeader['barred'] | 'rolled back' } & Omit<
      Example,
      'seq' | 'times'
    >)
)

/** The statistics of a cue that is, or was, a reflex. */
export type StoredReflex = Omit<ActiveReflex, 'intent'> & { intent?: string }

export interface ReflexQuery {
  intent?: string
  /** Text that the id, the pattern or the intent must contain, in any case. */
  search?: string
  /** By default 50. */
  limit?: number
  /** How many to skip. */
  offset?: number
  /** Every scope of the store, unless the memory was given one. */
  all?: boolean
}

/** Enough to judge a reflex by. */
const SHOWN_EXAMPLES = 20
const HIDDEN_PHRASE = '"…"'
/** No source has this name, so only callers who may see everything can see it. */
const ANYONE = { source: '' }

const DEFAULT_LIMIT = 50

export async function listReflexes(context: MemoryContext, query: ReflexQuery = {}): Promise<ReflexView[]> {
  const { limit, offset } = acceptRange(query)
  const search = String(query.search ?? '')
  // The page's title for a reflex is "PATTERN means INTENT", but "means" alone must not find them all.
  const isFound = ({ id, pattern, intent }: ReflexView): boolean =>
    matchesSearch(search, [
      id,
      pattern,
      intent,
      matchesSearch(search, ['means']) ? undefined : `${pattern} means ${intent}`,
    ])
  const isWanted = (view: ReflexView): boolean => view.intent === (query.intent ?? view.intent) && isFound(view)
  return context.store.read(async (tx) => {
    const views: ReflexView[] = []
    for (const scope of await listedScopes(context, tx, query.all)) {
      const data = await tx.scope(scope)
      const isHidden = await loadHiddenIntents(data)
      for (const stats of await data.reflexes.cues.compiled<StoredReflex>()) {
        const view = await loadReflexView(data, stats, visibilityFor(context))
        if (!isHidden(view.intent)) views.push(view)
      }
    }
    const found = views.filter(isWanted)
    found.sort((a, b) => b.support - a.support || compare(a.id, b.id) || compare(a.scope, b.scope))
    return found.slice(offset, offset + limit)
  })
}

/** The pattern of a reflex for a whole phrase is an example's text, so it is shown only to those who may see one. */
async function loadReflexView(data: ScopeStore, stats: StoredReflex, sees: Visibility): Promise<ReflexView> {
  const view = toReflexView(stats, data.scope)
  const isShown = !isPhraseKey(stats.cue) || sees(ANYONE) || (await findExamples(data, stats.cue)).some(sees)
  return isShown ? view : { ...view, pattern: HIDDEN_PHRASE }
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b)
}

/** The rows that a query asks for. */
export function acceptRange({ limit, offset }: ReflexQuery): { limit: number; offset: number } {
  return { limit: acceptLimit(limit ?? DEFAULT_LIMIT) ?? Infinity, offset: acceptOffset(offset) }
}

export async function countReflexes(data: ScopeStore): Promise<{ reflexes: number }> {
  return { reflexes: await data.reflexes.cues.countCompiled() }
}

export async function explainReflex(
  data: ScopeStore,
  id: string,
  { sees }: { sees: Visibility },
): Promise<ReflexExplanation | undefined> {
  const event = await findExampleEvent(data, id)
  const isHidden = await loadHiddenIntents(data)
  if (event && sees(event) && !isHidden(event.intent)) {
    const { scope, at, source, text, intent } = event
    const seen = (await loadMask(data))(event)
    const barred = seen ? seen.barred : 'rolled back'
    return { kind: 'reflex', about: 'example', id, scope, at, source, barred, text, intent, ...pickReply(event) }
  }
  const stats = await data.reflexes.cues.withId<StoredReflex>(id)
  if (!stats) return undefined
  const view = await loadReflexView(data, stats, sees)
  if (isHidden(view.intent)) return undefined
  const examples = (await findExamples(data, stats.cue, view.against > 0 ? undefined : view.intent)).filter(sees)
  const phraseKey = isPhraseKey(stats.cue) ? stats.cue : undefined
  // Whoever may see no example is given the reply that a request without values would get.
  const request = examples.length > 0 ? undefined : parseUtterance('')
  return {
    kind: 'reflex',
    about: 'rule',
    ...view,
    ...(view.pattern === HIDDEN_PHRASE ? {} : await loadReply(data, view.intent, phraseKey, request)),
    examples: examples.filter(({ intent }) => intent === view.intent).slice(0, SHOWN_EXAMPLES),
    counterExamples: examples.filter(({ intent }) => intent !== view.intent).slice(0, SHOWN_EXAMPLES),
  }
}

/** The example with this id, unless it was forgotten. */
async function findExampleEvent(data: ScopeStore, id: string): Promise<LedgerEvent<ExampleEvent> | undefined> {
  const seq = seqOf(id, data.scope)
  const event = seq === undefined ? undefined : await data.events.get(seq)
  return event?.type === 'example' && !event.erased ? event : undefined
}

/** The cue and the intent of the reflex or example with this id. */
export async function findAssociation(data: ScopeStore, id: string): Promise<Association | undefined> {
  const example = await findExampleEvent(data, id)
  if (example) return { cue: phraseKeyOf(example.text), intent: example.intent }
  const stats = await data.reflexes.cues.withId<StoredReflex>(id)
  return stats && { cue: stats.cue, intent: toReflexView(stats, data.scope).intent }
}

export function toReflexView(stats: StoredReflex, scope: string): ReflexView {
  const { id, pattern, intent = stats.was ?? '' } = stats
  const status = stats.intent === undefined ? 'retired' : 'active'
  const support = intentCount(stats, intent)
  const against = totalCount(stats) - support
  return { id, scope, pattern, intent, status, support, against, record: feedbackRecord(stats, intent) }
}
