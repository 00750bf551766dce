import { wordSet } from '../../../events/text/word-set.js'
import { CLAUSE_START, type SpeechAct, speechAct } from './speech-acts.js'
import { isFiller, isNegation, NEGATED, stem } from './vocabulary.js'

export type EntityType = 'number' | 'money' | 'time' | 'date' | 'email' | 'url' | 'id'

/** A value in a request. A reflex names its type, and so holds for values never seen. */
export interface Entity {
  type: EntityType
  text: string
}

export interface UtteranceWord {
  /** What it is compared by: a stem or an entity's type, marked if it is negated. */
  term: string
  /** How it is shown in a pattern. */
  shown: string
  role: 'content' | 'filler' | 'entity' | 'negation'
  negated?: true
}

export interface UtteranceClause {
  act: SpeechAct
  words: UtteranceWord[]
  /** In a request, the first word of what is asked for. */
  action?: UtteranceWord
}

/** A parsed request. */
export interface Utterance {
  /** The text without differences of case, width, spacing and punctuation. */
  phrase: string
  words: UtteranceWord[]
  clauses: UtteranceClause[]
  entities: Entity[]
}

interface Token {
  text: string
  /** Where its match starts in the text. */
  at: number
  entity?: EntityType
  isPunctuation?: true
}

/** A hyphen is a sign only where it joins nothing: in `-5`, but not in `A-5` or `3-5`. */
const SIGN = String.raw`(?:(?<![\da-z-])[-−])?`

/** Entities that hold punctuation, and so must be found before words are. Each repeat is bounded. */
const ENTITY_PATTERNS: Record<Exclude<EntityType, 'id'>, string> = {
  url: String.raw`https?://[!-~]{0,499}[\w/]`,
  email: String.raw`[\w.+-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){1,4}`,
  date: String.raw`(?:\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{2,4}|\d\d?(?:st|nd|rd|th))\b`,
  time: String.raw`(?:\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d)\b`,
  money: String.raw`${SIGN}\p{Sc}\d{1,15}(?:[.,]\d{1,3}){0,5}`,
  number: String.raw`${SIGN}\d{1,30}(?:[.,]\d{1,15}){0,5}\b`,
}

/** Letters and digits, alone or joined. Each repeat is bounded. */
const ID_CANDIDATE = /(?<![a-z\d])[a-z\d]{1,40}(?:[-_/][a-z\d]{1,40}){0,9}/gi

/** The shapes of an identifier, such as an order's. */
const IDS = [
  // A-991, INV/2026/7
  /^[a-z][a-z\d]*[-_/].*\d/i,
  // 991-A and 12-AB-34, but not 10-minute
  /^\d+[-_](?:[a-z]{1,2}$|.*[a-z].*\d)/i,
  // A991 and 1Z999AA1, but not mp3 or 401k
  /^(?=(?:\D*\d){3}).*[a-z]\d/i,
  // 555-0100 and 112-334-9, but not the range 3-5
  /^(?:\d+(?:-\d+){2,}|\d{1,3}-\d{4,}|\d+-0\d+|\d{5,}-\d{1,4})$/,
]

/** "May" is left out, as is "one": both are more often something else. */
const DATES = wordSet(`monday tuesday wednesday thursday friday saturday sunday today tomorrow yesterday tonight
  january february march april june july august september october november december`)
const NUMBERS = wordSet(`two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty
  sixty seventy eighty ninety hundred thousand`)

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`
/** A longer run of letters is a hash or the like. Cutting it up keeps keys short. */
const MAX_WORD_CHARS = 40

/** Between numbers, a slash or a spaced dash is no mere punctuation: `6 / 2` is not `6 - 2`. */
const OPERATOR = String.raw`[+*=%<>×÷^]|(?<=\d ?)/(?= ?\d)|(?<=\d )[-−](?= \d)`

const WORD = String.raw`(?:(?![${UNSPACED}])[\p{L}\p{N}])(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}]){0,${MAX_WORD_CHARS}}`

const TOKEN_PATTERNS = {
  ...ENTITY_PATTERNS,
  unspaced: `[${UNSPACED}]+`,
  word: String.raw`${WORD}(?:\+\+|#)?|\p{Extended_Pictographic}|\p{RI}{2}|${OPERATOR}`,
  punctuation: '[.,;:!?。、]',
}
const KINDS = Object.keys(TOKEN_PATTERNS)
/** One group for each of `KINDS`. */
const TOKEN = new RegExp(`(${Object.values(TOKEN_PATTERNS).join(')|(')})`, 'giu')

/** Made on first use, since it loads ICU data. */
let segmenter: Intl.Segmenter | undefined

