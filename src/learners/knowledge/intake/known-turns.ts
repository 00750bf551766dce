// Tells a second report of a turn from a second turn with the same words. Turns have no ids, and may be reported live,
// by a hook or a program, and again by a log, which gives them another time.

import { digest } from '../../../events/digest.js'
import type { LedgerEvent } from '../../../events/events.js'
import { boundInput } from '../../../events/limits.js'
import { redactValue } from '../../../events/redaction/redact.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { conversationKey, type IncomingTurn, type NewTurn } from './turns.js'

/** A hook's report may wait in the spool while the log's is stored. */
export const SAME_TURN_WITHIN_MS = 10_000

/** The same for every turn of a session that has these words. */
export function turnKey({ source, session, role, text, refused }: NewTurn): string {
  return digest('turn', source, session, role, text.trim(), refused)
}

/**
 * Whether the turn is stored already. `fromEnd` is given for the last exchange of a report: the turn's place, where the
 * very last is 1. A program may send a whole conversation again and again, so only there can undated words be new.
 */
export async function isKnownTurn(
  data: ScopeStore,
  turn: NewTurn,
  incoming: IncomingTurn,
  fromEnd?: number,
): Promise<boolean> {
  const isDated = incoming.turn.at != null
  if (isDated && (await wasSaidAtSameTime(data, turn))) return true
  const key = turnKey(turn)
  const [unpaired, paired] = await data.events.withKeys(key, pairedKey(key))
  const copies = [...unpaired, ...paired, ...(await findFormat1Copies(data, turn, incoming))]
  if (copies.length === 0) return false
  if (isDated && copies.some(({ at }) => at === turn.at)) return true
  // A hook that saw these words once saw them each time.
  if (incoming.place) return !isDated || !copies.every(isFromLog)
  if (!isDated && fromEnd === undefined) return true

  const latest = await data.knowledge.turns.before(conversationKey(turn), Number.MAX_SAFE_INTEGER, fromEnd ?? 1)
  // A pruned turn has left its conversation, but still counts while nothing has followed it.
  const isLatest = (copy: LedgerEvent): boolean => copy.seq >= (latest[0]?.seq ?? 0)
  if (!isDated) return copies.some(isLatest)
  const isNear = ({ at }: LedgerEvent): boolean => Math.abs(Date.parse(at) - Date.parse(turn.at)) < SAME_TURN_WITHIN_MS
  const logged = unpaired.findLast((copy) => isFromLog(copy) && (isLatest(copy) || isNear(copy)))
  // A log's turn stands for one live report, and the next is another turn.
  if (logged) await data.events.setKey(logged.seq, pairedKey(key))
  return logged !== undefined
}

function pairedKey(key: string): string {
  return digest(key, 'paired')
}

function isFromLog(event: LedgerEvent): boolean {
  return event.type === 'turn' && event.file !== undefined
}

/** A resumed session's log repeats earlier turns with a new session id. */
async function wasSaidAtSameTime(data: ScopeStore, turn: NewTurn): Promise<boolean> {
  const key = turnKey(turn)
  // An older store has the refused call with its file contents.
  const others = await data.knowledge.turns.saidAt(turn.at)
  return others.some((other) => turnKey({ ...other, session: turn.session, refused: turn.refused }) === key)
}

/** Format 1 made the key from the refused call with its file contents. */
async function findFormat1Copies(data: ScopeStore, turn: NewTurn, { refused }: IncomingTurn): Promise<LedgerEvent[]> {
  if (!turn.refused) return []
  const input = redactValue(boundInput(refused?.input))
  return data.events.withKey(turnKey({ ...turn, refused: { ...turn.refused, input } }))
}
