// Whether a rule in a message is the person's own order to the agent. Nobody reviews a correction before it holds, so
// this is stricter than the extractor, whose doubtful finds only wait in a queue. Pure.

import { readable } from '../asked.js'
import { TAKES_BACK } from './wording.js'

/** People type less than this. Code blocks are not counted, since a correction often follows a pasted error. */
const MAX_TYPED_CHARS = 2000
/** With the colon that introduces it, which then introduces nothing else. */
const CODE_BLOCK = /:?\s{0,4}```[^`]*(?:```|$)/g
/** A heading, a tag on a line of its own, or a role to play: the marks of a document, or of a program's prompt. */
const COMPOSED = /^#{1,6} |^<\/?[\w-]+>$|(?:^|[.!] )you are (?:an?|the) |^(?:system|assistant|user|human): /im
/** What may stand before a colon when the speaker's own rules follow it. */
const OWN_LABEL =
  /\b(?:again|important|notes?|reminder|remember|rules?|constraints?|correction|things?|points|btw|fyi|also|please|no|wrong|stop|time|now on|forward|future|told you|i said|(?:claude|agents|gemini)\.md|memory)\W{0,3}$/i
/** Before a colon in the rule's own sentence, these show that the rule has begun, and that details or a reason follow. */
const RULE_WORD = /\b(?:never|don['’]?t|not|stop|always|use|run|before|after|instead)\b/i
const REPORTED = /(?<!\b(?:i|we)(?: just| already)? )\b(?:says|said|wrote|writes|reads|claims|suggests|suggested)\b/i
/** The person asks what to make of the words, so they are someone else's, or not yet decided. */
const ASKS_OPINION =
  /\b(?:is (?:he|she|that|this) (?:right|true|correct)|are they right|agree|thoughts|you think)\?|\bwdyt\b/i

/** `start` and `end` are the place of the rule's words in the message. */
export function isAddressedToAgent(message: string, start: number, end: number): boolean {
  const typed = message.replace(CODE_BLOCK, '\n\n')
  if (typed.length > MAX_TYPED_CHARS || COMPOSED.test(typed) || ASKS_OPINION.test(typed)) return false
  if (TAKES_BACK.test(readable(message.slice(start)))) return false
  // A paragraph belongs to the colon that ends the one before it.
  const paragraphs = message
    .slice(0, start)
    .replace(CODE_BLOCK, '\n\n')
    .split(/(?<![:\s])\s*\n\s*\n/)
  const before = paragraphs.at(-1) ?? ''
  const [opening] = labelsIn(message.slice(start, end))
  if (opening !== undefined && !OWN_LABEL.test(opening) && (REPORTED.test(opening) || !RULE_WORD.test(opening)))
    return false
  return !REPORTED.test(before) && labelsIn(before).every((label) => OWN_LABEL.test(label))
}

function labelsIn(text: string): string[] {
  return text
    .replace(/`[^`]*`/g, 'code')
    .split(/:\**(?:\s|$)/)
    .slice(0, -1)
}
