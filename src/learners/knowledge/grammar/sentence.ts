// Reads one sentence, clause by clause. Each clause takes its frame and its topic from those before it.

import type { Binding } from '../../../events/bindings.js'
import { pattern } from '../language/lexicon.js'
import type { Clause } from './clauses.js'
import { type Frame, frameAfter, placeOf } from './labels.js'
import { isRunnable, type Name } from './names.js'
import { HEDGE, hasName, isNames, MANY, namesIn, RUN, spelled, unique, whole } from './phrases.js'
import { readBan } from './productions/bans.js'
import { chosenName, readChoice, readContrast } from './productions/choices.js'
import { readCommandDemand } from './productions/commands.js'
import type { Directive } from './productions/directive.js'
import { readGitDemand } from './productions/messages.js'
import { isCheck } from './productions/moments.js'
import { readFileNaming } from './productions/paths.js'
import { isDemand, readReminder, readSteps } from './productions/steps.js'
import { areAlternatives, firstWord } from './programs.js'
import { isNegative } from './rewordings.js'
import type { Moment, Setting } from './setting.js'

/** What a sentence takes from its paragraph and its file. */
export interface Surroundings extends Pick<Directive, 'names' | 'discussed' | 'project' | 'topic'> {
  frame: Frame
  /** The last clause of the sentence before it, and the first of the one after. */
  previous?: Clause
  next?: Clause
}

export interface SentenceReading {
  bindings: Binding[]
  /** The frame for a list or a code block that it introduces. */
  frame: Frame
  topic?: string
  /** Its meaning depends on the sentence before it, or on the one after. */
  usesPrevious: boolean
  usesNext: boolean
}

/** Limits the rule just given: `This only applies to the docs folder`. */
export const NARROWS = pattern`^(?:this|that|it)(?: rule)?(?: only (?:applies|holds|matters|goes)| (?:applies|holds|matters) only
  |(?: is|'s) (?:only|just) (?:for|in|on|when)| (?:does not|doesn't) apply)\b`
const EXCEPTION = pattern`^(?:unless|except|exceptions?|the (?:only|one) exception|but|(?:only|just|at least) (?:if|when|on|in|for))\b
  |\b(?:is|are|it's) (?:fine|ok|okay|allowed|acceptable) (?:if|when|on|in|for)\b|${NARROWS}|^(?:ok|fine|allowed) (?:if|when|on|in|for)\b
  |^(?:if|when) .{1,80}\b(?:fine|ok|okay|allowed|go ahead)\b`
const SUBJECT = new RegExp(
  `^(?:run (?=N\\d+$))?(${MANY.source})(?: (.+))?$|^(?:[a-z-]+ ){1,3}(?:namely|(?:live|lives|are|is) (?:in|under|at)) (${MANY.source})`,
)
/** A second path in a clause is where its subject comes from, or else `it` could be either. */
const SOURCE_OF = /\b(?:from|by|via|with) (?:running )?N\d+/g
const STARTS_WITH_VERB = new RegExp(`^(?:${RUN}|[a-z-]+ing|edit|modify|commit|push|delete|add)\\b`)
const NOT_ALWAYS_OWED = /^(?:or|(?:auto-?)?fix(?:es)?(?! all| any))\b|\b(?:one-time|once|first[- ]time|set ?up)\b/
const SEQUENCE = whole(pattern`(?:always )?(?:run )?(N\d+) first,? (?:and )?(?:only )?then (?:run )?(N\d+)`)

