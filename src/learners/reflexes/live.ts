// Answers live turns with drafts, alone (`perceive`) or against a planner (`race`).

import { emitWarning, InputError, messageOf } from '../../events/errors.js'
import { acceptName } from '../../events/intake.js'
import { BOOTSTRAP_SOURCE } from '../../ledger/trust/vector.js'
import type { Draft, Drafts } from './drafts.js'
import type { Answer } from './respond.js'

/** Something that a user has just said. */
export interface LiveTurn {
  text: string
  session: string
  /** By default, the memory's source. */
  source?: string
}

export type ReflexDraft = Draft & Answer & { by: 'reflex'; text: string; session: string }

/** The slow path. Hand `signal` to the model call: it is aborted when a reflex wins. */
export type Planner = (signal: AbortSignal) => Promise<Partial<Draft>> | Partial<Draft>

export interface RaceOptions {
  /** Whether a reflex's draft is enough to call off the planner. By default any is. */
  accept?(draft: ReflexDraft): boolean
  /** Ends the race from outside, and aborts the planner. */
  signal?: AbortSignal
}

/** What answering a live turn needs of a memory, local or remote. */
export interface FastPath {
  /** For turns that name none. */
  source: string | undefined
  respond(text: string): Promise<Answer | undefined>
  drafts: Drafts
}

export async function perceive(path: FastPath, turn: LiveTurn): Promise<ReflexDraft | undefined> {
  checkLiveTurn(turn)
  const draft = await draftFor(path, turn)
  if (draft) path.drafts.publish(draft)
  return draft
}

/** A reflex's draft for a turn, not yet published. A turn teaches nothing, so an untrusted source is answered too. */
async function draftFor(path: FastPath, { text, session, source }: LiveTurn): Promise<ReflexDraft | undefined> {
  if ((source ?? path.source) === BOOTSTRAP_SOURCE) return undefined
  const answer = await path.respond(text)
  return answer && { ...answer, by: 'reflex', text, session }
}

/** Starts both paths, and publishes only the first draft. It fails only if the planner fails and no reflex answers. */
export async function race(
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

  const fast = draftFor(path, turn)
    .then((draft) => (draft && (options.accept?.(draft) ?? true) ? draft : undefined))
    .catch((error: unknown) => emitWarning(`The fast path failed, so the planner answers: ${messageOf(error)}`))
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

function unlessAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason)
    signal?.addEventListener('abort', abort)
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort))
  })
}

function checkLiveTurn(turn: LiveTurn): void {
  if (typeof turn?.text !== 'string') throw new InputError('A turn must be an object with text and session.')
  acceptName(turn.session, 'session')
  if (turn.source != null) acceptName(turn.source, 'source')
}
