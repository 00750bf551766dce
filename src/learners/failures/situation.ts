import { checkoutOf, withCheckout, withStartFolder } from '../../calls/checkouts.js'
import { parseCall } from '../../calls/parse.js'
import type { ParsedCall, Step } from '../../calls/part.js'
import { isAbsolute, tidyPath } from '../../calls/paths.js'
import type { AcceptedCall } from '../../events/intake.js'
import type { Features } from './features.js'
import type { Bench } from './learn.js'
import { withFoldersMarked } from './state/known-paths.js'
import { CHECKOUTS, SESSIONS, sessionId } from './state/session.js'

/** A call, taken apart in the light of its session and its scope's checkouts. */
export interface Situation {
  at: string
  source: string
  session: string
  checkout?: string
  parsed: ParsedCall
  machine?: string
  /** The same for a repeat of the call by the same agent. */
  holdKey: string
  cwd?: string
  /** The scope's checkouts, with this call's. */
  checkouts: readonly string[]
}

const STEP_FEATURES = ['folders', 'roles', 'changes'] as const

/** Reads the situation and changes nothing. */
export async function situationOf({ data, features }: Bench, made: Omit<AcceptedCall, 'scope'>): Promise<Situation> {
  const { call, at } = made
  const state = await data.documents.get(SESSIONS, sessionId(made))
  const { tops } = await data.documents.get(CHECKOUTS)
  const cwd = call.cwd && isAbsolute(call.cwd) ? tidyPath(call.cwd) : state.cwd
  let checkouts = tops
  if (call.checkout) checkouts = withCheckout(checkouts, tidyPath(call.checkout))
  else if (cwd && !state.cwd) checkouts = withStartFolder(checkouts, cwd)
  let parsed = parseCall(call, { cwd, checkouts: features.has('checkouts') ? checkouts : [] })
  if (parsed.family === 'file' && features.has('known-folders')) parsed = await withFoldersMarked(data, parsed)
  if (!STEP_FEATURES.every((feature) => features.has(feature)))
    parsed = { ...parsed, steps: parsed.steps.map((step) => ablate(step, features)) }
  return {
    at,
    source: made.source,
    session: call.session,
    checkout: cwd && checkoutOf(cwd, checkouts),
    machine: call.machine,
    parsed,
    holdKey: `${call.agent ?? ''} ${parsed.exact.key}`,
    cwd,
    checkouts,
  }
}

function ablate(step: Step, features: Features): Step {
  return {
    ...step,
    parts: features.has('folders') ? step.parts : step.parts.filter(({ implied }) => !implied),
    role: features.has('roles') ? step.role : 'decisive',
    changes: features.has('changes') ? step.changes : [],
  }
}