export function readSentence(clauses: readonly Clause[], around: Surroundings): SentenceReading {
  const { names } = around
  const reading: SentenceReading = { bindings: [], frame: around.frame, usesPrevious: false, usesNext: false }
  const all = [around.previous, ...clauses, around.next]
  clauses.forEach((clause, at) => {
    const { frame } = reading
    const core = withPrefix(clause, frame)
    const later = [...clauses.slice(at + 1), ...(around.next ? [around.next] : [])]
    const setting = {
      ...(isOnCondition(clause, around.previous) && { unknown: true }),
      ...frame.setting,
      ...clause.opening,
      ...clause.closing,
      ...laterLimits(core, later, around),
    }
    const instead = isNegative(core) ? offered(clause, all[at], all[at + 2], around) : undefined
    const introduces = clause.introduces || isNames(clauses[at + 1]?.core ?? '')
    const directive = {
      ...around,
      ...frame,
      core,
      text: clause.text,
      setting,
      instead,
      introduces,
      opens: !clause.aside && (at === 0 || Boolean(clauses[at - 1]?.introduces)),
      topic: reading.topic,
    }
    const isOffer = [all[at], all[at + 2]].some((other) => other && isNegative(other.core) && /\bN\d/.test(other.core))
    let bindings = readDirective(directive, frame, isOffer)
    if (bindings.length === 0 && !reading.topic && around.topic) {
      bindings = readDirective({ ...directive, topic: around.topic }, frame, isOffer)
      reading.usesPrevious ||= bindings.length > 0
    }
    if (bindings.length === 0 && hasOwnMoment(clause) && !setting.unknown && !frame.occasional)
      bindings = readReminder(directive)
    if (bindings.length > 0 && around.next)
      reading.usesNext ||=
        EXCEPTION.test(around.next.text) || (instead !== undefined && instead === chosenName(around.next.core, names))
    reading.bindings.push(...bindings)
    reading.topic = topicOf(clause.core, names) ?? reading.topic
    reading.frame = nextFrame(
      frame,
      clause,
      clauses.slice(at + 1).find(({ aside }) => !aside),
      bindings.length > 0,
      names,
    )
  })
  const checks = reading.bindings.filter(isCheck)
  return { ...reading, bindings: unique(checks.length > 0 ? checks : reading.bindings) }
}

function readDirective(directive: Directive, { occasional }: Frame, isOffer: boolean): Binding[] {
  const { core, setting, names } = directive
  if (setting.unknown || !core) return []
  if (isNegative(core)) return readBan(directive)
  if (setting.unless || setting.asked) return []
  const [, first, then] = SEQUENCE.exec(core) ?? []
  const [last] = namesIn(then, names).filter(isRunnable)
  if (last) return readSteps({ ...directive, core: `run ${first}`, setting: { ...setting, before: [last.text] } })
  const steps = !occasional || isParticular(setting) ? readSteps(directive) : []
  if (steps.length > 0) return steps
  const conventions = occasional ? [] : [...readGitDemand(directive), ...readFileNaming(directive)]
  if (conventions.length > 0 || setting.before || !hasName(core)) return conventions
  const demands = occasional ? [] : readCommandDemand(directive)
  if (demands.length > 0 || setting.during) return demands
  return readContrast(directive) ?? (isOffer ? [] : readChoice(directive))
}

/** Whether a setting picks out its own task, unlike `before committing` or `before any change`, which all work meets. */
function isParticular({ changes, before = [] }: Setting): boolean {
  const isEveryday = (moment: Moment): boolean =>
    typeof moment === 'string' ? /^(?:git|gh|finish)\b/.test(moment) : moment.change === '*'
  return Boolean(changes?.length) || !before.every(isEveryday)
}

/** A clause's core with the negation that its list gives it. Nothing is left of a mistake that reads like advice. */
function withPrefix({ core, text, aside }: Clause, { prefix, mistakes }: Frame): string {
  if (isNegative(core) || !core || aside || text.startsWith('✅') || /^always\b/.test(core)) return core
  if (mistakes) {
    const [, wrong, right] = /^(?:using|running) (N\d+) instead of (N\d+)$/.exec(core) ?? []
    if (wrong) return `use ${right}, not ${wrong}`
    if (/^(?:forgetting to|not running) /.test(core))
      return core.replace(/^forgetting to|^not running/, (words) => (words === 'not running' ? 'run' : 'always'))
    return /^[a-z-]+ing\b/.test(core) ? `never ${core}` : ''
  }
  if (!prefix) return core
  return `${STARTS_WITH_VERB.test(core) ? 'never' : prefix} ${core}`
}

