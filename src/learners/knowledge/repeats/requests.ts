// Splits a sentence of a chat into the things that it asks for, and says how each is asked.

import { isImperativeVerb, isVerb, pattern } from '../language/lexicon.js'
import { isImperative, isQuestion, LEAD_IN } from '../language/mood.js'
import type { Phrase } from '../language/phrase.js'

/**
 * `order`: do this. `reminder`: an order that expects to be forgotten, or asks whether it was. `ban`: do not.
 * `question` and `remark` ask for nothing outright, but may still hint at a practice.
 */
export type Mood = 'order' | 'reminder' | 'ban' | 'question' | 'remark'

export interface Request {
  /** As it was said. */
  said: Phrase
  /** What is asked for, from its verb on. For a question or a remark, all of it. */
  action: Phrase
  mood: Mood
}

const ASSENT =
  /^(?:(?:y|yep|yup|nice|great|good|cool|perfect|thanks|hmm+|ah|uh|um|alright|right|sure|plus)\b[,.!]* ){0,2}/
const ADVERBS = '(?:(?:please|pls|plz|also|just|now|then|first|still|quickly|actually|really|maybe|always|ever) ){0,3}'

/** The words before the verb, tried in order. */
const OPENINGS: [RegExp, Mood][] = [
  [
    pattern`^(?:(?:don'?t|do not|never) forget(?: to| about)?|remember(?: to)?|(?:make|be) sure(?: to| that)?(?: you| we)?|ensure(?: that)?(?: you| we)?|always
      |you (?:forgot(?: to| about)?|need to|have to)|you (?:didn'?t|did not|haven'?t|have not|never)|why (?:didn'?t|haven'?t) you|why (?:did|have) you not
      |(?:did|have) (?:you|we)|(?:do|don'?t) we ${ADVERBS}(?:need|have) to|should(?:n'?t)? (?:we|you)|i (?:said|told you|asked you)(?: to)?(?! not| never| do)) ${ADVERBS}`,
    'reminder',
  ],
  [
    pattern`^(?:i (?:said|told you) )?(?:(?:you|we) )?(?:don'?t|do not|never|stop|avoid(?: to)?|not to|should(?:n'?t| not| never)|must not|no need to|let'?s not|why did you) ${ADVERBS}`,
    'ban',
  ],
  [
    pattern`^(?:(?:can|could|would|will) (?:you|we|u)|let'?s|let us|(?:you|we) ${ADVERBS}(?:should|must|can|could|(?:will |may )?need to|have to)
      |i(?:'d| would)? (?:want|like|need)(?: you)? to|feel free to|try to|go ahead and) ${ADVERBS}`,
    'order',
  ],
]

/** People leave out the comma before these: `if it works feel free to delete the notes`. */
const RUN_ON =
  /(?<=\w)(?<!\b(?:you|we|to|please|pls|just|always|how|why|what|when|where)) (?=(?:feel free to|go ahead and|don'?t forget|(?:can|could) you) )/
const JOINT = new RegExp(
  pattern`,? (?:and then|and|then|but|also|so|because|otherwise) |[,;:] |\.{2,} ?|…| [-–—+&]+ | ?[()] ?|${RUN_ON}`,
  'g',
)
const OPENS_REQUEST =
  /^(?:don'?t|do not|never|can|could|let'?s|did|do|make sure|ensure|remember|feel free|go ahead|you|we|i|draft)\b/

/** A sentence is split only where a new request, an aside or a reason begins, so `update the README and the docs` stays whole. */
export function splitRequests(sentence: Phrase): Request[] {
  const { norm } = sentence
  const joints = [...norm.matchAll(JOINT)].filter(({ index, 0: joint }) => {
    return /[()]|because|otherwise/.test(joint) || opensRequest(norm.slice(index + joint.length))
  })
  const isAsked = isQuestion(norm)
  return [undefined, ...joints].flatMap((joint, at) => {
    const said = sentence.cut(joint ? joint.index + joint[0].length : 0, joints[at]?.index)
    return said.text ? [toRequest(said.without(ASSENT).without(LEAD_IN), isAsked)] : []
  })
}

function opensRequest(rest: string): boolean {
  const bare = rest.replace(LEAD_IN, '')
  const [first = '', second] = bare.split(/[ ,.?!]+/, 2)
  // In `lint and format`, each verb is a request. In `the code and test files`, the second is a noun.
  return OPENS_REQUEST.test(bare) || (isImperativeVerb(first) && (!second || isImperative(bare)))
}

function toRequest(said: Phrase, isAsked: boolean): Request {
  for (const [opening, mood] of OPENINGS)
    if (opening.test(said.norm)) return { said, action: said.without(opening), mood }
  const verb = said.norm.split(' ', 1)[0] ?? ''
  const isOrder = isImperative(said.norm) || (isVerb(verb) && !isAsked)
  return { said, action: said, mood: isOrder ? 'order' : isAsked ? 'question' : 'remark' }
}
