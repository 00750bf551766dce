import { randomUUID } from 'node:crypto'
import type { Call, Result } from '../../events/call.js'
import { InputError, NotFoundError } from '../../events/errors.js'
import type { RuleControlEvent } from '../../events/events.js'
import { type AcceptedCall, acceptTime, optionalName } from '../../events/intake.js'
import { writeAs } from '../../ledger/authority.js'
import { acceptCallFor, listedScopes, type MemoryContext, type Policy, searchableScopes } from '../../ledger/context.js'
import type { ScopeStore } from '../../store/scope-store.js'
import type { Transaction } from '../../store/transaction.js'
import type { Advice } from './advice.js'
import { acceptOutcome } from './classify/kept-output.js'
import type { Features } from './features.js'
import { type GuardOptions, guard } from './guard.js'
import { type CheckOptions, Failures, type Recorded, type RecordOptions } from './record.js'
import { activityOf, type Day } from './review/activity.js'
import { listRules, pageOfRules, type RulePage, type RuleQuery } from './review/listing.js'
import { type Report, reportOf } from './review/report.js'
import { type RuleView, viewerOf, viewOf } from './review/views.js'
import type { Rule } from './rules/rule.js'

export interface FailureMethods {
  /** Asks before a call. A `hold` means that it should not run; asking again with a new `id` lets it through. */
  check(call: Call, options?: CheckOptions): Promise<Advice>
  /** What `check` would say of a first attempt. Nothing is stored. */
  preview(call: Call, options?: CheckOptions): Promise<Advice>
  /** Tells how a call ended. */
  record(call: Call, result: Result, options?: RecordOptions): Promise<Recorded>
  /** `fn` with `check` before it and `record` after. It keeps working if the store does not. */
  guard<Args extends unknown[], Value>(
    tool: string,
    fn: (...args: Args) => Value,
    options?: GuardOptions<Args, Awaited<Value>>,
  ): (...args: Args) => Promise<Awaited<Value>>
  /** Failure rules, those with the most failures first. */
  rules(query?: RuleQuery): Promise<RuleView[]>
  /** The same a page at a time, by default 50, with their number. */
  rulePage(query?: RuleQuery): Promise<RulePage>
  /** Calls, failures, repeats and holds for each day that had any. */
  activity(options?: Pick<RuleQuery, 'all' | 'scopes'>): Promise<Day[]>
  /** The costliest repeats, their fixes, and what deserves a real repair. */
  report(options?: Pick<RuleQuery, 'limit' | 'all' | 'scopes'>): Promise<Report>
  /** Silences a rule. It is still scored. */
  mute(id: string): Promise<RuleView>
  unmute(id: string): Promise<RuleView>
  /** Lets a rule offer a fix that removes a safeguard. */
  approve(id: string): Promise<RuleView>
}

const DEFAULT_REPORT_ROWS = 10

export function failureMethods(context: MemoryContext, features: Features, policy: Policy): FailureMethods {
  const failures = new Failures(context, features, policy)
  const accept = (call: Call): AcceptedCall => acceptCallFor(context, call)
  let session: string | undefined
  const ownSession = (): string => {
    session ??= randomUUID()
    return session
  }
  const methods: FailureMethods = {
    check: async (call, options) => failures.check(accept(call), options),
    preview: async (call, options) => failures.preview(accept(call), options),
    async record(call, result, options) {
      const accepted = accept(call)
      return failures.record({
        ...accepted,
        result: acceptOutcome(call, accepted.call, result),
        delivery: optionalName(options?.delivery, 'delivery'),
      })
    },
    guard: (tool, fn, options) => guard(methods, tool, fn, { ...options, session: options?.session ?? ownSession }),
    rules: (query = {}) =>
      context.store.read(async (tx) => listRules(await inView(context, tx, query), query, viewerOf(context))),
    rulePage: (query = {}) =>
      context.store.read(async (tx) => pageOfRules(await inView(context, tx, query), query, viewerOf(context))),
    activity: (query = {}) => context.store.read(async (tx) => activityOf(await inView(context, tx, query))),
    report: ({ limit = DEFAULT_REPORT_ROWS, ...query } = {}) =>
      context.store.read(async (tx) => reportOf(await inView(context, tx, query), limit, viewerOf(context))),
    mute: (id) => control(context, 'mute', id),
    unmute: (id) => control(context, 'unmute', id),
    approve: (id) => control(context, 'approve', id),
  }
  return methods
}

async function inView(context: MemoryContext, tx: Transaction, { all, scopes }: RuleQuery): Promise<ScopeStore[]> {
  const inReach = await listedScopes(context, tx, all || scopes !== undefined)
  return Promise.all(inReach.filter((scope) => scopes?.includes(scope) ?? true).map((scope) => tx.scope(scope)))
}

function control(context: MemoryContext, type: RuleControlEvent['type'], id: string): Promise<RuleView> {
  return writeAs(context, 'reviewer', `${type} a rule`, async (tx) => {
    const at = acceptTime(undefined)
    for (const scope of await searchableScopes(context, tx)) {
      const data = await tx.scope(scope)
      const rule = await data.rules.get<Rule>(String(id))
      if (!rule) continue
      if (type === 'approve' && !(await viewOf(data, rule, viewerOf(context))).riskyFix)
        throw new InputError(`The rule ${id} has no fix that waits for approval.`)
      await context.ledger.append(data, { type, at, source: context.source, rule: id })
      return viewOf(data, (await data.rules.get<Rule>(id)) ?? rule, viewerOf(context))
    }
    throw new NotFoundError(`There is no rule ${id}.`)
  })
}
