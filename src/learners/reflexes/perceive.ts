import { InputError } from '../../events/errors.js'
import { acceptName } from '../../events/intake.js'
import type { MemoryContext } from '../../ledger/context.js'
import { BOOTSTRAP_SOURCE } from '../../ledger/trust/vector.js'
import { type Draft, draftTopic } from './drafts.js'
import { type Answer, respond } from './respond.js'

/** Something that a user has just said. */
export interface LiveTurn {
  text: string
  session: string
  /** By default, the memory's source. */
  source?: string
}

export type ReflexDraft = Draft & Answer & { by: 'reflex'; text: string; session: string }

export function checkLiveTurn(turn: LiveTurn): void {
  if (typeof turn?.text !== 'string') throw new InputError('A turn must be an object with text and session.')
  acceptName(turn.session, 'session')
  if (turn.source != null) acceptName(turn.source, 'source')
}

/** A reflex's draft for a turn, not yet published. A turn teaches nothing, so an untrusted source is answered too. */
export async function draftFor(
  context: MemoryContext,
  { text, session, source }: LiveTurn,
): Promise<ReflexDraft | undefined> {
  if ((source ?? context.source) === BOOTSTRAP_SOURCE) return undefined
  const answer = await respond(context, text)
  return answer && { ...answer, by: 'reflex', text, session }
}

export async function perceive(context: MemoryContext, turn: LiveTurn): Promise<ReflexDraft | undefined> {
  checkLiveTurn(turn)
  const draft = await draftFor(context, turn)
  if (draft) draftTopic(context).publish(draft)
  return draft
}
