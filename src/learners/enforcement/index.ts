// The enforcement learner holds calls, and the ends of turns, against written rules: active items that have bindings,
// a checkout's rules file (file/), and what the user has said in the session (corrections/). fold.ts keeps what each
// session has done. To follow a call, read enforcer.ts, then decide.ts and message.ts. The language itself is in
// events/bindings.ts, and its matching in calls/bindings/.

import type { Call } from '../../events/call.js'
import { InputError } from '../../events/errors.js'
import { acceptEventTime, acceptName, optionalFlag, optionalName } from '../../events/intake.js'
import type { MemoryContext } from '../../ledger/context.js'
import type { Enforcer, SessionRef, WrittenAdvice } from './enforcer.js'
import { listWrittenRules, type WrittenRuleView } from './listing.js'
import { type CallerOptions, callerViewAt } from './questions.js'

/** A session, or one agent of it, at some moment. */
export type SessionMoment = Pick<Call, 'session' | 'agent' | 'cwd' | 'scope' | 'at'>

export interface EnforcementMethods {
  /** Asks before a turn ends. A `hold` means that it should go on, and is given at most once a turn. */
  finish(
    turn: SessionMoment & Pick<Call, 'shadow'>,
    options?: CallerOptions,
  ): Promise<WrittenAdvice | { action: 'pass' }>
  /** Tells that a session's context was summarised. Its holds and reminders are then given again. */
  compacted(session: SessionMoment): Promise<void>
  /** The written rules that are in force here, each with its record. */
  writtenRules(options?: CallerOptions): Promise<WrittenRuleView[]>
}

export function enforcementMethods(context: MemoryContext, enforcer: Enforcer): EnforcementMethods {
  const accept = (given: SessionMoment): SessionRef => {
    const { session, agent, cwd, at } = acceptSessionMoment(given)
    const { scope, checkout } = context.locate({ scope: given.scope, cwd })
    return { scope, source: context.source, session, agent, at, hasFolder: (checkout ?? cwd) !== undefined }
  }
  return {
    async finish(turn, options) {
      const [who, caller] = [accept(turn), options?.caller ?? callerViewAt(context, turn)]
      return (await enforcer.finish(who, caller, optionalFlag(turn.shadow, 'shadow'))) ?? { action: 'pass' }
    },
    compacted: async (session) => enforcer.compacted(accept(session)),
    writtenRules: async (options) => listWrittenRules(context, enforcer, options?.caller ?? callerViewAt(context, {})),
  }
}

export function acceptSessionMoment(given: SessionMoment): SessionMoment & { at: string } {
  if (typeof given !== 'object' || given === null) throw new InputError('A turn must be an object with a session.')
  return {
    session: acceptName(given.session, 'session'),
    agent: optionalName(given.agent, 'agent'),
    cwd: optionalName(given.cwd, 'cwd'),
    at: acceptEventTime(given.at),
  }
}