/** What later clauses add to a clause's limits: `N0 — before each commit`, `... Unless I ask.` */
function laterLimits(core: string, later: readonly Clause[], { next, names }: Surroundings): Setting {
  const setting: Setting = {}
  for (const [at, other] of later.entries()) {
    const isLimit = !other.core && (!other.introduces || other.aside) && (other !== next || EXCEPTION.test(other.text))
    if (isLimit) Object.assign(setting, other.opening)
    else if (EXCEPTION.test(other.text) && !isNegative(other.core)) setting.unknown = true
    else if (at === 0 && other !== next && isNames(core) && !isNegative(other.core))
      Object.assign(setting, noteOn(other, names))
    else if (isNegative(other.core)) break
  }
  return setting
}

/** What a note beside a command says about when it is owed: `optional`, `frontend`, `fixes what the linter finds`. */
function noteOn({ text, core }: Clause, names: readonly Name[]): Setting {
  if (HEDGE.test(text) || NOT_ALWAYS_OWED.test(text)) return { before: [] }
  return { ...(placeOf(core, spelled(core, names).toLowerCase(), names)?.area && { area: true }) }
}

/** What the clause before or after a ban says to use instead. */
function offered(
  ban: Clause,
  before: Clause | undefined,
  after: Clause | undefined,
  around: Surroundings,
): Name | undefined {
  const banned = namesIn(ban.core, around.names)
  const offers = [after, before].map((other) => {
    const isTicked = other?.text.startsWith('✅') && isNames(other.core)
    const name = other && (isTicked ? namesIn(other.core, around.names)[0] : chosenName(other.core, around.names))
    if (!name) return undefined
    const isInSentence = other !== around.previous && other !== around.next
    const isRelated = banned.some(
      ({ text }) => areAlternatives(text, name.text) || ` ${name.text} `.includes(` ${firstWord(text)} `),
    )
    return isRelated ||
      (isInSentence && other === after) ||
      (isInSentence && banned.length > 0) ||
      (other === after && /\binstead\b/.test(other.text))
      ? name
      : undefined
  })
  return offers.find(Boolean)
}

/** A sentence goes on under the condition of the one before it, unless its own words say that it always holds. */
function isOnCondition({ text, opening, closing }: Clause, previous: Clause | undefined): boolean {
  if (!previous?.opening.unknown || !/^(?:if|when|while|during|for)\b/.test(previous.text)) return false
  return !/\b(?:never|always)\b/.test(text) && Object.keys({ ...opening, ...closing }).length === 0
}

function hasOwnMoment({ opening, closing }: Clause): boolean {
  return Boolean(opening.before ?? opening.during ?? closing.before ?? closing.during)
}

/** The names that a clause is about, which a later `it` stands for. */
function topicOf(core: string, names: readonly Name[]): string | undefined {
  if (/ (?:needs?|requires?) tests$/.test(core)) return 'tests'
  if (!hasName(core)) return undefined
  const [, subject, rest = '', located] = SUBJECT.exec(core) ?? []
  const others = namesIn(rest.replace(SOURCE_OF, ''), names)
  return others.some(({ kind }) => kind === 'path') ? undefined : (subject ?? located)
}

function nextFrame(
  frame: Frame,
  clause: Clause,
  next: Clause | undefined,
  isBound: boolean,
  names: readonly Name[],
): Frame {
  const opened = { ...frame, setting: { ...frame.setting, ...clause.opening } }
  if (clause.aside) {
    if (!clause.core) return clause.opening.unknown ? frame : opened
    const isLabel = isNegative(clause.core) || (clause.closing.before && isDemand(clause.core))
    return isLabel && !hasName(clause.core) && !isBound ? frameAfter(frame, clause, names) : frame
  }
  // A list's negation is spent on the first thing that it bans.
  if (isBound || (isNames(clause.core) && !frame.prefix)) return { ...opened, prefix: undefined, mistakes: false }
  const isLabel = clause.introduces || !next || isNames(next.core) || clause.core.split(' ').length <= 3
  const after = isLabel ? frameAfter(frame, clause, names) : opened
  return frame.prefix && after.prefix === frame.prefix
    ? { ...after, prefix: isNegative(clause.core) || !clause.core ? after.prefix : undefined }
    : after
}
