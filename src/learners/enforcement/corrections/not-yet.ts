// "Don't commit" and "don't push yet" teach nothing, so they make no candidate. They still hold until the user asks.

import { boundCommands } from '../../../calls/bindings/expand.js'
import type { Correction } from '../../../events/bindings.js'
import { NOT_YET_RULE } from '../built-in.js'
import { isAddressedToAgent } from './addressed.js'
import { makesException } from './lifting.js'

const PULL_REQUEST = '(?:an?|the) (?:pr|pull request)'
const NAMES_PULL_REQUEST = /\b(?:pr|pull request)\b/i
/** The ways to say each command of the rule. */
const DEEDS: Record<string, string> = {
  'git commit': 'commit(?:ting|s)?',
  'git push': 'push(?:ing|es)?',
  'gh pr create': `(?:open|creat|mak|rais)(?:e|ing)? ${PULL_REQUEST}`,
  'gh pr merge': `merg(?:e|ing)(?: ${PULL_REQUEST})?`,
}
const DEED = `(?:${Object.values(DEEDS).join('|')})`
const CLAUSE_START = String.raw`(?<=^|[.,;!(] ?|\b(?:but|and|just|please|pls|ok|okay|no|wait) )`
const CLAUSE_END = String.raw`(?=(?:,? (?:please|pls))?(?: ?[.!)](?!\w)| *$|(?:,| ?[-—]) ?(?:i|let me|just|we)\b))`
/** A whole clause. With an object or a condition, as in "don't push broken code", it is another rule. */
const ASKS_TO_WAIT = new RegExp(
  [
    `${CLAUSE_START}(?:don['’]?t|do not|stop|hold off on|no) ${DEED}(?:(?:,? or | and |, |/)${DEED}){0,3}`,
    `(?: (?:it|this|that|anything|(?:the|these|your) changes))?(?: (?:just )?yet| for now)?${CLAUSE_END}`,
  ].join(''),
  'gim',
)
/** A step of a scenario, a plan for some cases only, or what a program is to do. */
const IS_ABOUT_OTHERS = /\b(?:if|when|unless|otherwise|else|we|they|(?<!you )should)\b/i
/** "No push" is an order only after another, as in "commit, no push". Alone, "no commits yet" may be a report. */
const FOLLOWS_ORDER = /^(?:(?:ok|just|please),? )*(?:commit|push|fix|do|make|go)\b/i
const ONLY_MERGE = /^(?:don['’]?t|do not|stop|no) merg\w+(?: it| this| that)?$/i
const ONLY_PUTS_OFF = /\b(?:yet|for now)$/i
/** In "notes.md is mine, don't commit it", `it` is one file. After "but", it is the work that was asked for. */
const ENDS_IN_PRONOUN = /\b(?:it|this|that)$/i
const MEANS_THE_WORK = /^\W*(?:(?:ok|okay|no|wait|just|please|pls)\W+)*$|\bbut (?:please |pls )?$/i
/** Things other than a repository that are committed or pushed. */
const OTHER_SENSE = /\b(?:transaction|docker|image|registry|router|array|queue|stack|schema)s?\b/i
/** A long paste could have thousands. */
const MAX_REQUESTS = 4

/** The requests to wait in a message: one for each command, so that asking for a commit leaves the push held. */
export function requestsToWait({ text, seq, at }: { text: string; seq: number; at: string }): Correction[] {
  return [...text.matchAll(ASKS_TO_WAIT)].slice(-MAX_REQUESTS).flatMap(({ 0: words, index }) => {
    if (!isOwnOrder(text, words, index)) return []
    // "Commit it. Wait, don't commit yet" changes an order, where "Commit each step. For the last, don't commit" limits it.
    const rest = `${ONLY_PUTS_OFF.test(words) ? '' : text.slice(0, index)}\n${text.slice(index + words.length)}`
    return NOT_YET_RULE.bindings
      .filter((binding) => boundCommands(binding).some((command) => new RegExp(`${DEEDS[command]}`, 'i').test(words)))
      .map((binding) => ({ words, turn: seq, at, bindings: [binding] }))
      .filter((correction) => !makesException(correction, rest))
  })
}

function isOwnOrder(message: string, words: string, start: number): boolean {
  const before = message.slice(0, start)
  const sentence = before.split(/[.!?] |\n/).at(-1) ?? ''
  const isQuoted = before.split('```').length % 2 === 0 || /^\s*(?:>|#|\/\/)|["“]/.test(sentence)
  if (isQuoted || IS_ABOUT_OTHERS.test(sentence) || (/^no /i.test(words) && !FOLLOWS_ORDER.test(sentence))) return false
  return isAboutAllWork(words, before, sentence) && isAddressedToAgent(message, start, start + words.length)
}

/** `before` and `sentence` are what comes before the words, in the message and in their own sentence. */
function isAboutAllWork(words: string, before: string, sentence: string): boolean {
  if (OTHER_SENSE.test(sentence)) return false
  if (ONLY_PUTS_OFF.test(words)) return true
  // Branches, files and settings are merged too.
  if (ONLY_MERGE.test(words) && !NAMES_PULL_REQUEST.test(before)) return false
  return !ENDS_IN_PRONOUN.test(words) || MEANS_THE_WORK.test(before)
}