export function parseUtterance(text: string): Utterance {
  const plain = text.replace(/['’ʼ`´\u00ad\u200b\ufeff]/g, '').normalize('NFKC')
  const tokens = tokenise(plain)
  const kept = tokens.filter(({ isPunctuation }) => !isPunctuation)
  const joined = withIds(tokens, plain)
  const parts = splitAtPunctuation(joined).map(markNegated)
  return {
    phrase: kept.map((token) => token.text.toLowerCase()).join(' ') || text.trim(),
    words: parts.flat(),
    clauses: parts.flatMap(splitAtConjunctions).map(toClause),
    entities: joined.flatMap(({ entity, text }) => (entity ? [{ type: entity, text }] : [])),
  }
}

function tokenise(text: string): Token[] {
  return [...text.matchAll(TOKEN)].flatMap((match): Token[] => {
    const { 0: text, index: at } = match
    const kind = KINDS[match.indexOf(text, 1) - 1]
    if (kind === 'punctuation') return [{ text, at, isPunctuation: true }]
    if (kind === 'unspaced') return splitUnspaced(text).map((word) => ({ text: word, at }))
    return [{ text, at, entity: kind === 'word' ? wordEntityType(text.toLowerCase()) : (kind as EntityType) }]
  })
}

function splitUnspaced(text: string): string[] {
  segmenter ??= new Intl.Segmenter('en', { granularity: 'word' })
  return Array.from(segmenter.segment(text), ({ segment }) => segment)
}

/** The type of an entity that is spelled as a word. */
function wordEntityType(word: string): EntityType | undefined {
  if (DATES.has(word)) return 'date'
  return NUMBERS.has(word) ? 'number' : undefined
}

/** Joins the tokens of each identifier. A whole word in one, as in "covid-19", also stays a word. */
function withIds(tokens: Token[], text: string): Token[] {
  let joined = tokens
  for (const { 0: id, index: at } of text.matchAll(ID_CANDIDATE)) {
    if (!IDS.some((pattern) => pattern.test(id))) continue
    const end = at + id.length
    const inside = joined.filter((token) => token.at < end && token.at + token.text.length > at)
    const isOtherEntity = inside.some(
      (token) => token.at < at || token.entity === 'time' || (token.entity && token.text.length >= id.length),
    )
    const last = inside.at(-1)
    if (!last || isOtherEntity) continue
    const whole: Token = { text: text.slice(at, Math.max(end, last.at + last.text.length)), at, entity: 'id' }
    const words = inside.filter((token) => !token.entity && /^[a-z]{4,}$/i.test(token.text))
    joined = joined.toSpliced(joined.indexOf(last) + 1 - inside.length, inside.length, ...words, whole)
  }
  return joined
}

function splitAtPunctuation(tokens: Token[]): UtteranceWord[][] {
  const clauses: UtteranceWord[][] = [[]]
  for (const token of tokens) {
    if (token.isPunctuation) clauses.push([])
    else clauses.at(-1)?.push(toWord(token))
  }
  const kept = clauses.filter((clause) => clause.length > 0)
  // "Cancel it? No!": a bare negation at the end takes back what came before.
  const endsInRefusal = kept.at(-1)?.every(({ role }) => role === 'negation')
  return endsInRefusal ? [...kept.slice(0, -2), kept.slice(-2).flat()] : kept
}

function toWord({ text, entity }: Token): UtteranceWord {
  if (entity) {
    // A reflex for "order 991" also holds for "order A-991".
    const term = `<${entity === 'id' ? 'number' : entity}>`
    return { term, shown: term, role: 'entity' }
  }
  const shown = text.toLowerCase()
  if (isNegation(shown)) return { term: NEGATED, shown, role: 'negation' }
  return isFiller(shown) ? { term: shown, shown, role: 'filler' } : { term: stem(shown), shown, role: 'content' }
}

/** "Don't cancel" must not count as "cancel". A negation marks the next content word, or else the clause's last. */
function markNegated(clause: UtteranceWord[]): UtteranceWord[] {
  const negated = new Set<UtteranceWord | undefined>()
  let last: UtteranceWord | undefined
  let negating = false
  for (const word of clause) {
    if (word.role === 'negation') negating = true
    if (word.role !== 'content') continue
    if (negating) negated.add(word)
    negating = false
    last = word
  }
  if (negating) negated.add(last)
  return clause.map((word) =>
    negated.has(word) ? { ...word, term: NEGATED + word.term, shown: `!${word.shown}`, negated: true } : word,
  )
}

function splitAtConjunctions(words: UtteranceWord[]): UtteranceWord[][] {
  const starts = words.flatMap((word, at) =>
    at === 0 || CLAUSE_START.test(`${word.shown} ${words[at + 1]?.shown ?? ''}`) ? [at] : [],
  )
  return starts.map((start, index) => words.slice(start, starts[index + 1]))
}

function toClause(words: UtteranceWord[]): UtteranceClause {
  const { act, from } = speechAct(words.map(({ shown, negated }) => (negated ? shown.slice(1) : shown)))
  const action = act === 'request' ? words.slice(from).find(({ role }) => role === 'content') : undefined
  return { act, words, action }
}
