// What a heading, a lead-in or a label passes on to the words under it.

import { pattern } from '../language/lexicon.js'
import type { Clause } from './clauses.js'
import { languageFiles } from './files.js'
import { type Name, toGlob } from './names.js'
import { ALWAYS, namesIn, spelled, whole } from './phrases.js'
import type { Directive } from './productions/directive.js'
import { isDemand } from './productions/steps.js'
import { isNegative } from './rewordings.js'
import { type Setting, titleMoment } from './setting.js'

/** All that a sentence takes from what is above it. */
export interface Frame {
  setting: Setting
  subject?: Directive['subject']
  /** The words that negate each item of a list, such as `never run`. */
  prefix?: string
  /** The items are things that people get wrong. */
  mistakes?: boolean
  /** The words are about an occasional task, such as a release, whose steps are not owed for other work. */
  occasional?: boolean
  /** The nearest label names one part of the code, and not rules in general. */
  topical?: boolean
}

const THESE = String.raw`(?:any of )?(?:this|these|the following)(?: (?!(?:in|on|for|from|to|at|with|during)\b)[\w-]+){0,3}`
const PATH_VERBS = '(?:edit|modify|touch|change|commit|delete|read)(?: or [a-z]+)?'
/** The group is the verb that the items lack. */
const BANNING = [
  pattern`never(?: do)?(?: ${THESE})?|don'?ts|(?:what|things) (?:not to do|to avoid|to never do|you must (?:not|never) do)|(?:[a-z]+ )?to avoid
    |(?:forbidden|prohibited|banned|disallowed|not allowed)(?: (?:N\d+ )?(?:commands|operations|actions|patterns|practices))?`,
  pattern`never (run|use|execute)d?(?: ${THESE}| (?:destructive|dangerous|interactive) (?:\S+ )?(?:commands|operations))?`,
  pattern`never (${PATH_VERBS})(?: ${THESE}| (?:[a-z-]+ ){0,2}(?:files|directories|folders|paths|code))?`,
  pattern`(?:[a-z-]+ )?(?:files|directories|paths) (?:you (?:must|should) (?:not|never)|to never|not to|never to) (${PATH_VERBS})`,
].map(whole)
const PROTECTED_FILES = /^(?:protected|read-only|off-limits) (?:files|paths|directories)$/
const ASK_FIRST =
  /^(?:ask (?:first|before(?: doing)?)|(?:requires?|needs?) (?:\w+ )?(?:approval|permission|confirmation))$/
const MISTAKES = /\b(?:mistakes|anti-?patterns)\b/

/** Words that name checks, or say nothing at all. Under a moment, any other label may be a condition. */
const NEUTRAL = whole(
  pattern`(?:(?:always|required|mandatory|important|critical|must|note|rules?|do|run|running|the|all|and|full|code|quality|checks?|checklist|commands?|steps?|\d+\.?|unit|tests?|testing|lint\w*|format\w*|fmt
  |types?|type-?check\w*|checking|build|compile|static|analysis|style|verify|verification|validation|passes|pass|is|are|suite|auto-?fix|fix
  |to|gates?|security|audit|clippy|vet|eslint|prettier|biome|ruff|mypy|pytest|tsc),?(?: |$))*`,
)
/** Under a moment, a lead-in with such words announces what is owed then, unless it only offers it or describes a hook. */
const ANNOUNCES_CHECKS = /\b(?:these|the following|all|same) (?:\w+ )?(?:steps|checks|commands)\b/
const POINTS_TO_STEPS = pattern`^${ALWAYS}(?:run|ensure|make sure|verify|check|all)\b`
const OFFERS = /\b(?:hooks?|automatically|optional\w*|can|may|useful|available|fix|only|for|when|individually)\b/
const DESCRIBES = /\b(?:runs|executes|performs|will|ci|not|never|no|skip)\b/
const ELSEWHERE =
  /^(?:(?:an? )?examples?\b|e\.g\b|(?:bad|wrong|incorrect)$|(?:windows|macos|linux|ci|humans?|maintainers?)(?:[- ](?:only|specific|notes|users))?$)/
const OCCASIONAL =
  /\b(?:releas(?:e|es|ing)|publishing|deploy(?:ing|ment)?|troubleshooting|upgrading|hotfix|backport\w*|adding|creating)\b/
