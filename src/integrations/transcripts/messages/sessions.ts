import { digest } from '../reading/digest.js'
import { madeUpSession, Recent } from '../reading/identity.js'
import type { Message } from './conversation.js'

/** Runs of one task open alike for a turn or two. Much later, and a growing chat would keep changing its name. */
const OPENING_TURNS = 6
/** Bounds what is held back in a log with neither turns nor results. */
const OPENING_MESSAGES = 200
/** How many conversations with one opening are tried as the start of a new one. */
const CONTINUATIONS_TRIED = 8

/** How many messages make up a conversation's opening: up to its first result. Undefined until it is complete. */
export function openingLength(messages: readonly Message[]): number | undefined {
  let turns = 0
  const last = messages.findIndex(({ role, steps }, index) => {
    turns += Number(role !== undefined)
    return turns >= OPENING_TURNS || index >= OPENING_MESSAGES || steps.some(({ type }) => type === 'result')
  })
  return last < 0 ? undefined : last + 1
}

/** Names the conversations of one log that came without a session id. */
export class Sessions {
  readonly #openings = new Recent<string, number>()
  readonly #told = new Recent<string, { length: number; content: number }>()

  /** A session of its own for a conversation that opens this way. */
  begin(messages: readonly Message[]): string {
    const base = baseOf(messages)
    const earlier = this.#openings.get(base) ?? 0
    this.#openings.set(base, earlier + 1)
    return numbered(base, earlier)
  }

  /**
   * The session of a whole conversation, and how many of its messages an earlier record already told.
   * A log of requests repeats the conversation so far on every line.
   */
  place(messages: readonly Message[]): { session: string; told: number } {
    const named = messages[0]?.session
    const candidates = named === undefined ? this.#latest(baseOf(messages)) : [named]
    const continued = candidates.find((session) => this.#continues(session, messages))
    const session = continued ?? named ?? this.begin(messages)
    const told = continued === undefined ? 0 : (this.#told.get(session)?.length ?? 0)
    this.#told.set(session, { length: messages.length, content: outlineOf(messages) })
    return { session, told }
  }

  #latest(base: string): string[] {
    const count = this.#openings.get(base) ?? 0
    return Array.from({ length: Math.min(count, CONTINUATIONS_TRIED) }, (_, back) => numbered(base, count - 1 - back))
  }

  #continues(session: string, messages: readonly Message[]): boolean {
    const told = this.#told.get(session)
    return (
      told !== undefined && told.length <= messages.length && told.content === outlineOf(messages.slice(0, told.length))
    )
  }
}

function numbered(base: string, earlier: number): string {
  return earlier === 0 ? base : `${base}-${earlier + 1}`
}

function baseOf(messages: readonly Message[]): string {
  const opening = messages.slice(0, openingLength(messages))
  return madeUpSession(opening.map(({ text, at, steps }) => [text, at, steps.map(contentOf)]))
}

/** Lengths stand in for long texts, which tells conversations apart at a fraction of the cost. */
function outlineOf(messages: readonly Message[]): number {
  const outline = messages.map(({ role, text, steps }) => [
    role ? text : text.length,
    steps.map((step) => (step.type === 'call' ? contentOf(step) : step.result.output?.length)),
  ])
  return digest(outline)
}

function contentOf(step: Message['steps'][number]): unknown[] {
  return step.type === 'call' ? [step.id, step.tool, step.input] : [step.id, step.result.output]
}
