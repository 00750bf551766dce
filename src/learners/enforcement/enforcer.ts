// Applies written rules at their three moments: before a call, after it, and at the end of a turn. Each loads the rules
// and the session, lets `decide.ts` find the breaches, and then writes.

import type { Action } from '../../calls/actions/action.js'
import { actionKeys, bindingKeys, FINISH_KEY } from '../../calls/bindings/keys.js'
import type { WrittenRule } from '../../events/bindings.js'
import { digest } from '../../events/digest.js'
import type { EnforcementEvent } from '../../events/enforcement-events.js'
import { type AcceptedCall, acceptName } from '../../events/intake.js'
import { FINISH_OPENING } from '../../events/own-words.js'
import type { DeferredWrite } from '../../ledger/backlog.js'
import { loadPathContext } from '../../ledger/checkouts.js'
import type { MemoryContext, WrittenHold } from '../../ledger/context.js'
import type { FoldResult } from '../../ledger/ledger.js'
import { type Place, placeOf, scopesAbove } from '../../ledger/nested-scopes.js'
import type { ScopeStore } from '../../store/transaction.js'
import { type Activity, afterMessage, afterReport, currentTurn, loadActivity } from './activity.js'
import type { Exchange } from './asked.js'
import { RULES_FILE_KEYS, RULES_FILE_RULE } from './built-in.js'
import { correctionsAfter } from './corrections/fold.js'
import { type CorrectionView, type LoadCorrectionRule, listCorrections, loadRulesOf } from './corrections/list.js'
import {
  actionsOfTurn,
  type Breach,
  breachesAtFinish,
  breachesOfCall,
  type CallSituation,
  situationOf,
} from './decide.js'
import { demandsOf } from './demands.js'
import type { FileRules } from './file/index.js'
import { type Findings, sortBreaches } from './findings.js'
import { isRecordedActions } from './fold.js'
import { finishMessage, fixFor, goneMessage, holdMessage, reminderMessage } from './message.js'
import { withoutOverruled } from './precedence.js'
import { type CallerView, decideAsking } from './questions.js'

/** The rules among one scope's active items that have one of the keys. Without keys, all of them. */
export type LoadItemRules = (data: ScopeStore, keys?: readonly string[]) => Promise<WrittenRule[]>

/** A session, where it is and when. */
export interface SessionRef extends Place {
  session: string
  agent?: string
  at: string
}

/** What to tell the agent. */
export interface WrittenAdvice {
  action: 'hold' | 'note'
  id: string
  message: string
  fix?: WrittenHold['fix']
}

/** Words to show, and the rules that they are from. */
interface Note {
  advice: WrittenAdvice
  rules: string[]
}

export class Enforcer {
  constructor(
    private readonly context: MemoryContext,
    private readonly loadItemRules: LoadItemRules,
    private readonly loadCorrectionRule: LoadCorrectionRule,
  ) {}

  /** Only reads. Whoever asks writes the hold, tells a repeat from a first attempt, and may `show` the note. */
  async beforeCall(accepted: AcceptedCall, caller: CallerView): Promise<{ hold?: WrittenHold; note?: Note }> {
    let judged = await this.judgeAttempt(accepted, [], caller)
    // While the store is locked, the step that is owed or the user's request may be waiting in the spool.
    const spooled = judged.holds.length > 0 ? this.context.backlog.pendingInSession(accepted) : []
    if (spooled.length > 0) judged = await this.judgeAttempt(accepted, spooled, caller)
    const { holds, activity } = judged
    const [first] = holds
    const note = noteFor(judged)
    if (!first) return { note }
    const rules = idsOf(holds)
    // Once the agent has run a step, or has asked the user, its next attempt is not taken for a repeat.
    const progress = holds.flatMap(({ owed, binding }) =>
      binding.asked ? [activity.prompt?.order] : owed.map(({ lastRun }) => lastRun),
    )
    const state = digest(rules, ...progress)
    const strict = holds.some(({ rule }) => rule.strict)
    const written = { rules, state, demands: demandsOf(holds) }
    return { hold: { id: first.rule.id, message: holdMessage(holds), fix: fixFor(holds), strict, written }, note }
  }

  /** Gives a note before its call, and so not again after it. */
  async show(accepted: AcceptedCall, { advice, rules }: Note): Promise<WrittenAdvice | undefined> {
    return (await this.append(sessionOf(accepted), eventFor('reminder', rules))) ? advice : undefined
  }

  /** Counts the rules that a call broke and, if `mayRemind`, gives the reminders that it brought up. */
  async afterCall(
    accepted: AcceptedCall,
    results: readonly FoldResult[],
    caller: CallerView,
    mayRemind: boolean,
  ): Promise<WrittenAdvice | undefined> {
    const recorded = results.find(isRecordedActions)
    if (!recorded) return undefined
    const { before: activity, actions, outcome } = recorded
    const who = sessionOf(accepted)
    const keys = keysOf(actions)
    const stored = await this.context.store.readScope(who.scope, (data) => this.loadStoredRules(data, who, keys))
    const rules = await this.withCorrections(who, activity, await rulesForCall(stored, keys, caller), keys, caller)
    const situation = { actions, activity, knowsCheckout: outcome.paths.checkouts.length > 0 }
    const findings = await this.judgeCall(who, rules, situation, caller)
    const note = mayRemind && outcome.isOk ? noteFor(findings) : undefined
    const isWritten = await this.append(who, [
      ...eventFor('breach', idsOf(findings.holds)),
      ...eventFor('reminder', note?.rules ?? []),
    ])
    return isWritten ? note?.advice : undefined
  }

