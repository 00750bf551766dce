// A page of the log. The rows of `holds` only point at events, so every word comes from the ledger as it is now.

import { listOf } from '../../calls/bindings/expand.js'
import { describeCall } from '../../calls/parse.js'
import { SUBJECTS } from '../../events/bindings.js'
import { demandsIn } from '../../events/demands.js'
import { digest } from '../../events/digest.js'
import { InputError } from '../../events/errors.js'
import { eventId, type LedgerEvent, type StoredCall } from '../../events/events.js'
import { acceptLimit, acceptTime, optionalName } from '../../events/intake.js'
import { fixSentence } from '../../learners/failures/advice.js'
import type { Fix } from '../../learners/failures/fix/fix.js'
import type { MemoryContext } from '../../ledger/context.js'
import { countsFor } from '../../ledger/holds/counts.js'
import {
  type HoldOutcome,
  OUTCOME_KINDS,
  type OutcomeKind,
  outcomeOfRow,
  sessionKey,
} from '../../ledger/holds/outcome.js'
import type { HoldFilter, HoldPlace, HoldRow } from '../../store/tables/holds.js'
import type { ScopeStore } from '../../store/transaction.js'
import type { NamedRule, RuleFinder } from './rules.js'

export interface LogQuery {
  session?: string
  /** Only holds by the rule with this id. The outcome of each is then that rule's. */
  rule?: string
  outcome?: OutcomeKind
  /** Only holds at this ISO time or later. */
  since?: string
  /** By default 50. */
  limit?: number
  /** Where to go on from: the `next` of the page before. */
  after?: string
  /** Every scope of the store, unless the memory was given one. */
  all?: boolean
  /** Just these scopes, unless the memory was given another. */
  scopes?: readonly string[]
}

/** What the agent did next. */
export interface LoggedOutcome extends Omit<HoldOutcome, 'event'> {
  /** The call that shows it, with an id for `why`. */
  call?: { id: string; at: string; text: string }
}

export interface LoggedRule extends NamedRule {
  /** The way forward that the hold gave, if it gave one. */
  advice?: string
  outcome: LoggedOutcome
}

export interface LoggedHold {
  at: string
  scope: string
  source: string
  session: string
  agent?: string
  /** The call that was held. Absent for the end of a turn. */
  call?: string
  rules: LoggedRule[]
  /** Of several rules, that of the one that was heeded least. */
  outcome: LoggedOutcome
  /** Its source is below the trust gate, so it is in no count. */
  untrusted?: boolean
}

export interface LogPage {
  holds: LoggedHold[]
  /** Absent on the last page. */
  next?: string
}

/** A hold's place in the order of the log: by time, then by a hash of its scope, then by arrival. */
type Place = [at: string, scope: string, seq: number]

const DEFAULT_PAGE = 50
const LAST_SEQ = Number.MAX_SAFE_INTEGER

/** Below the reviewer's role, a caller's log has only its own holds. */
export function acceptFilter({ role, source }: MemoryContext, { session, rule, outcome, since }: LogQuery): HoldFilter {
  if (outcome != null && !OUTCOME_KINDS.includes(outcome))
    throw new InputError(`An outcome is one of: ${OUTCOME_KINDS.join(', ')}.`)
  const named = optionalName(session, 'session')
  return {
    session: named && sessionKey(named),
    rule: optionalName(rule, 'rule'),
    outcome: outcome ?? undefined,
    since: since == null ? undefined : acceptTime(since),
    source: role === 'agent' ? source : undefined,
  }
}

