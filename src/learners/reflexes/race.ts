import { InputError, messageOf } from '../../events/errors.js'
import type { MemoryContext } from '../../ledger/context.js'
import { type Draft, type Drafts, draftTopic } from './drafts.js'
import { checkLiveTurn, draftFor, type LiveTurn, type ReflexDraft } from './perceive.js'

/** The slow path. Hand `signal` to the model call: it is aborted when a reflex wins. */
export type Planner = (signal: AbortSignal) => Promise<Partial<Draft>> | Partial<Draft>

export interface RaceOptions {
  /** Whether a reflex's draft is enough to call off the planner. By default any is. */
  accept?(draft: ReflexDraft): boolean
  /** Ends the race from outside, and aborts the planner. */
  signal?: AbortSignal
}

/** A memory's side of a race. */
export interface FastPath {
  draftFor(turn: LiveTurn): Promise<ReflexDraft | undefined>
  drafts: Drafts
}

/** A race against the reflexes of a store. */
export function race(context: MemoryContext, turn: LiveTurn, planner: Planner, options?: RaceOptions): Promise<Draft> {
  return raceAgainst(
    { draftFor: (live) => draftFor(context, live), drafts: draftTopic(context) },
    turn,
    planner,
    options,
  )
}

/** Starts both paths at once, and publishes the first draft alone. It fails only if the planner does and no reflex answers. */
export async function raceAgainst(
  path: FastPath,
  turn: LiveTurn,
  planner: Planner,
  options: RaceOptions = {},
): Promise<Draft> {
  checkLiveTurn(turn)
  if (typeof planner !== 'function') throw new InputError('A planner must be a function.')
  options.signal?.throwIfAborted()
  const loser = new AbortController()
  const signal = options.signal ? AbortSignal.any([options.signal, loser.signal]) : loser.signal

  const fast = acceptedDraft(path, turn, options)
  const slow = plan(turn, planner, signal)
  const winner = await unlessAborted(
    Promise.race([
      fast.then((draft) => draft ?? slow),
      slow.catch(async (error: unknown) => (await fast) ?? Promise.reject(error)),
    ]),
    options.signal,
  )
  // A planner that won may still be streaming under its signal.
  if (winner.by === 'reflex') loser.abort()
  path.drafts.publish(winner)
  return winner
}

async function plan({ text, session }: LiveTurn, planner: Planner, signal: AbortSignal): Promise<Draft> {
  const draft = await planner(signal)
  if (typeof draft !== 'object' || draft === null)
    throw new InputError('A planner must return a draft, such as { response }.')
  return { text, session, ...draft, by: draft.by ?? 'planner' }
}

/** If the store fails, the planner still answers. */
async function acceptedDraft(
  path: FastPath,
  turn: LiveTurn,
  { accept }: RaceOptions,
): Promise<ReflexDraft | undefined> {
  try {
    const draft = await path.draftFor(turn)
    return draft && (accept?.(draft) ?? true) ? draft : undefined
  } catch (error) {
    process.emitWarning(`The fast path failed, so the planner answers: ${messageOf(error)}`, 'HardwonWarning')
    return undefined
  }
}

function unlessAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason)
    signal?.addEventListener('abort', abort)
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort))
  })
}
