// Splits a sentence's template into clauses, and each clause into its core and the limits around it.

import { pattern } from '../language/lexicon.js'
import type { Name } from './names.js'
import { isNames, NEVER, whole } from './phrases.js'
import { isNegative, reworded } from './rewordings.js'
import { LIMIT, OPENING_LIMIT, readLimits, type Setting } from './setting.js'

export interface Clause {
  /** The whole template. */
  text: string
  /** What is to be done or left undone, in the active voice. It is empty if the clause has only limits. */
  core: string
  /** The limits before the core, which hold for the rest of the sentence. */
  opening: Setting
  /** The limits after the core. */
  closing: Setting
  /** A colon follows it. */
  introduces: boolean
  /** It was in brackets. */
  aside: boolean
}

const ASIDE = / ?\( ([^()]{1,400}) \)/g
const EXAMPLES = /^(?:e\.g\.?,?|for example,?|like|such as|including) /
const APPOSITION = /^(?:i\.e\.?,?|via|using|with|run) /
const SEPARATOR = /(?:^| )([;:—])(?= |$)| (?=[❌✅])/
/** Between a choice and a task: `use N0, not N1, and then add the parser`. */
const BESIDE_CHOICE = pattern`(?<=\b(?:not|instead of) N\d+)(?:,|,? (?:and then|and|then)) (?=(?:add|install|fix|try|retry|redo|continue|finish|update|remove|run it|do it)\b)
  |(?:, and|,? but) (?=use N\d+,? (?:not|instead of) N)`
/** A second directive in the same clause: `never run N0, use N1`. */
const TURN = new RegExp(
  pattern`(?<!e\.g\.?|example)(?:,| and| but|, and|, but|, so) (?=(?:never|do not|don't|avoid|no) (?!N\d+$)|always |keep (?:it|them) in sync )|, so (?=run N)
  |(?<=\b(?:before|after) [^,]+),? and (?=(?:run )?N\d+ (?:before|after) )|${BESIDE_CHOICE}`.source,
)
const TURN_TO_ADVICE =
  /(?:,? (?:and|but)|,) (?=(?:just |only |instead,? )?(?:use|prefer|go through) )|, (?=(?:just )?run )/

const REASON = pattern`,? (?:because|since|so that|so|otherwise|or else|as (?:it|they|this)|or it|or you|or the(?! N\d)|or(?= (?:\S+ ){1,3}(?:will|won't|fails|breaks|crashes))|which) .*
  |, (?:it|it's|it'll|they|they're|that|that's|this|the(?! N\d)|we're|i|last time|even|as|especially) .*| even (?:if|when|for) .*`
/** A reason that contains an exception, or is true only at this moment. */
const UNBINDING_REASON = / (?:unless|except) | already (?:running|up|done|installed|built)\b/
export const AIM = / (?:in order )?to (?:avoid|prevent|ensure|keep|catch|make sure) .*/
const PURPOSE = /,? (?:in order )?to (?:verify|check|confirm|validate|regenerate|update|fix|format) .*/

/** Words that stress a rule or say that it holds everywhere. */
const EMPHASIS = new RegExp(
  pattern`^(?:(?:and|but|also|so|then|no,|nope,|ok|okay|oh|hey|wait,|remember,|actually|again|important|critical|finally|additionally|✅),? )+
  |(?<![\w-])(?:please|pls|just|directly|straight|here|again|anymore|ever|strictly|absolutely|anywhere|everywhere|yourself|exclusively|manually|locally
  |at all(?: times)?|from now on|going forward|as a rule|in (?:the )?future|(?:every|each) time(?= before| after|$)|by hand|under any circumstances|for any reason|for anything
  |instead(?! of)|(?:in|for|on|across|throughout) (?:this|the|our) (?:repo|repository|project|codebase|monorepo)(?! root))(?![\w-])|,? (?:always|with no exceptions|thanks|thank you|thx)$`
    .source,
  'g',
)
/** What to do about a check's findings. */
const FIXING = /,? and (?:then )?(?:fix|address|resolve) (?!N\d)(?:(?! before | after ).)*/
const AT_THE_END =
  /\b(?:at the end of (?:each|every|the|a|your) (?:task|turn|session|work)|as (?:the|a|your) (?:last|final) step)\b/
const UNPROMPTED = /(?:^| )(?:automatically|proactively|on your own(?: initiative)?|unprompted|autonomously)\b/

const OPENS_WITH_LIMIT = new RegExp(`^(?:${OPENING_LIMIT.source}|to\\b)`)
/** A reason, as in `on Windows it fails`, and no limit. */
const PLACED_STATEMENT = /^(?:on|in|under|with|for) [^,]* (?:it|they|this) \w+/
const CLOSING_LIMIT = new RegExp(`,? (?:and |but )?(?=${LIMIT.source})`)
const DIRECTIVE = pattern`${NEVER}|always|(?:you|we) (?:must|should|need|have)|also|first|make sure|be sure|remember|ensure|verify|run|re-?run|execute
  |use|read|follow|prepare|stage|keep|consult|automatically|update|regenerate|rebuild|pass`
