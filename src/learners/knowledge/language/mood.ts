// Tells directives from statements and questions. Each function takes normalised text (`Phrase.norm`).

import {
  AUXILIARIES,
  DETERMINERS,
  HABITUAL_VERBS,
  isFunctionWord,
  isImperativeVerb,
  isPast,
  isVerb,
  PREPOSITIONS,
  pattern,
  SUBJECTS,
  SUBORDINATORS,
  splitWords,
  verbOfThirdPerson,
} from './lexicon.js'

/** How long a directive applies: `lasting` always, `firm` perhaps always, and `task` for one piece of work. */
export type Force = 'lasting' | 'firm' | 'task'

/** Words that open a clause without changing what it says. */
export const LEAD_IN = pattern`^(?:(?:and|but|so|also|please|pls|just|then|first|next|finally|now|instead|actually|oh|ok
  |okay|no(?=,)|nope|yes|yeah|wait(?=,)|stop(?=,)|hey|btw|again|seriously|honestly|remember(?=,)|note(?=,)|by the way
  |one more thing|in general|generally(?: speaking)?|as a rule|therefore|however|simply|only|explicitly|carefully|manually|strongly
  |(?:like |as )?i (?:said|told you)(?: to)?|dude|ugh|ffs|immediately|whatever you do|above all|[❌✅]),? ){0,4}`

/** Words that say that something applies beyond the current task. */
export const PERMANENT = pattern`\b(?:from now on|going forwards?|in (?:the )?future(?=[,.!?]|$| (?:please|always|never|use|do|you|we))|from here on|next time(?! (?:the|it|this|that|i)\b)|every time
  |each time|whenever|any ?time(?= (?:you|we|i) )|as a rule|by default|at all times|under (?:no|any) circumstances?|ever again
  |in this (?:repo|repository|project|codebase|team))\b`

const OPENING_CONDITION = pattern`^(?:if|when|whenever|before|after|once|while|for|in|on|to|unless|until|during|inside
  |where|with|from now|going forward|next time|every time|each time|any ?time|at|as)\b`
