import { describeStructure, parseCall } from '../../calls/parse.js'
import { CHANGES } from '../../calls/part.js'
import type { LedgerEvent, StoredCall } from '../../events/events.js'
import { loadMask } from '../../ledger/rebuild/mask.js'
import { type Assessment, assess } from './analyse.js'
import { CAUSES, isConfidential } from './causes.js'
import type { Failure } from './classify/classify.js'
import { type Bench, heedSuccess, saveRule, witness } from './learn.js'
import type { LatestFailure, Rule } from './rules/rule.js'
import { hasAccepted } from './state/known-inputs.js'
import { hasExisted } from './state/known-paths.js'
import { countOne, TALLY } from './state/tally.js'

/** A failure that arrives late is searched for among this many newer events, and compared with this many of them. */
const LATE_SEARCH = { among: 5000, limit: 25 }
/** A word by which a call that made such a change is most often found. */
const SIGNS_OF_CHANGE: Record<string, string> = {
  [CHANGES.packages]: 'install',
  [CHANGES.programs]: 'install',
  [CHANGES.scripts]: 'package.json',
}
const MAX_CALLS = 6
/** A code is shown to other callers, and a tool may put anything in that field. */
const ERROR_CODE = /^(?:[A-Za-z_.]{1,50}\d{0,5}|\d[\dA-Z]{0,4})$/

/** Creates or confirms the rule that a failure calls for. */
export async function learnFailure(bench: Bench, assessment: Assessment): Promise<void> {
  const { event, situation, lesson } = assessment
  if (!lesson) return
  const { at, session, parsed, machine } = situation
  const { failure, subject } = lesson
  const { kind, key, name, owner, restsOn, among, local } = subject.part
  const last = latestFailure(assessment, failure)
  const known = await bench.data.rules.get<Rule>(lesson.rule)
  const rule: Rule = known ?? {
    id: lesson.rule,
    part: { kind, key, name, owner, restsOn, among },
    also: subject.also,
    unless: subject.unless,
    machine: local ? (machine ?? '') : undefined,
    role: lesson.role,
    family: parsed.family,
    cause: failure.cause,
    last,
    calls: [],
    firstAt: at,
    failures: 0,
    sessions: 1,
    lostMs: 0,
    lostCalls: 0,
    record: { near: { right: 0, wrong: 0 }, far: { right: 0, wrong: 0 } },
    history: [],
    fixes: [],
  }
  await witness(bench, { rule, part: subject.part, step: subject.step }, assessment, 'failed')
  if (session !== rule.last.session) rule.sessions++
  if (at >= rule.last.at) Object.assign(rule, { last, cause: failure.cause, part: { ...rule.part, restsOn } })
  const couldBeFickle = CAUSES[failure.cause].class === 'missing' && bench.features.has('known-paths')
  rule.fickle = couldBeFickle && (subject.part.generated || (await hasExisted(bench.data, rule.part)))
  if (parsed.family === 'json') rule.conditional = await hasAccepted(bench.data, subject)
  rule.calls = [...rule.calls.filter((each) => each !== parsed.exact.key), parsed.exact.key].slice(-MAX_CALLS)
  if (at < rule.firstAt) rule.firstAt = at
  rule.lostMs += event.result.durationMs ?? 0
  await saveRule(bench, rule)

  const tally = await bench.data.documents.edit(TALLY)
  if (known) await countOne(bench.data.documents, at, 'repeats')
  if (at < tally.latestAt && at === rule.last.at) await heedLaterCalls(bench, rule, event)
}

function latestFailure(
  { event, situation: { at, session, machine, checkout, parsed } }: Assessment,
  { cause, error }: Failure,
): LatestFailure {
  const { code, basis } = event.result
  return {
    at,
    misdated: event.call.misdated,
    source: event.source,
    session,
    machine,
    checkout,
    call: parsed.text,
    structure: describeStructure(event.call),
    error,
    code: code !== undefined && ERROR_CODE.test(code) ? code : undefined,
    confidential: isConfidential(cause, parsed),
    basis,
  }
}

/** Last month's failure must not raise a rule against what worked yesterday. */
async function heedLaterCalls(bench: Bench, rule: Rule, event: LedgerEvent): Promise<void> {
  const [word = ''] = (rule.part.name.match(/[\p{L}\p{N}]+/gu) ?? []).toSorted((a, b) => b.length - a.length)
  const found = new Map<number, LedgerEvent>()
  for (const each of [word, ...(rule.part.restsOn ?? []).flatMap((change) => SIGNS_OF_CHANGE[change] ?? [])]) {
    const calls = await bench.data.events.laterCalls(event, each, LATE_SEARCH, (call) => mentions(call, each))
    for (const call of calls) found.set(call.seq, call)
  }
  const later = [...found.values()]
  if (later.length === 0) return
  const mask = await loadMask(bench.data)
  for (const call of later.sort((a, b) => a.at.localeCompare(b.at) || a.seq - b.seq).map(mask)) {
    if (call?.type === 'call' && call.barred !== 'untrusted') await heedSuccess(bench, await assess(bench, call), rule)
  }
}

/** Only the words that a call is parsed into count, since pruning may drop any others. */
function mentions(call: StoredCall, word: string): boolean {
  const { text, steps } = parseCall(call, { checkouts: [] })
  return text.includes(word) || steps.some(({ words }) => words.some((each) => each.includes(word)))
}
