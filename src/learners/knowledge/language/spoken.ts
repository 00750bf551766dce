// Says in plain words a rule that was shouted, mistyped, asked for or put as a complaint, so that one grammar reads all.

import { isFunctionWord, isImperativeVerb, pattern } from './lexicon.js'

/** A sentence of a chat, as an instruction file would put it. */
export interface PlainWording {
  text: string
  /** The user says that they have said it before. */
  insists: boolean
  /** It was put as a complaint about what the agent did: `why did you commit that?` */
  complains: boolean
}

type Rewrite = [wording: RegExp, plain: string]

/** Matches in any case, since the names in a sentence must keep theirs. */
function anyCase({ source }: RegExp, flags = ''): RegExp {
  return new RegExp(source, `i${flags}`)
}

function inAnyCase(rewrites: readonly Rewrite[]): Rewrite[] {
  return rewrites.map(([wording, plain]) => [anyCase(wording), plain])
}

const CODE = /(`[^`]{1,400}`)/
const SHOUTED_WORD = /(?<![\w./=$-])(?:--)?[A-Z][A-Z'-]*(?![\w/=]|\.\w)/g
const MISSPELLINGS = Object.entries({
  "don't": "dont|do'nt|don t|dnt|donot|do no",
  "shouldn't": 'shouldnt',
  never: 'nevr|nver|neve|nevre|neever|never,? never',
  always: 'alway|allways|alwyas|alwasy|alwais|alaways',
  commit: 'comit|commmit|committ|commti',
  please: 'pls|plz|plese|please,? please',
  you: 'u',
  '': 'fucking|fuckin|freaking|frigging|goddamn|damn|bloody|effing|the (?:hell|fuck|heck)',
}).map(([word, wrong]): Rewrite => [new RegExp(`(?<![\\w./-])(?:${wrong})(?![\\w/-]|\\.\\w)`, 'gi'), word])

const INTERJECTIONS =
  anyCase(pattern`^(?:(?:ugh+|argh+|dude|bro|man(?=,)|wtf|ffs|omg|jesus|god|for (?:the love of \w+|\w+'?s? sake|crying out loud)|come on|hey|hmm+|nah|nope|noo+|yeah|yep|yes|ok|okay|nice|great
  |thanks|sorry|btw|also|and|but|so|oh|please|seriously|honestly|(?:wrong|stop|wait|no)(?=[,!:]| -| —)
  |no(?= (?:no|don't|do not|never|stop|use|we|you|i|always)\b))\b[\s,.!:—-]*){1,8}`)
const CLOSING_INTERJECTION = /,? (?:ffs|lol|smh|ugh+|wtf|omg|dude|bro|seriously|for \w+'?s? sake)(?=\W*$)/i
const TOLD = pattern`i(?:'ve| have)?(?: already| just| literally)? (?:said(?: this| it)?|(?:told|asked) you(?: this)?|keep (?:saying|telling you))
  (?: (?:before|already|earlier|yesterday|twice|(?:\w+ ){1,2}times))*`
const INSISTS =
  anyCase(pattern`^(?:(?:(?:like|as) )?${TOLD}|how many times(?: (?:do|must|have) i (?:have to |need to )?(?:tell you|told you|say (?:it|this)))?
  |for the (?:\w+ )?(?:last|\w+th|third|second) time|(?:once |yet )?again(?=[,:!])|i repeat|reminder(?=:))\b[\s,:!—-]*(?:that (?=you |we )|to )?
  |[,\s]+(?:(?:like|as) )?${TOLD}(?=\W*$)`)

/** A choice between two calls in the code is about one place, so a name has no brackets. */
const NAME = /`[^`()]+`|[\w-]+/
const YOU_TO = "i(?: really)?(?: want| need| expect|(?:'d| would) (?:like|prefer|rather)| prefer)(?: that| if)? you"
const REQUESTS = inAnyCase([
  [
    pattern`^(?:can|could|would|will) (?:you|we)(?: please)?(?: just)? (?:not(?! just| simply| also| see)|avoid(?= \w+ing)) (.+?)\?*$`,
    "don't $1",
  ],
  [
    pattern`^(?:can|could|would|will) (?:you|we)(?: please)?(?: just)? ((?:stop|quit) \w+ing\b.*?|(?:always|never) .+?)\?*$`,
    '$1',
  ],
  [
    pattern`^(?:can|could|would|will) you(?: please)?(?: just)? (use \S+(?: \S+)?,? (?:instead of|rather than|not) .+?)\?*$`,
    '$1',
  ],
  [pattern`^${YOU_TO}(?: to)? (?=(?:always|never|stop) )`, ''],
  [
    pattern`^${YOU_TO} (?:not to|to not|not|didn't|don't) |^(?:not|never) to |^avoid to |^i don't (?:ever )?want you to `,
    "don't ",
  ],
  [pattern`^(?:make sure|be sure|remember|ensure)(?: that)?(?: (?:you|we|to))? (?=(?:always|never) )`, ''],
  [/^you(?:'re| are) (?:not|never) (?:allowed|supposed|permitted) to /, 'never '],
  [/^it(?:'?s| is) always (?:better|best|safer) to /, 'always '],
  [
    /^i(?:'d| would) (?:rather|prefer (?:that|if)) you (?:asked|checked with me|ask)(?: me)?(?: first)? before /,
    'always ask me before ',
  ],
  [pattern`^(${NAME}) is wrong,? use (${NAME})[.!]?$`, 'use $2, not $1'],
  [pattern`^((?:don't|do not|never) use ${NAME}) (?=use )`, '$1, '],
  [/^(in (?:this|our) (?:repo|repository|project|codebase|team)),? (we [^,.!?]+)[.!]?$/, '$2 $1'],
  [/^only (commit|push|merge|deploy) (?=when |if |after )/, '$1 only '],
  [/^next time,? (?=[a-z]+ )(?!the |it |i |you |we |this |that )(.+)/, '$1 from now on'],
  [pattern`^(?:remember|don't forget|do not forget) to `, 'always '],
  [pattern`^(?:it'?s |(?:(?:it|that) )?should be |i meant )?(?!do )(${NAME}),? not (${NAME})[.!]?$`, 'use $1, not $2'],
  [/^`[^`]+` before `[^`]+`/, 'run $&'],
])

/** One asks why these were done only to object. Of any other deed, the question may be a real one. */
const OBJECTIONABLE = pattern`(?:commit(?:t(?:ed|ing))?|check(?:ed|ing)? in) (?!(?:it|that|this|them|already|now|so|to|on|with|without|before|again)\b(?! files?))
  |(?:commit(?:t(?:ed|ing))?|push(?:ed|ing)?)(?: \w+)? (?:to|on) (?:main|master)\b|force[- ]push|amend|hard-?cod|(?:skipp?|bypass|disabl)\w* (?:the )?(?:\S+ )?(?:tests?|hooks?|lint)`
const COMPLAINTS = inAnyCase([
  [
    pattern`^why (?:did|do|are|would) you(?: still| keep)? us(?:e|ing) (.+?) (?:instead of|and not|rather than) (.+?)[?!]*$`,
    'use $2, not $1',
  ],
  [
    pattern`^(?:why (?:do you keep|are you still)|you keep(?: on)?) ((?!getting|hitting|failing|seeing)\w+ing\b.*?)[?!]*$`,
    'stop $1',
  ],
  [pattern`^why (?:did|do|would) you (?:just )?(?=${OBJECTIONABLE})(.+?)[?!]*$`, "don't $1"],
  [pattern`^why are you (?=${OBJECTIONABLE})(.+?)[?!]*$`, 'stop $1'],
  [pattern`^why (?:did|are) you (\w+ .+?) again[?!]*$`, "don't $1"],
  [
    pattern`^(?:who (?:told|asked)|i (?:didn't|did not|never) (?:ask|tell|asked|told)) you to ((?:commit|push|merge|deploy|publish)\b.*?)[?!.]*$`,
    "don't $1 unless I ask",
  ],
  [pattern`^you (?:shouldn't|should not|should never) have committed `, "don't commit "],
])
const ASKS_WHY_USED = /^why (?:did|do|are) you us(?:e|ing) (.+?)[?!]*$/i
const NAMES_CHOICE = /^(?:(?:we|please|just|always) )?use\b|^(?:this|the) (?:repo|project) uses\b/i

const OCCASION = /^(?:when(?:ever)?|(?:every|each|any) ?time) (?:you|we) /i
/** A space, with the word before it and one after it that an object follows. */
const DIRECTIVE_START =
  /(?<=(?:^| )(\S{1,80})) (?=([a-z']+) (?:(?:it|them|the|an?|your|sure|me)\b|`|(?<=always |never |please |don't )))/g

/** `next` is the sentence after it, which can show that a question was an objection. */
export function plainWording(sentence: string, next = ''): PlainWording {
  const said = respelled(sentence).replace(INTERJECTIONS, '').replace(CLOSING_INTERJECTION, '')
  const stated = said
    .replace(INSISTS, '')
    .replace(INTERJECTIONS, '')
    .replace(/[!?]{2,}$/, (marks) => (marks.includes('?') ? '?' : ''))
    .replace(/,? (?:ok|okay|got it|understood|alright)\?$/i, '')
  const insists = INSISTS.test(said)
  const rule = insists ? stated.replace(/\?$/, '') : stated
  const complaint =
    rewritten(rule, COMPLAINTS) ??
    (NAMES_CHOICE.test(next) ? rewritten(rule, [[ASKS_WHY_USED, "don't use $1"]]) : undefined)
  return {
    text: complaint ?? rewritten(rule, REQUESTS) ?? withComma(rule),
    insists,
    complains: complaint !== undefined,
  }
}

/** `Whenever you add a flag document it` lacks the comma that shows where its directive starts. */
function withComma(text: string): string {
  if (!OCCASION.test(text) || text.includes(', ')) return text
  const start = [...text.matchAll(DIRECTIVE_START)].find(([, before = '', verb = '']) => {
    const opens = /^(?:always|never|please|don't)$/.test(verb) || isImperativeVerb(verb)
    return opens && (before === 'it' || !isFunctionWord(before.toLowerCase()))
  })
  return start ? `${text.slice(0, start.index)},${text.slice(start.index)}` : text
}

function rewritten(text: string, rewrites: readonly Rewrite[]): string | undefined {
  const [wording, plain = ''] = rewrites.find(([each]) => each.test(text)) ?? []
  return wording && text.replace(wording, plain)
}

/** Without common typos and swearing, and in lower case if it is all in capitals. Code stays as it is. */
function respelled(sentence: string): string {
  const pieces = sentence.replaceAll('’', "'").split(CODE)
  const isShouted = pieces.every((piece, at) => at % 2 === 1 || !/(?<![\w./-])[a-z]+(?![\w/-]|\.\w)/.test(piece))
  const mended = pieces.map((piece, at) => {
    if (at % 2 === 1) return piece
    const calm = isShouted ? piece.replace(SHOUTED_WORD, (word) => word.toLowerCase()) : piece
    return MISSPELLINGS.reduce((text, [wrong, word]) => text.replace(wrong, word), calm).replace(/ {2,}/g, ' ')
  })
  return mended.join('').trim()
}
