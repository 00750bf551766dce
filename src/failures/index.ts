import { randomUUID } from 'node:crypto'
import { InputError } from '../errors.js'
import { asOwner, type Core, type Objector, scopesInReach, scopesInView } from '../governance/learner.js'
import type { Call, Result } from '../ledger/call.js'
import type { RuleControlEvent } from '../ledger/events.js'
import { type AcceptedCall, acceptCall, acceptResult, acceptTime } from '../ledger/intake.js'
import type { Access } from '../store/access.js'
import type { ScopeData } from '../store/scope-data.js'
import type { Advice } from './advice.js'
import { type CheckOptions, Failures, type Recorded } from './failures.js'
import type { Features } from './features.js'
import { type GuardOptions, guard } from './guard.js'
import { type Report, reportOf } from './report.js'
import type { Rule } from './rule.js'
import type { RuleStatus } from './standing.js'
import { type RuleView, viewOf, viewsOf } from './views.js'

export interface RuleQuery {
  status?: RuleStatus
  /** Text that the rule's claim, call, error or fix must contain. */
  search?: string
  limit?: number
  /** Every scope of the store, unless the memory was given one. */
  all?: boolean
  /** Just these scopes, unless the memory was given another. */
  scopes?: readonly string[]
}

export interface FailureMethods {
  /** Asks before a call. A `hold` means that it should not run; asking again with a new `id` lets it through. */
  check(call: Call, options?: CheckOptions): Promise<Advice>
  /** What `check` would say of a first attempt. Nothing is stored. */
  preview(call: Call): Promise<Advice>
  /** Tells how a call ended. */
  record(call: Call, result: Result): Promise<Recorded>
  /** `fn` with `check` before it and `record` after. It keeps working if the store does not. */
  guard<Args extends unknown[], Value>(
    tool: string,
    fn: (...args: Args) => Value,
    options?: GuardOptions<Args, Awaited<Value>>,
  ): (...args: Args) => Promise<Awaited<Value>>
  /** Failure rules, those with the most failures first. */
  rules(query?: RuleQuery): Promise<RuleView[]>
  /** The costliest repeats, their fixes, and what deserves a real repair. */
  report(options?: Pick<RuleQuery, 'limit' | 'all' | 'scopes'>): Promise<Report>
  /** Silences a rule. It is still scored. */
  mute(id: string): Promise<RuleView>
  unmute(id: string): Promise<RuleView>
  /** Lets a rule offer a fix that removes a safeguard. */
  approve(id: string): Promise<RuleView>
}

const DEFAULT_REPORT_ROWS = 10

export function failureMethods(core: Core, features: Features, objector: Objector): FailureMethods {
  const failures = new Failures(core, features, objector)
  const accept = (call: Call): AcceptedCall => acceptCall(call, core.locate, core.source)
  let session: string | undefined
  const ownSession = (): string => {
    session ??= randomUUID()
    return session
  }
  const methods: FailureMethods = {
    check: async (call, options) => failures.check(accept(call), options),
    preview: async (call) => failures.preview(accept(call)),
    record: async (call, result) => failures.record({ ...accept(call), result: acceptResult(result) }),
    guard: (tool, fn, options) => guard(methods, tool, fn, { ...options, session: options?.session ?? ownSession }),
    rules: (query = {}) => core.store.read(async (access) => listRules(await inView(core, access, query), query)),
    report: ({ limit = DEFAULT_REPORT_ROWS, ...query } = {}) =>
      core.store.read(async (access) => reportOf(await inView(core, access, query), limit, acceptTime(undefined))),
    mute: (id) => control(core, 'mute', id),
    unmute: (id) => control(core, 'unmute', id),
    approve: (id) => control(core, 'approve', id),
  }
  return methods
}

async function inView(core: Core, access: Access, { all, scopes }: RuleQuery): Promise<ScopeData[]> {
  const inReach = await scopesInView(core, access, all || scopes !== undefined)
  return Promise.all(inReach.filter((scope) => scopes?.includes(scope) ?? true).map((scope) => access.scope(scope)))
}

async function listRules(
  scopes: ScopeData[],
  { status, search = '', limit = Infinity }: RuleQuery,
): Promise<RuleView[]> {
  const found: RuleView[] = []
  for (const data of scopes) {
    const before = found.length
    for await (const rule of viewsOf(data, acceptTime(undefined))) {
      if (found.length - before >= limit) break
      const text = [rule.claim, rule.call, rule.error, rule.fix?.use].join('\n').toLowerCase()
      if ((status ?? rule.status) === rule.status && text.includes(search.toLowerCase())) found.push(rule)
    }
  }
  return found.sort((a, b) => b.failures - a.failures || b.lastAt.localeCompare(a.lastAt)).slice(0, limit)
}

function control(core: Core, type: RuleControlEvent['type'], id: string): Promise<RuleView> {
  return asOwner(core, `${type} a rule`, async (access) => {
    const at = acceptTime(undefined)
    for (const scope of await scopesInReach(core, access)) {
      const data = await access.scope(scope)
      const rule = await data.rules.get<Rule>(String(id))
      if (!rule) continue
      if (type === 'approve' && !(await viewOf(data, rule, at)).riskyFix)
        throw new InputError(`The rule ${id} has no fix that waits for approval.`)
      await core.journal.append(data, { type, at, source: core.source, rule: id })
      return viewOf(data, (await data.rules.get<Rule>(id)) ?? rule, at)
    }
    throw new InputError(`There is no rule ${id}.`)
  })
}
