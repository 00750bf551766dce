import { acceptRequest } from '../../../calls/accept.js'
import { digest } from '../../../events/digest.js'
import { InputError } from '../../../events/errors.js'
import type { EventHeader, NewEvent } from '../../../events/events.js'
import { acceptEventTime, acceptName, nameProblem, timeProblem } from '../../../events/intake.js'
import type { TurnEvent } from '../../../events/knowledge-events.js'
import { clip } from '../../../events/limits.js'
import type { TurnEntry } from '../../../events/log-entry.js'
import { stripOwnMessages } from '../../../events/own-words.js'
import { redact } from '../../../events/redaction/redact.js'
import { MAX_TURN_CHARS } from '../limits.js'

/** A turn from a caller, a hook or a log. */
export type IncomingTurn = Pick<TurnEntry, 'turn' | 'refused'> & Partial<Pick<TurnEntry, 'place'>>

export type NewTurn = NewEvent<TurnEvent>

/** An assistant's turn is kept only to show what the user answered, which is at its start or its end. */
const MAX_REPLY_CHARS = 2000

/** Validates a turn without redacting it, since most of an assistant's turns are never stored. */
export function checkTurn(incoming: IncomingTurn): void {
  const problem = turnProblem(incoming)
  if (problem) throw new InputError(problem)
}

export function turnProblem({ turn, refused }: IncomingTurn): string | undefined {
  if (turn?.role !== 'user' && turn?.role !== 'assistant') return 'The role of a turn must be "user" or "assistant".'
  if (typeof turn.text !== 'string') return 'The text of a turn must be a string.'
  if (refused && typeof refused.tool !== 'string') return 'A refused call must name its tool.'
  return nameProblem(turn.session, 'session') ?? timeProblem(turn.at)
}

/** Bounds and redacts a turn that has passed `checkTurn`. */
export function acceptTurn({ turn, refused, place }: IncomingTurn, source: string): NewTurn {
  const text = stripOwnMessages(turn.text)
  return {
    type: 'turn',
    at: acceptEventTime(turn.at),
    source,
    role: turn.role,
    session: acceptName(turn.session, 'session'),
    text: turn.role === 'user' ? redactedStart(text) : clip(text, MAX_REPLY_CHARS),
    refused: refused && {
      tool: redact(refused.tool),
      input: acceptRequest({ tool: refused.tool, input: refused.input }).input,
    },
    file: place && redact(place.file),
    line: place?.line,
  }
}

/** Cuts at the end of a line, because a truncated line could say the opposite, or hold half a secret. */
function redactedStart(text: string): string {
  if (text.length <= MAX_TURN_CHARS) return redact(text)
  const safe = redact(text.slice(0, 2 * MAX_TURN_CHARS))
  return safe.slice(0, Math.max(0, safe.lastIndexOf('\n', MAX_TURN_CHARS)))
}

/** The key includes the source, so that one source's turns are never the context for another's. */
export function conversationKey({ source, session }: Pick<NewTurn, 'source' | 'session'>): string {
  return digest(source, session)
}

/** Whether an event arrived during a freeze. An untrusted source's is barred as `untrusted`, and has `whileFrozen`. */
export function isFrozen({ barred, whileFrozen }: EventHeader): boolean {
  return barred === 'frozen' || whileFrozen === true
}
