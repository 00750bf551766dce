// Recognises the words that introduce a procedure, and those that stress one of its steps.

import { pattern, TEMPORARY } from '../language/lexicon.js'
import type { Phrase } from '../language/phrase.js'

/** Words that say that a procedure follows. */
export interface Announcement {
  name?: string
  /** What follows in the same sentence, where the steps may begin. */
  rest: Phrase
  /** False if the words would also fit a one-off task, as in `To deploy, ...`. */
  habitual: boolean
}

const ROUTINE = 'process|procedure|routine|workflow|checklist|runbook|playbook|ritual|drill|recipe|flow|steps'
const NAME = '[^,:;.!—]{1,80}?'
const END = '(?=[,:;.!]| ?—| - | (?:we|i) (?:always|usually) |$)'
const PERIOD = '(?:mon|tues|wednes|thurs|fri|satur|sun)?day|morning|evening|night|week|month|quarter|sprint|release'

/** The first group is the name. */
const HABITUAL = [
  pattern`\b(?:(?:here'?s|here is|this is|that's|(?:teach|show|tell) you|remember|memori[sz]e) how|^how|the way) (?:i|we) (?:always |usually |like to )?(?:do |handle |run )?(${NAME})(?: is(?: this)?(?= |:)|${END})`,
  pattern`\b${ROUTINE} (?:i use |we use |i follow |we follow )?(?:for|to|when) (${NAME})(?: (?:is|are|goes)(?: always| as follows| like this| this| to)?(?= |:)|(?=[:.]|$))`,
  pattern`\b(?:my|our|the) (${NAME}) ${ROUTINE}(?: (?:is|are|goes|works|looks|has \w+ steps)(?: always| as follows| like this| this| to)?(?= |:|\.)|(?=:))`,
  pattern`\b(?:teach|show|walk) you (?:through )?(?:my|our) (${NAME})(?: ${ROUTINE})?${END}`,
  pattern`^(?:(?:this is|here'?s|here is|remember|memori[sz]e) )?(?:my|our) (${NAME}) ${ROUTINE}${END}`,
  pattern`^when(?:ever)? i (?:say|ask for|ask you to) (${NAME})${END}`,
  pattern`^(?:whenever|every time|each time|any ?time) (?:you|we|i) (${NAME})${END}`,
  pattern`^(?:for|before|after|on) (?:every|each|any) (${NAME})${END}`,
  pattern`^((?:every|each) ${PERIOD}(?: morning| evening| night)?)\b`,
  pattern`^(${NAME}) (?:${ROUTINE}(?=:)|(?:always )?(?:goes|go|works?) like this)`,
]
const POSSIBLE = [
  pattern`^when (?:i|we) (?:do|run) (${NAME})(?=,? (?:i|we) )`,
  pattern`^(?:to|how to|when(?: you| we| i)?|for) (${NAME})${END}`,
  pattern`^((?:before|after) ${NAME})${END}`,
]
const OPENINGS = [...HABITUAL, ...POSSIBLE]

/** Marks a sequence as one to keep, anywhere in the turn. */
export const MARKS_ROUTINE = pattern`\b(?:memori[sz]e|remember (?:this|these|that order|the order)|for (?:future reference|next time)|from now on|going forward
  |(?<=^|(?:\bi|\bwe|\byou|[,:—-]) )always|every time|each time|we usually|i usually)\b`
/** What may follow an announcement whose steps come later. `The release process is broken` announces nothing. */
export const PREAMBLE = pattern`^$|${MARKS_ROUTINE}|^(?:simple|easy|short|as follows|so you know|for reference|in order|step by step|pay attention|note)\b`
/** Marks a list as part of the current task. */
export const ONE_OFF = pattern`${TEMPORARY}|\b(?:(?<!terraform |tofu )plan(?! step)|to-?do|next steps|tasks|reproduce|repro|remaining|what i (?:did|tried)|this (?:bug|issue|pr|ticket|error)|so far)\b|#\d{2}`
/** A heading under which even bullets are in order. */
export const ORDERED_HEADING = /\b(?:steps|procedure|runbook|in (?:this |that )?order|step[- ]by[- ]step)\b/
export const ROUTINE_HEADING = pattern`\b${ROUTINE}\b|^how (?:to|we|i)\b`
/** A heading under which a numbered list is not a sequence. */
export const UNORDERED_HEADING =
  /\b(?:rules|principles|guidelines|conventions|standards|practices|tips|notes|gotchas|pitfalls|requirements|constraints|reminders|priorities|goals|style|don'ts|decisions|preferences|mistakes|patterns|invariants)\b/

const VITAL = 'most important|important|critical|crucial|essential|vital|key|mandatory|non-negotiable|big'
const PART = 'step|part|bit|one|thing'

/** The first group names what is stressed. */
const STRESSES = [
  pattern`^(?:and |but )?(?:the (?:really |most )?${VITAL} ${PART}|what (?:really )?matters(?: most)?|the ${PART} that (?:really )?(?:matters|counts)(?: most)?)(?: here)?(?: is|:) (.+)`,
  pattern`^(?:and |but )?(.{1,80}?)(?: (?:really )?matters\b| counts most|(?: is|'s) (?:by far |absolutely |really |very )?(?:the )?(?:${VITAL}\b|${PART} that (?:really )?(?:matters|counts)|not optional)| (?:must|can) (?:never|not) be skipped)`,
  pattern`^(?:and |but )?(?:whatever you do, |above all, |please )?(?:never|don'?t(?: ever)?|do not) (?:skip|forget(?: to)?|miss|leave out) (.+)`,
]
/** Emphasis inside the step itself. */
export const STRESSED_STEP = pattern`\((?:the )?${VITAL}[^()]{0,20}\)|^(?:critical|important)\b|\b(?:(?:never|don'?t|do not) skip|most important|matters most|is (?:critical|crucial))\b`

export function announcementIn(sentence: Phrase): Announcement | undefined {
  for (const opening of OPENINGS) {
    const match = opening.exec(sentence.norm)
    if (!match?.[1]) continue
    const at = match.index + match[0].lastIndexOf(match[1])
    const end = match.index + match[0].length
    const colon = sentence.topLevel.indexOf(': ', end)
    const preamble = colon >= 0 && !/, (?:and )?then |; /.test(sentence.topLevel.slice(end, colon))
    return {
      name: tidyName(sentence.text.slice(at, at + match[1].length)),
      rest: sentence.cut(preamble ? colon : end),
      habitual: HABITUAL.includes(opening),
    }
  }
  return undefined
}

/** The name in `my weekly report` or `Release process:`. */
export function tidyName(name: string): string | undefined {
  const bare = name.replace(/^(?:\d+\. |how to |(?:my|our|the|an?) )/i, '').replace(/^["“]|["”]$|:$/g, '')
  return /^(?:it|this|that|things|following|usual|same|whole|these|those)$/i.test(bare) ? undefined : bare
}

/** What a clause singles out as the part that matters: `the diff step` in `The diff step matters most`. */
export function stressedIn(clause: Phrase): Phrase | undefined {
  for (const stress of STRESSES) {
    const match = stress.exec(clause.norm)
    if (!match?.[1]) continue
    const at = match.index + match[0].lastIndexOf(match[1])
    return clause.cut(at, at + match[1].length).split(/, | ?— ?| - |; |: | because | or /g)[0]
  }
  return undefined
}