  async finish(who: SessionRef, caller: CallerView, shadow?: true): Promise<WrittenAdvice | undefined> {
    const { scope, source, session, agent } = who
    const { activity, stored } = await this.context.store.readScope(scope, async (data) => ({
      activity: await loadActivity(data, source, session),
      stored: await this.loadStoredRules(data, who, [FINISH_KEY]),
    }))
    if (actionsOfTurn(activity, agent).length === 0) return undefined
    const accepted = withFileRules(stored, await caller.fileRules([FINISH_KEY]))
    const rules = await this.withCorrections(who, activity, accepted, [FINISH_KEY], caller)
    if (rules.length === 0) return undefined
    const breaches = breachesAtFinish(rules, activity, agent)
    const { holds, reminders } = await decideAsking(caller, (ask) =>
      sortBreaches(withoutOverruled(breaches, rules, ask), activity, ask),
    )
    const ended = { type: 'finish' as const, rules: [] }
    if (currentTurn(activity, agent).held) {
      await this.append(who, [...eventFor('breach', idsOf(holds)), ended])
      return undefined
    }
    const [first] = [...holds, ...reminders]
    const events = [
      { ...ended, rules: idsOf(holds), ...(holds.length > 0 && { demands: demandsOf(holds), shadow }) },
      ...eventFor('reminder', shadow ? [] : idsOf(reminders)),
    ]
    // A hold that leaves no trace could be given again and again.
    if (!(await this.append(who, events)) || !first || shadow) return undefined
    const { id } = first.rule
    if (holds.length === 0) return { action: 'note', id, message: reminderMessage(reminders, FINISH_OPENING) }
    const fix = fixFor(holds)
    return { action: 'hold', id, message: finishMessage([...holds, ...reminders]), ...(fix && { fix }) }
  }

  async compacted(who: SessionRef): Promise<void> {
    await this.append(who, [{ type: 'compaction' }])
  }

  /** The corrections that hold in some of the caller's sessions. */
  async corrections(sessions: readonly string[]): Promise<CorrectionView[]> {
    const { store, source, locate } = this.context
    return store.readScope(locate().scope, async (data) => {
      const found: CorrectionView[] = []
      for (const session of sessions.map((each) => acceptName(each, 'session')))
        found.push(...(await listCorrections(data, { source, session }, this.loadCorrectionRule)))
      return found
    })
  }

  /** The rules among the items of a scope and of those above it. The nearest copy of an item counts. */
  async loadStoredRules(data: ScopeStore, place: Place, keys?: readonly string[]): Promise<WrittenRule[]> {
    const rules = await this.loadItemRules(data, keys)
    for (const above of await data.tx.existing(await scopesAbove(this.context, data.tx, place))) {
      const inherited = (await this.loadItemRules(above, keys)).filter(
        ({ id }) => !rules.some((rule) => rule.id === id),
      )
      rules.push(...inherited.map((rule) => ({ ...rule, everywhere: true })))
    }
    return rules
  }

  private async judgeAttempt(
    accepted: AcceptedCall,
    spooled: readonly DeferredWrite[],
    caller: CallerView,
  ): Promise<Findings & { activity: Activity }> {
    const { call, scope, source } = accepted
    const who = sessionOf(accepted)
    const { situation, keys, stored } = await this.context.store.readScope(scope, async (data) => {
      const activity = await withSpooled(data, await loadActivity(data, source, call.session), spooled)
      const situation = situationOf(activity, call, await loadPathContext(data, call, activity.cwd))
      const keys = keysOf(situation.actions)
      return { situation, keys, stored: await this.loadStoredRules(data, who, keys) }
    })
    const { activity } = situation
    const rules = await this.withCorrections(who, activity, await rulesForCall(stored, keys, caller), keys, caller)
    return { ...(await this.judgeCall(who, rules, situation, caller, spooled)), activity }
  }

  /**
   * Adds the session's corrections that bear on a moment or on its rules, and the accepted rules that could be at odds
   * with those. It reads nothing if there are none.
   */
  private async withCorrections(
    who: SessionRef,
    { corrections = [] }: Activity,
    rules: WrittenRule[],
    keys: readonly string[],
    caller: CallerView,
  ): Promise<WrittenRule[]> {
    if (corrections.length === 0) return rules
    const near = new Set([...keys, ...keysOfBindings(rules)])
    const relevant = corrections.filter((each) => keysOfBindings([each]).some((key) => near.has(key)))
    if (relevant.length === 0) return rules
    const theirKeys = keysOfBindings(relevant)
    const { said, stored } = await this.context.store.readScope(who.scope, async (data) => ({
      said: await loadRulesOf(data, relevant, this.loadCorrectionRule),
      stored: await this.loadStoredRules(data, who, theirKeys),
    }))
    const others = withFileRules(stored, await caller.fileRules(theirKeys))
    return [...rules, ...others.filter(({ id }) => !rules.some((rule) => rule.id === id)), ...said]
  }

