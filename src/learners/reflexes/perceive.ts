import { InputError } from '../../events/errors.js'
import { acceptName } from '../../events/intake.js'
import type { Core } from '../../ledger/context.js'
import { BOOTSTRAP_SOURCE } from '../../ledger/trust.js'
import { type Draft, draftsOf } from './drafts.js'
import { type Answer, respond } from './respond.js'

/** Something that a user has just said. */
export interface LiveTurn {
  text: string
  session: string
  /** By default, the memory's source. */
  source?: string
}

export type ReflexDraft = Draft & Answer & { by: 'reflex'; text: string; session: string }

export function checkTurn(turn: LiveTurn): void {
  if (typeof turn?.text !== 'string') throw new InputError('A turn must be an object with text and session.')
  acceptName(turn.session, 'session')
  if (turn.source != null) acceptName(turn.source, 'source')
}

/** The fast path's draft for a turn, unpublished. A turn teaches nothing, so anyone's is answered. */
export async function draftFor(core: Core, { text, session, source }: LiveTurn): Promise<ReflexDraft | undefined> {
  if ((source ?? core.source) === BOOTSTRAP_SOURCE) return undefined
  const answer = await respond(core, text)
  return answer && { ...answer, by: 'reflex', text, session }
}

export async function perceive(core: Core, turn: LiveTurn): Promise<ReflexDraft | undefined> {
  checkTurn(turn)
  const draft = await draftFor(core, turn)
  if (draft) draftsOf(core).publish(draft)
  return draft
}
