// Keeps a session's corrections: the rules that the user states in it, from their candidate until they are taken back.

import { expandBinding } from '../../../calls/bindings/expand.js'
import { meaningOf } from '../../../calls/bindings/keys.js'
import type { Correction } from '../../../events/bindings.js'
import { digest } from '../../../events/digest.js'
import type { LedgerEvent } from '../../../events/events.js'
import type { CandidateEvent, TurnEvent } from '../../../events/knowledge-events.js'
import { isAdmitted } from '../../../ledger/context.js'
import type { Fold } from '../../../ledger/ledger.js'
import type { StoredTurn } from '../../../store/tables/knowledge-turns.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { type Activity, editActivity } from '../activity.js'
import { bansWanted } from '../precedence.js'
import { isAddressedToAgent } from './addressed.js'
import { afterLaterMessage, makesException } from './lifting.js'
import { requestsToWait } from './not-yet.js'

/** They are part of the session's activity, which is read and written at every call. */
const MAX_CORRECTIONS = 20
/** A correction that is found late is followed through this many turns. If the session has more, it does not hold. */
const MAX_LATER_TURNS = 400
const STANDING_CONDITION = /\b(?:unless|without|never|only|always)\b/i

/** Nothing new holds during a freeze or for an untrusted source, but any message may take a correction back. */
export const foldCorrections: Fold = async (data, event) => {
  if (event.type === 'candidate' && isAdmitted(event)) await foldCandidate(data, event)
  else if (event.type === 'turn' && event.role === 'user') await foldMessage(data, event)
}

async function foldMessage(data: ScopeStore, turn: StoredTurn): Promise<void> {
  const activity = await editActivity(data, turn.source, turn.session)
  Object.assign(activity, correctionsAfter(activity, turn))
  for (const correction of isAdmitted(turn) ? requestsToWait(turn) : []) await addCorrection(data, correction, turn)
}

/** The activity with the corrections that a message leaves. An older message that was read late changes none. */
export function correctionsAfter(activity: Activity, { role, text, at }: TurnEvent & { at: string }): Activity {
  const { corrections = [] } = activity
  if (role !== 'user' || corrections.length === 0) return activity
  const earlier = corrections.filter((each) => each.at <= at)
  const later = corrections.filter((each) => each.at > at)
  return { ...activity, corrections: [...afterLaterMessage(earlier, text), ...later] }
}

async function foldCandidate(data: ScopeStore, event: LedgerEvent<CandidateEvent>): Promise<void> {
  const { kind, extractor, evidence, bindings = [] } = event.item
  // The user has only just said it, so a reminder would add nothing.
  const checks = bindings.filter((binding) => !expandBinding(binding).remind)
  // A model may misread, and a procedure is for one kind of task.
  if (checks.length === 0 || !extractor.startsWith('rules/') || kind === 'procedure') return
  const seq = evidence.at(-1)?.event
  const turn = seq === undefined ? undefined : await data.events.get(seq)
  if (turn?.type !== 'turn' || turn.role !== 'user' || !isAdmitted(turn)) return
  const quotes = evidence.filter((each) => each.event === seq)
  const [start = 0, end = 0] = [quotes[0]?.start, quotes.at(-1)?.end]
  if (!isAddressedToAgent(turn.text, start, end)) return

  const allowsRequests =
    checks.some((binding) => expandBinding(binding).asked) && STANDING_CONDITION.test(turn.text.slice(start, end))
  const correction: Correction = { event: event.seq, turn: turn.seq, at: turn.at, bindings: checks, allowsRequests }
  correction.isSuspended = makesException(correction, `${turn.text.slice(0, start)}\n${turn.text.slice(end)}`)
  await addCorrection(data, correction, turn)
}

async function addCorrection(data: ScopeStore, correction: Correction, turn: StoredTurn): Promise<void> {
  const standing = await afterStoredMessages(data, correction, turn)
  const activity = await editActivity(data, turn.source, turn.session)
  const all = [...(activity.corrections ?? []), correction].sort(byTime)
  activity.corrections = all
    .filter((each, at) => !all.slice(at + 1).some((newer) => replaces(newer, each)))
    .flatMap((each) => (each === correction ? standing : each))
    .slice(-MAX_CORRECTIONS)
}

/** A log's turns are all stored before any is read for candidates, so the user may have taken this one back already. */
async function afterStoredMessages(data: ScopeStore, correction: Correction, said: StoredTurn): Promise<Correction[]> {
  const conversation = digest(said.source, said.session)
  const turns = await data.knowledge.turns.before(conversation, Number.MAX_SAFE_INTEGER, MAX_LATER_TURNS)
  if (!turns.some(({ seq }) => seq === said.seq)) return []
  return turns
    .filter(({ role, at, seq }) => role === 'user' && byTime({ at, turn: seq }, correction) > 0)
    .reduce((left, { text }) => afterLaterMessage(left, text), [correction])
}

/** Whether the newer one says the same again, or cannot be obeyed together with the older. */
function replaces(newer: Correction, older: Correction): boolean {
  // A request to wait ends sooner than a rule, so it does not take a rule's place.
  if (meaningOf(newer.bindings) === meaningOf(older.bindings)) return !newer.words || older.words !== undefined
  const [one, other] = [newer.bindings.map(expandBinding), older.bindings.map(expandBinding)]
  return one.some((a) => other.some((b) => bansWanted(a, b) || bansWanted(b, a)))
}

function byTime(a: Pick<Correction, 'at' | 'turn'>, b: Pick<Correction, 'at' | 'turn'>): number {
  return Date.parse(a.at) - Date.parse(b.at) || a.turn - b.turn
}