const LASTING_OPENING = /^(?:(?:you|we) )?(?:always|never)\b(?! mind)|^(?:do not|don'?t) ever\b|^under no circ/
/** `Always fails` and `never seen it` are statements without their subject, not imperatives. */
const ELIDED_SUBJECT =
  /^(?:always|never) (?:in th(?:is|at) order|the|an?|\w+[^su]s|\w+[^e]ed|seen|been|done|heard|had|thought|got|knew|saw)\b(?<!embed|alias)/
/** Calling a step vital is a way of saying not to skip it. */
const STRESSES_STEP = pattern`\bmatters (?:the )?most\b|\b(?:step|part|bit) that (?:really )?matters\b|\b(?:most important|critical|crucial|key) (?:step|part|bit)\b
  |\bstep(?: \w+)? (?:really matters|is (?:\w+ ){0,2}(?:important|critical|crucial|essential|vital|key|one that (?:matters|counts)))\b`
/** `I always get a blank page` reports what happens to the writer. */
const EXPERIENCES = '(?:get|got|see|saw|end|hit|have|had|seem|forget|thought|knew|\\w+[^e]ed)\\b'
const FIRM_OPENING = pattern`^(?:do not|don'?t|not to|avoid|prefer|make sure|be sure|be careful|take care|remember to|ensure
  |(?:stop|quit) \w+ing|refrain|beware|watch out|try (?:not )?to|no need to|we (?:only )?(?:use|don't|do not|avoid|keep|run|pin)
  |you (?:can't|cannot|may not)|(?:i|we) (?:always|never|usually)(?! ${EXPERIENCES})|(?:it's|it is) (?:\w+ )?(?:important|essential|critical|crucial|vital|best) (?:to|that))\b`
const OBLIGATION = pattern`\b(?:must(?:n't)?|shall|should (?:always|never)|(?:is|are) (?:strictly |always )?(?:required
  |mandatory|forbidden|banned|prohibited|not allowed|off[- ]limits))\b`
const ADVICE = /\b(?:should(?:n't)?|ought to|(?<!will |'ll |would |'d |n't |not |may )(?:needs?|has|have) to)\b/
/** Words that mark a task as recurring. */
const RECURRING =
  /\b(?:when|whenever|before|after|every|each|any|only|first|instead of|rather than|never|always)\b|, not /
const NOT_DIRECTIVE = /^(?:don'?t|do not) (?:know|think|worry|care|mind|understand|see|get)\b|^let(?: me|'s| us)\b/

const CONVENTION = pattern`^(?:\S+ ){1,6}(?:(?:go|goes|belongs?|lives?|stays?) (?:in|into|at|on|under|through|before|after|last|first|next)
  |(?:is|are) (?:always|never|only|intentionally|deliberately|preferred|(?:the )?(?:important|critical|crucial|essential|vital))|(?:never|always) \w+s|needs|requires)\b`

const QUESTION = pattern`[?？][)"']?$
  |^(?:(?:why|how|what) (?:is|are|do|does|did|can|would)|(?:can|could|would|should) (?:you|we|i)|is there) `

/** The subject of a clause is seldom longer, so a verb further in does not make its first word a noun. */
const SUBJECT_WORDS = 4

/** The force of a directive, or `undefined` if the text is not one. An opening `When ...,` is skipped. */
export function directiveForce(norm: string): Force | undefined {
  const bare = norm.replace(LEAD_IN, '')
  let force: Force | undefined
  if (OPENING_CONDITION.test(bare)) {
    const parts = bare.split(/, | (?=(?:always|never) )(?<=^(?:from now on|going forward|in future) )/).slice(1)
    const later = parts.map(clauseForce).find(Boolean)
    force = later === 'task' && /^(?:when|before|after|for|to)/.test(bare) ? 'firm' : later
  }
  force ??= clauseForce(
    bare.replace(/^(?:from (?:now|here) on(?: out)?|(?:going|moving) forward|in (?:the )?future|next time) /, ''),
  )
  return force && PERMANENT.test(norm) ? 'lasting' : force
}

function clauseForce(norm: string): Force | undefined {
  const bare = norm.replace(LEAD_IN, '')
  if (NOT_DIRECTIVE.test(bare)) return undefined
  if (LASTING_OPENING.test(bare)) return ELIDED_SUBJECT.test(bare) ? undefined : 'lasting'
  if (STRESSES_STEP.test(bare)) return 'lasting'
  if (FIRM_OPENING.test(bare)) return 'firm'
  const words = splitWords(bare).slice(0, SUBJECT_WORDS)
  if (isImperative(bare)) return HABITUAL_VERBS.has(words[0] ?? '') || RECURRING.test(bare) ? 'firm' : 'task'
  const main = bare.split(/ (?:because|since|so|otherwise) |, (?:and|but|which) /, 1)[0] ?? ''
  if (SUBORDINATORS.has(words[0] ?? '') && words[0] !== 'that') return undefined
  if (OBLIGATION.test(main)) return /\bmust (?:have been|be something)/.test(main) ? undefined : 'lasting'
  if (ADVICE.test(main)) return /^(?:i|it|this|that|they)\b/.test(main) ? 'task' : 'firm'
  return words[0] === 'no' && words.length > 1 && finiteVerbAt(words) < 0 ? 'firm' : undefined
}

export function isImperative(norm: string): boolean {
  const words = splitWords(norm.replace(LEAD_IN, ''))
  const [first = '', second = ''] = words
  if (isImperativeVerb(first)) return !opensWithNoun(words)
  if (isVerb(first) && /^(?:if|when|unless|early|fast|loudly)$/.test(second)) return true
  // An unknown word straight before an article can hardly be anything but a verb.
  const unknown = /^[a-z-]{3,}$/.test(first) && !isFunctionWord(first) && !/(?:[^s]s|ing|ed|ly|day)$/.test(first)
  return unknown && /^(?:the|an?|your|every|all)$/.test(second) && norm.includes(`${first} ${second}`) && !isPast(first)
}

/** `Build output goes in dist` opens with a noun, though `build` is a verb. */
function opensWithNoun(words: readonly string[]): boolean {
  for (const [index, word] of words.slice(1, SUBJECT_WORDS).entries()) {
    if (AUXILIARIES.has(word)) return !/^(?:use|do|check|verify|confirm|assume|assert|note)$/.test(words[0] ?? '')
    if (isFunctionWord(word)) return index === 0 && word === 'of'
    const singular = verbOfThirdPerson(word)
    const agrees = singular
      ? !isImperativeVerb(singular)
      : index > 0 && /[^s]s$/.test(words[index] ?? '') && isVerb(word)
    if (agrees && !/^(?:use|keep|prefer|treat|let|make|leave|run)$/.test(words[0] ?? '')) return true
  }
  return false
}

/** Whether the text says what is or what happens: `CI fails`, or without a subject, `prevents drift`. */
export function isStatement(norm: string): boolean {
  const words = splitWords(norm.replace(LEAD_IN, ''))
  if (words.length < 2) return false
  return finiteVerbAt(words) >= 0 || verbOfThirdPerson(words[0] ?? '') !== undefined
}

/** Whether a statement says how things are done: `Imports go at the top`, `Tags are never deleted`. */
export function isConvention(norm: string): boolean {
  return !/^(?:it|they|this|that)\b/.test(norm) && CONVENTION.test(norm)
}

export function isQuestion(norm: string): boolean {
  return QUESTION.test(norm)
}

/** The index of the first finite verb, or -1. */
export function finiteVerbAt(words: readonly string[]): number {
  return words.findIndex((word, index) => isFiniteVerb(word, words[index - 1], words[index + 1]))
}

function isFiniteVerb(word: string, previous: string | undefined, next = ''): boolean {
  if (AUXILIARIES.has(word)) return previous !== 'to'
  if (previous === undefined || DETERMINERS.has(previous) || PREPOSITIONS.has(previous)) {
    return /^(?:this|that)$/.test(previous ?? '') && (verbOfThirdPerson(word) !== undefined || isPast(word))
  }
  if (SUBJECTS.has(previous) && !isFunctionWord(word)) return true
  if (/^(?:and|or)$/.test(previous)) return false
  if (verbOfThirdPerson(word) !== undefined || (isPast(word) && !word.endsWith('ed'))) return true
  // `disposal strands the request`: between a noun and an article, even an unknown word is a verb.
  const beforeObject = /^(?:the|an?|its|their|your|our|every|them|it)$/.test(next) && !isFunctionWord(word)
  if (beforeObject && (/[^s]s$|ed$/.test(word) || (/[^s]s$/.test(previous) && !word.endsWith('ing')))) return true
  return (isVerb(word) || isPast(word)) && /(?:[^s]s|ly|`|often|never|always|still|all)$/.test(previous)
}