  private async judgeCall(
    who: SessionRef,
    loaded: WrittenRule[],
    situation: CallSituation,
    caller: CallerView,
    spooled: readonly DeferredWrite[] = [],
  ): Promise<Findings> {
    const { activity } = situation
    let rules = loaded
    // Text is asked about first. It seldom matches, and then no instruction file need be read.
    const breaches = await decideAsking(caller, (ask) => {
      const found = breachesOfCall(rules, situation, ask)
      // Answers can only rule a breach out, so the other rules need no second look.
      rules = [...new Set(found.map(({ rule }) => rule))]
      return found
    })
    const exchange = breaches.some(({ rule, binding }) => binding.asked || rule.correction)
      ? await this.loadExchange(who, activity, spooled)
      : undefined
    return decideAsking(caller, (ask) => sortBreaches(withoutOverruled(breaches, loaded, ask), activity, ask, exchange))
  }

  private async loadExchange(
    { scope }: SessionRef,
    { prompt }: Activity,
    spooled: readonly DeferredWrite[],
  ): Promise<Exchange | undefined> {
    if (!prompt) return undefined
    return this.context.store.readScope(scope, async (data) => {
      const textOf = async (seq: number | undefined): Promise<string | undefined> => {
        if (seq === undefined) return undefined
        const event = seq < 0 ? spooled.at(seq) : await data.events.get(seq)
        return event?.type === 'turn' ? event.text : undefined
      }
      return { prompt: (await textOf(prompt.seq)) ?? '', reply: await textOf(prompt.reply) }
    })
  }

  /** Returns false if the store cannot take the events now. They are not worth spooling. */
  private async append({ scope, source, at, session, agent }: SessionRef, events: SessionEvent[]): Promise<boolean> {
    if (events.length === 0) return true
    const { backlog, ledger } = this.context
    const written = await backlog.tryWrite(scope, async (tx) => {
      for (const event of events) await ledger.append(await tx.scope(scope), { ...event, session, agent, source, at })
      return true
    })
    return written ?? false
  }
}

type SessionEvent<Event = EnforcementEvent> = Event extends unknown ? Omit<Event, 'session' | 'agent'> : never

/** A rule in the file takes the place of the item that it was made from. */
export function withFileRules(stored: readonly WrittenRule[], { rules, ids }: FileRules): WrittenRule[] {
  return [...rules, ...stored.filter(({ id }) => !ids.includes(id))]
}

/** The rules that could be about a call with these keys. */
async function rulesForCall(stored: WrittenRule[], keys: string[], caller: CallerView): Promise<WrittenRule[]> {
  const builtIn = keys.some((key) => RULES_FILE_KEYS.includes(key)) ? [RULES_FILE_RULE] : []
  return [...builtIn, ...withFileRules(stored, await caller.fileRules(keys))]
}

/** The activity as it will be once the spool is delivered. A spooled message's `seq` is its index from the end. */
async function withSpooled(data: ScopeStore, stored: Activity, spooled: readonly DeferredWrite[]): Promise<Activity> {
  let activity = stored
  for (const [at, write] of spooled.entries()) {
    if (write.type === 'turn') activity = correctionsAfter(afterMessage(activity, write, at - spooled.length), write)
    else if (write.type === 'call')
      activity = afterReport(activity, write, await loadPathContext(data, write.call, activity.cwd))
  }
  return activity
}

export function keysOf(actions: readonly Action[]): string[] {
  return [...new Set(actions.flatMap(actionKeys))]
}

function keysOfBindings(rules: readonly Pick<WrittenRule, 'bindings'>[]): string[] {
  return [...new Set(rules.flatMap(({ bindings }) => bindings.flatMap(bindingKeys)))]
}

function noteFor({ reminders, gone }: Findings): Note | undefined {
  const [first] = reminders
  if (first)
    return {
      advice: { action: 'note', id: first.rule.id, message: reminderMessage(reminders) },
      rules: idsOf(reminders),
    }
  const [rule] = gone
  return rule && { advice: { action: 'note', id: rule.id, message: goneMessage(rule) }, rules: [rule.id] }
}

function eventFor(type: 'breach' | 'reminder', rules: string[]): SessionEvent[] {
  return rules.length > 0 ? [{ type, rules }] : []
}

function idsOf(breaches: readonly Breach[]): string[] {
  return [...new Set(breaches.map(({ rule }) => rule.id))]
}

function sessionOf(accepted: AcceptedCall): SessionRef {
  const { at, call } = accepted
  return { ...placeOf(accepted), at, session: call.session, agent: call.agent }
}