const AREA =
  /\b(?:front-?end|back-?end|server|client|web|mobile|desktop|ios|android|ui|sdk|docs|documentation|website|dashboard|extension)\b/
const GENERAL = pattern`\b(?:style|conventions?|rules?|guidelines?|standards?|practices|principles|quality|instructions|important|notes|general|syntax|typ(?:es?|ing)
  |imports|logging|errors?|security|agents|claude|gotchas|pitfalls|do|always)\b`
const TESTING = /^(?:(?:writing|unit) )?test(?:s|ing)?(?: (?:guidelines|conventions|rules|standards|patterns|style))?$/
const SUBJECTS: [RegExp, Frame['subject']][] = [
  [/^(?:(?:source )?files?|file ?names?|file naming)$/, 'files'],
  [/^package manage(?:r|ment)$/, 'packages'],
  [/\bcommit(?:s|ting)?\b|^git\b/, 'commits'],
  [/\b(?:prs?|pull requests?)\b/, 'pull requests'],
]

/** The frame for what follows a clause, when the clause serves as its label. */
export function frameAfter(frame: Frame, { text, core, opening, closing }: Clause, names: readonly Name[]): Frame {
  const label = spelled(core, names).toLowerCase()
  const prefix = prefixOf(core)
  if (prefix)
    return { ...frame, prefix, mistakes: MISTAKES.test(label), setting: { ...frame.setting, ...opening, ...closing } }
  if (ASK_FIRST.test(core))
    return { ...frame, prefix: 'never', setting: { ...withoutMoment(frame.setting), asked: true } }
  if (frame.setting.before && ANNOUNCES_CHECKS.test(text) && !OFFERS.test(text) && !closing.before && !opening.unknown)
    return { ...frame, setting: { ...frame.setting, ...opening } }
  if (closing.before && ANNOUNCES_CHECKS.test(core) && !OFFERS.test(text) && !DESCRIBES.test(core))
    return withSetting(frame, { ...opening, ...closing })
  const hasLimits = Object.keys({ ...opening, ...closing }).length > 0
  if (hasLimits && (isDemand(core) || NEUTRAL.test(label)) && !isNegative(core))
    return { ...frame, prefix: undefined, setting: { ...frame.setting, ...opening, ...closing } }
  if (NEUTRAL.test(label) && !hasLimits) return TESTING.test(label) ? withSetting(frame, { tests: 'only' }) : frame
  const place = placeOf(core, label, names)
  const keepsMoment = place !== undefined || (isDemand(core) && !/\bN\d/.test(core) && POINTS_TO_STEPS.test(core))
  return {
    setting: {
      ...(keepsMoment ? frame.setting : withoutMoment(frame.setting)),
      ...opening,
      ...place,
      ...titleMoment(core, names),
    },
    subject: SUBJECTS.find(([wording]) => wording.test(label))?.[1] ?? frame.subject,
    mistakes: MISTAKES.test(label),
    topical: !GENERAL.test(label) && !label.split(' ').some(languageFiles),
    occasional: frame.occasional || (isShort(label) && OCCASIONAL.test(label)),
  }
}

function prefixOf(core: string): string | undefined {
  if (PROTECTED_FILES.test(core)) return 'never edit'
  const match = BANNING.map((wording) => wording.exec(core)).find(Boolean)
  return match ? `never ${match[1] ?? ''}`.trim() : undefined
}

/** What a short label says about where its rules hold. */
export function placeOf(core: string, label: string, names: readonly Name[]): Setting | undefined {
  if (ELSEWHERE.test(label)) return { unknown: true }
  if (!isShort(label)) return undefined
  const folders = namesIn(core, names).filter(({ kind, text }) => kind === 'path' && text.endsWith('/'))
  if (folders.length > 0) return { within: folders.map(({ text }) => toGlob(text)) }
  if (TESTING.test(label)) return { tests: 'only' }
  return AREA.test(label) || label.split(' ').some(languageFiles) ? { area: true } : undefined
}

function isShort(label: string): boolean {
  return label.split(' ').length <= 5
}

function withSetting(frame: Frame, setting: Setting): Frame {
  return { ...frame, setting: { ...frame.setting, ...setting } }
}

/** A change that came with the moment still says which files the rules are for. */
export function withoutMoment({ before, during, changes, ...rest }: Setting): Setting {
  return { ...rest, ...(changes?.length && { within: changes }) }
}
