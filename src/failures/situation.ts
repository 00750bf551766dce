import { checkoutOf, withCheckout, withStartFolder } from '../calls/checkouts.js'
import { parseCall } from '../calls/parse.js'
import type { ParsedCall, Step } from '../calls/part.js'
import { isAbsolute, tidyPath } from '../calls/paths.js'
import type { AcceptedCall } from '../ledger/intake.js'
import type { Bench } from './evidence.js'
import type { Features } from './features.js'
import { markFolders } from './known-paths.js'
import { CHECKOUTS, type Session, sessionOf } from './session.js'

/** A call, taken apart in the light of its session and its scope's checkouts. */
export interface Situation {
  at: string
  session: string
  checkout?: string
  parsed: ParsedCall
  machine?: string
  /** The same for a repeat of the call by the same agent. */
  holdKey: string
  state: Session
  cwd?: string
  /** The scope's checkouts, with this call's. */
  checkouts: string[]
}

/** Reads the situation and changes nothing. */
export async function situationOf({ data, features }: Bench, made: Omit<AcceptedCall, 'scope'>): Promise<Situation> {
  const { call, at } = made
  const state = await sessionOf(data, made)
  const cwd = call.cwd && isAbsolute(call.cwd) ? tidyPath(call.cwd) : state.cwd
  let checkouts = (await data.documents.get(CHECKOUTS)).tops
  if (call.checkout) checkouts = withCheckout(checkouts, tidyPath(call.checkout))
  else if (cwd && !state.cwd) checkouts = withStartFolder(checkouts, cwd)
  const parsed = parseCall(call, { cwd, checkouts: features.has('checkouts') ? checkouts : [] })
  if (features.has('known-folders')) await markFolders(data, parsed.steps)
  return {
    at,
    session: call.session,
    checkout: cwd && checkoutOf(cwd, checkouts),
    machine: call.machine,
    parsed: { ...parsed, steps: parsed.steps.map((step) => ablate(step, features)) },
    holdKey: `${call.agent ?? ''} ${parsed.exact.key}`,
    state,
    cwd,
    checkouts,
  }
}

function ablate(step: Step, features: Features): Step {
  if (!features.has('folders')) step.parts = step.parts.filter(({ implied }) => !implied)
  if (!features.has('roles')) step.role = 'decisive'
  if (!features.has('changes')) step.changes = []
  return step
}
