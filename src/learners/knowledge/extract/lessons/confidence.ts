import { type Force, forceOf, LEAD_IN } from '../grammar/mood.js'
import { EFFECT, HARM, PASSING, POINTS_BACK } from '../grammar/signs.js'
import { isJobVerb } from '../grammar/verbs.js'
import type { Setting } from '../read.js'
import type { Cue, Reason } from './reason.js'

/** Below this, a reading is more often a description or a one-off request than a lesson. */
export const MIN_CONFIDENCE = 50

/** In hundredths: how surely each cue marks a reason. Mere adjacency needs help from the words to pass. */
const CUE: Record<Cue, number> = {
  omission: 60,
  label: 60,
  otherwise: 55,
  because: 50,
  purpose: 45,
  therefore: 45,
  dash: 45,
  commission: 35,
  splice: 25,
  aside: 25,
  next: 20,
  previous: 20,
}
const FORCE: Record<Force, number> = { lasting: 15, firm: 10, task: -20 }
/** `Imports go at the top` is a rule only by its sense. */
const CONVENTION = 5
const NAMES_HARM = 20
const NAMES_EFFECT = 10
const POINTS_AT_RULE = 10
/** Most reasons in a chat justify today's request. */
const IN_CHAT = -20
/** Someone who stops a call to object expects to be remembered. */
const WHILE_REFUSING = 20
const SAID_IN_PASSING = -50
/** Rules alone are never certain. */
const CEILING = 95

/** Permission and reassurance are not warnings. */
const HARMLESS =
  /\b(?:(?:is|are|'s|'re) (?:\w+ )?(?:fine|ok|okay|acceptable|allowed|welcome|optional)|no (?:problem|worries|big deal)|nothing (?:bad|breaks|happens))(?: too| here)?$/
/** The speaker's own plans and wishes explain a request, not the world. */
const PERSONAL =
  /^(?:i(?:'ll|'m|'d| will| want| can| need| am| already| just| have)|we(?:'ll| can| want| already| don't need))\b/

/** Names the thing in hand, or a new thing to be made. */
const PARTICULAR = /\b(?:this|these|my|me|here|bug)\b|^(?:add|create|write|build) an? /

/** `Check the login page. It crashes.` is a bug report: beside an errand, a harm is its occasion, not its reason. */
const ERRAND =
  /^(?:please )?(?:check|open|read|review|inspect|verify|run|rerun|restart|rebuild|test|update|add|clear|reset)\b(?!.*\b(?:before|after|when|whenever|every|each|only|instead|first)\b)/

/** Away from a chat, an imperative is a rule unless its words tie it to one job. */
function forceIn(register: Setting['register'], rule: string): Force | undefined {
  const force = forceOf(rule)
  if (force !== 'task' || register === 'chat') return force
  const job =
    isJobVerb(rule.replace(LEAD_IN, '').split(' ', 1)[0] ?? '') || PARTICULAR.test(rule) || rule.startsWith('please')
  return register === 'prose' && job ? 'task' : 'firm'
}

/** How likely a reason is to be a lasting lesson, in hundredths. */
export function confidenceOf({ cue, consequence, rule, clause, ruleClause }: Omit<Reason, 'confidence'>): number {
  const { register, refused } = clause.sentence.setting
  const said = consequence.shape
  if (HARMLESS.test(said) && !HARM.test(said)) return 0
  // After `if ...`, a harmless `otherwise` is the other branch.
  if (cue === 'otherwise' && rule?.shape.startsWith('if ') && !HARM.test(said) && register === 'chat') return 0
  if ((cue === 'next' || cue === 'previous') && register !== 'file' && ERRAND.test(rule?.outline ?? '')) return 0
  const warns = cue === 'omission' || (cue === 'otherwise' && HARM.test(said))
  const force = rule && forceIn(warns && register === 'chat' ? 'prose' : register, rule.outline)
  const lasts = force === 'lasting' || register === 'file'
  const passing = [rule, ruleClause ? undefined : clause.phrase].some((phrase) => phrase && PASSING.test(phrase.shape))
  let score = CUE[cue]
  if (force) score += cue === 'omission' ? Math.max(0, FORCE[force]) : FORCE[force]
  else if (rule && register !== 'chat') score += CONVENTION
  if (HARM.test(said)) score += NAMES_HARM
  else if (EFFECT.test(said)) score += NAMES_EFFECT
  if (POINTS_BACK.test(said) && CUE[cue] < CUE.commission) score += POINTS_AT_RULE
  const objects = HARM.test(said) || /^(?:never|do not|don'?t|stop)\b/.test(rule?.shape.replace(LEAD_IN, '') ?? '')
  if (refused && objects) score += WHILE_REFUSING
  else if (register === 'chat' && !lasts && (!warns || (force === 'task' && cue !== 'omission'))) score += IN_CHAT
  if (!lasts && (passing || (PERSONAL.test(said) && !HARM.test(said)))) score += SAID_IN_PASSING
  return Math.min(score, CEILING)
}