const MAIN_AFTER_COMMA = new RegExp(`, (?=(?:${DIRECTIVE.source})\\b)`)
const MAIN_AFTER_SPACE =
  /(?<! you| we| to| or| and|^\w+) (?=(?:always|never|do not|don't|run|make sure|(?:you|we) (?:must|should|need to|want to))\b)/
/** A purpose that covers all that a tool is for, and so is no condition. */
export const WHOLE_PURPOSE = pattern`(?:for|as|to) (?:everything|all [\w-]+(?: [\w-]+){0,2}|(?:the |our |your |its )?(?:N\d+ |js )?(?:package|dependency) manage\w+
  |(?:(?:install|manage|add)(?:ing)? |managing )?(?:an? |new |the )?(?:N\d+ )?(?:packages?|dependenc(?:y|ies)|deps)|installs|search(?:ing)?|type (?:casting|casts|assertions?)|logging|debug(?:ging)?(?: output)?|(?:task|issue) tracking|format(?:ting)?|lint(?:ing)?)`
/** The same for a program that runs others, such as `uv run`. */
export const RUNNING_PURPOSE = pattern`(?:for|to|when) (?:run |running |execute |executing )?(?:an? |the |all |any )?(?:N\d+ |python )?(?:scripts?|tests|commands)`
const IS_WHOLE_PURPOSE = whole(
  pattern`${WHOLE_PURPOSE}|${RUNNING_PURPOSE}|to (?:ensure|keep|avoid|prevent|maintain) .*`,
)

export function splitClauses(template: string, names: readonly Name[]): Clause[] {
  const asides: string[] = []
  const flat = template.replace(ASIDE, (_, inner: string, at: number) => {
    const inline = inlineAside(inner, template.slice(0, at))
    return inline ?? ` A${asides.push(inner) - 1}`
  })
  const pieces = flat.split(SEPARATOR)
  return pieces.flatMap((piece = '', at) => {
    if (at % 2) return []
    const own = splitTurns(piece.replace(/ ?A\d+/g, '').trim()).map((text) => toClause(text, names))
    const last = own.at(-1)
    if (last) last.introduces = pieces[at + 1] === ':'
    const bracketed = Array.from(piece.matchAll(/A(\d+)/g), ([, index]) => asides[Number(index)] ?? '')
    return [...own, ...bracketed.flatMap((text) => splitClauses(text, names).map((each) => ({ ...each, aside: true })))]
  })
}

/** The words that take the place of brackets, unless they hold a clause of their own. */
function inlineAside(inner: string, before: string): string | undefined {
  const followsMoment = /\bbefore (?:[a-z]+ ){0,3}(?:commit\w*|push\w*|pr|finishing|done)$/.test(before)
  if (!followsMoment && /^(?:not|never) (?:N\d|from|in|at)|^or N\d+$/.test(inner))
    return `, ${inner.replace(/ [—;] .*/, '')}`
  const listed = inner
    .replace(EXAMPLES, '')
    .replace(APPOSITION, '')
    .replace(/,? etc\.?$/, '')
  if (!isNames(listed)) return undefined
  if (followsMoment) return EXAMPLES.test(inner) ? ' such as' : ` : ${listed}`
  if (/(?:N\d+(?: cli| binary| tool| command)?|\bin tests)$/.test(before)) return ''
  return ` ${EXAMPLES.test(inner) ? 'such as' : 'namely'} ${listed}`
}

function splitTurns(text: string): string[] {
  const start = OPENS_WITH_LIMIT.test(text) ? (mainStart(text) ?? text.length) : 0
  const [first = '', ...rest] = text
    .slice(start)
    .split(TURN)
    .flatMap((part) => (isNegative(reworded(withoutEmphasis(part))) ? part.split(TURN_TO_ADVICE) : part))
  return [text.slice(0, start) + first, ...rest].filter(Boolean)
}

/** Where the main clause starts, after opening limits. */
function mainStart(text: string): number | undefined {
  const found = MAIN_AFTER_COMMA.exec(text) ?? MAIN_AFTER_SPACE.exec(text) ?? /, (?!or |and )(?=[^,]*$)/.exec(text)
  return found ? found.index + found[0].length : undefined
}

function toClause(text: string, names: readonly Name[]): Clause {
  const said = withoutEmphasis(text).replace(AT_THE_END, 'before finishing')
  const { opening, main } = splitOpening(said, names)
  const reason = REASON.exec(main)
  const stated = reworded(withoutEmphasis(main.slice(0, reason?.index).replace(UNPROMPTED, '').replace(FIXING, '')))
  const limit = CLOSING_LIMIT.exec(stated)
  const core = stated.slice(0, limit?.index)
  const limits = limit ? stated.slice(limit.index + limit[0].length) : ''
  const closing = limits ? readLimits(limits.replace(AIM, '').replace(PURPOSE, ''), names) : {}
  if (UNBINDING_REASON.test(reason?.[0] ?? '') || / just (?:because|to) /.test(text)) closing.unknown = true
  if (isNegative(core) && UNPROMPTED.test(main)) closing.asked = true
  return {
    text,
    core: isNegative(core) ? core.replace(AIM, '') : core,
    opening,
    closing,
    introduces: false,
    aside: false,
  }
}

function splitOpening(text: string, names: readonly Name[]): { opening: Setting; main: string } {
  if (!OPENS_WITH_LIMIT.test(text) || PLACED_STATEMENT.test(text)) return { opening: {}, main: text }
  const read = (limits: string): Setting => (IS_WHOLE_PURPOSE.test(limits) ? {} : readLimits(limits, names))
  const all = read(text)
  const start =
    all.unknown || !/^[^,]*$|, (?:or |and |N\d+$)[^,]*$/.test(text) || MAIN_AFTER_COMMA.test(text)
      ? mainStart(text)
      : undefined
  if (start === undefined) return { opening: all, main: '' }
  return { opening: read(text.slice(0, start).replace(/,? $/, '')), main: text.slice(start) }
}

function withoutEmphasis(text: string): string {
  return text
    .replace(EMPHASIS, '')
    .replace(/ {2,}/g, ' ')
    .replace(/ (?=,)|^[ ,]+|[ ,]{1,4}$/g, '')
}