export async function loadPage(
  finders: RuleFinder[],
  filter: HoldFilter,
  { limit: given = DEFAULT_PAGE, after }: LogQuery,
  asking: string,
): Promise<LogPage> {
  const limit = acceptLimit(given) ?? LAST_SEQ - 1
  const from = after == null ? undefined : parsePlace(after)
  const found: { finder: RuleFinder; row: HoldRow; place: Place }[] = []
  for (const finder of finders) {
    const scope = digest(finder.data.scope)
    for (const row of await finder.data.holds.page(filter, limit + 1, from && placeWithin(scope, from)))
      found.push({ finder, row, place: [row.at, scope, row.seq] })
  }
  const later = (a: string, b: string): number => Number(b > a) - Number(b < a)
  found.sort(({ place: a }, { place: b }) => later(a[0], b[0]) || later(a[1], b[1]) || b[2] - a[2])
  const holds: LoggedHold[] = []
  for (const { finder, row } of found.slice(0, limit)) {
    const hold = await loadHold(finder, row, asking)
    if (hold) holds.push(hold)
  }
  return { holds, next: found.length > limit ? found[limit - 1]?.place.join('_') : undefined }
}

function parsePlace(text: string): Place {
  const [, at, scope, seq] = /^([\d:.TZ-]+)_(\w+)_(\d{1,15})$/.exec(text) ?? []
  if (!at || !scope) throw new InputError('After must be the next of an earlier page.')
  return [at, scope, Number(seq)]
}

/** Another scope's holds of the same moment come all before a place, or all after it. */
function placeWithin(scope: string, [at, other, seq]: Place): HoldPlace {
  return [at, scope === other ? seq : scope < other ? LAST_SEQ : 0]
}

/** Nothing if the hold has just been erased, and its rows have yet to go. */
async function loadHold(finder: RuleFinder, selected: HoldRow, asking: string): Promise<LoggedHold | undefined> {
  const { data } = finder
  const event = await data.events.get(selected.seq)
  if (event?.type !== 'hold' && event?.type !== 'finish') return undefined
  const rules: LoggedRule[] = []
  for (const row of await data.holds.rowsOf(event.seq)) {
    const { rule } = await finder.find(row.rule)
    rules.push({ ...rule, advice: adviceOf(event, row.rule), outcome: await loadOutcome(data, row) })
  }
  const { at, scope, source } = event
  const { session, agent } = event.type === 'hold' ? event.call : event
  return {
    ...{ at, scope, source, session, agent },
    call: event.type === 'hold' ? describeFromFolder(event.call) : undefined,
    rules,
    outcome: await loadOutcome(data, selected),
    ...(!(await countsFor(data, source, asking)) && { untrusted: true }),
  }
}

/** The call is always of the hold's own source and session, so whoever may see the one may see the other. */
async function loadOutcome(data: ScopeStore, row: HoldRow): Promise<LoggedOutcome> {
  const { event: seq, ...outcome } = outcomeOfRow(row)
  const event = seq === undefined ? undefined : await data.events.get(seq)
  if (event?.type !== 'call') return outcome
  return { ...outcome, call: { id: eventId(event), at: event.at, text: describeFromFolder(event.call) } }
}

/** Hosts give whole paths, whose start would fill the line. */
function describeFromFolder(call: StoredCall): string {
  const text = describeCall(call)
  return call.cwd && call.cwd.length > 1 ? text.replaceAll(` ${call.cwd}/`, ' ') : text
}

function adviceOf(event: LedgerEvent, id: string): string | undefined {
  if (event.type === 'hold' && event.advice.fix) return fixSentence(event.advice.fix as Fix)
  const { steps = [], asks } = demandsIn(event).find(({ rule }) => rule === id) ?? {}
  const wanted = steps.flatMap((step) => {
    const ways = SUBJECTS.flatMap((subject) =>
      listOf(step[subject])
        .slice(0, 1)
        .map((name) => `${subject === 'tool' ? 'call' : subject === 'sql' ? 'run' : subject} \`${name}\``),
    )
    return ways.join(' or ') || []
  })
  const all = [...wanted, ...(asks ? ['ask the user'] : [])].join(' and ')
  const told = 'shadow' in event && event.shadow ? 'would have been told' : 'was told'
  return all ? `It ${told} to ${all}.` : undefined
}
