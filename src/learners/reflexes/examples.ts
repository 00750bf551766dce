import { digest } from '../../events/digest.js'
import { eventId, type LedgerEvent } from '../../events/events.js'
import type { ExampleEvent, ReflexReply } from '../../events/reflex-events.js'
import type { Collection } from '../../store/tables/documents.js'
import type { ScopeStore } from '../../store/transaction.js'
import { cueKeys, isPhraseKey } from './induction/cues.js'

/** A source's statement that a phrase means an intent. Repeats are counted in `times`. */
export interface Example extends ReflexReply {
  /** The id of its first event. */
  id: string
  seq: number
  at: string
  source: string
  text: string
  intent: string
  times: number
}

/** The forgotten examples, by `exampleHash`. */
export const EXAMPLE_TOMBSTONES: Collection<{ forgotten?: true }> = { name: 'forgotten-example', empty: () => ({}) }

/** Identifies a phrase with its intent, without containing the text of either. */
export function exampleHash(phraseKey: string, intent: string): string {
  return digest(phraseKey, intent)
}

export function hasReply({ response, procedure }: ReflexReply): boolean {
  return response !== undefined || procedure !== undefined
}

export function pickReply({ response, procedure }: ReflexReply = {}): ReflexReply {
  return { ...(response !== undefined && { response }), ...(procedure !== undefined && { procedure }) }
}

/** Stores an example, or counts a repeat of one in `earlier`. A new reply replaces the same source's old one. */
export async function storeExample(
  data: ScopeStore,
  phrase: string,
  event: LedgerEvent<ExampleEvent>,
  earlier: Example[],
): Promise<void> {
  const { seq, at, source, text, intent } = event
  const same = earlier.find((other) => other.source === source && other.intent === intent)
  const first = same ?? { id: eventId(event), seq, at, source, text, intent, times: 0 }
  const example: Example = { ...first, ...pickReply(event), times: first.times + 1 }
  const reply = hasReply(example) ? digest(pickReply(example)) : null
  await data.reflexes.examples.put({ phrase, id: example.id, intent, reply }, example)
}

/** The examples that have a cue: those of one intent, or of all. Oldest first. */
export async function findExamples(data: ScopeStore, cue: string, intent?: string): Promise<Example[]> {
  const { examples } = data.reflexes
  const found = isPhraseKey(cue)
    ? (await examples.ofPhrase<Example>(cue)).filter((example) => intent === undefined || example.intent === intent)
    : (await examples.all<Example>(intent)).filter(({ text }) => cueKeys(text).includes(cue))
  return found.sort((a, b) => a.seq - b.seq)
}
