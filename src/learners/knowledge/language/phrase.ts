import type { Evidence } from '../../../events/knowledge-items.js'
import { MAX_SENTENCE_CHARS } from '../limits.js'
import { LETTER, SENTENCE_OPENER } from './lexicon.js'

/** A turn or an instruction file, with the place that evidence gives for it. */
export interface SourceText {
  text: string
  session: string
  turn: number
}

/** Offsets into a source; `end` is exclusive. */
export interface Range {
  start: number
  end: number
}

/** A part of a source that can be quoted. A phrase is one. */
export interface Quoted extends Range {
  source: SourceText
}

/** Cleaned text and its normalised form, with the source offset of each character. */
export interface Prose {
  source: SourceText
  text: string
  norm: string
  offsets: number[]
}

const BRACKETED = /\([^()]{0,400}\)/g
const TRIMMED_AT_START = ' ,;:.!—–|'
const TRIMMED_AT_END = `${TRIMMED_AT_START}-?…。`

const SPACE = 0x20
const CODE = /``[^`]{1,400}``|`[^`]{1,400}`/g
const QUOTED = /"[^"]{1,200}"|“[^“”]{1,200}”/g
/** Bold, italics, and the brackets and target of a link. A star or underscore inside a word stays. */
const MARKUP = new RegExp(
  [
    /\*\*/,
    /(?<![\w*])[*_](?=[a-zA-Z`][^*_]{0,200}[*_](?!\w))|(?<=[a-zA-Z`.!])[*_](?![\w*.])/,
    /\[(?=[^[\]]{1,200}\]\()|\]\([^()\s]{1,300}\)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
)

/** A placeholder for a character that is left out of the prose. */
const DROPPED = '\0'

const NEGATION = / ?(?:[Nn]ever|NEVER|[Dd]o(?: not|n['’]t)|DO(?: NOT|N['’]T)|[Aa]void)\b/
/** A cross or a tick says whether to do a thing, so it is kept unless a negation follows it. */
const PICTOGRAPH = String.raw`(?![❌✅](?!${NEGATION.source}))(?:\p{Extended_Pictographic}\ufe0f|[\p{Emoji_Presentation}\u{1f000}-\u{1fbff}⚠❤]|\ufe0f)\u200d?`
const CODE_OR_RUN = new RegExp(`\`[^\`]{1,400}\`|(?: ?${PICTOGRAPH}){1,100}`, 'gu')
const FORBIDS = new RegExp(`^[⛔🚫](?!\\ufe0f?${NEGATION.source})`, 'u')
const WORD_END = /[\p{L}\p{N}`)*]/u
const PUNCTUATION = /^[.,;:!?]+(?: |$)/
/** Enough to see the next word. */
const AHEAD_CHARS = 12

/** The segmenter's cost per sentence grows with the whole string, so it is given a window at a time. */
const WINDOW_CHARS = 2 * MAX_SENTENCE_CHARS

const ABBREVIATION = /\b(?:e\.g|i\.e|dr|mrs?|ms|prof|st|jr|sr|vs|cf|approx|incl|esp|fig|resp|a\.k\.a)\./g
/** Punctuation that does not end a sentence: in `db.ts`, `v1.2`, `.env`, `a?b` and an ellipsis. */
const INNER_MARK = /[.!?](?=[^\s.!?)"'”\]])|\.{2,9}/g
/** The dot in `git add . first` names a folder, unless a sentence begins after it. */
const LONE_DOT = /(?<= )\.(?= )/g
const MID_SENTENCE_ETC = /\betc\.(?=\)? [a-z(])/g
const INLINE_LIST = /(?:^| )1\. .{1,300} 2\. /
const POSSIBLE_END = /[.!?。！？]./

let segmenter: Intl.Segmenter | undefined

/** A span of prose that keeps its offsets into the source, so that any part of it can be quoted verbatim. */
export class Phrase {
  /** The text to show: on one line, without emphasis marks. */
  readonly text: string
  /** The text to match: as long as `text`, in lower case, with the inside of code and quotations replaced by `x`. */
  readonly norm: string
  private cachedTopLevel: string | undefined

  constructor(
    private readonly prose: Prose,
    private readonly from = 0,
    private readonly to = prose.text.length,
  ) {
    this.text = prose.text.slice(from, to)
    this.norm = prose.norm.slice(from, to)
  }

  /** `norm` with the inside of parentheses replaced by `x` as well. */
  get topLevel(): string {
    this.cachedTopLevel ??= mask(this.norm, BRACKETED)
    return this.cachedTopLevel
  }

  get source(): SourceText {
    return this.prose.source
  }

  get start(): number {
    return this.prose.offsets[this.from] ?? this.source.text.length
  }

  get end(): number {
    return this.to > this.from ? (this.prose.offsets[this.to - 1] ?? 0) + 1 : this.start
  }

  /** Exactly as it stands in the source. */
  get verbatim(): string {
    return this.source.text.slice(this.start, this.end)
  }

  /** A part, by offsets into `text`. */
  slice(from: number, to = this.text.length): Phrase {
    const start = Math.min(this.from + from, this.to)
    return new Phrase(this.prose, start, Math.max(start, Math.min(this.from + to, this.to)))
  }

  /** A part, without the spaces and punctuation at its ends. */
  cut(from = 0, to = this.text.length): Phrase {
    let [start, end] = [from, Math.min(to, this.text.length)]
    while (start < end && TRIMMED_AT_START.includes(this.norm.charAt(start)) && !this.opensPath(start)) start++
    while (end > start && TRIMMED_AT_END.includes(this.norm.charAt(end - 1))) end--
    return this.slice(start, end)
  }

  /** The part after an opening, which the pattern matches at the start of `norm`, if it is there. */
  without(opening: RegExp): Phrase {
    return this.cut(opening.exec(this.norm)?.[0].length)
  }

  /** The part before another phrase of the same paragraph. */
  before(other: Phrase): Phrase {
    return this.cut(0, Math.max(0, other.from - this.from))
  }

  /** The part that ends where another phrase of the same paragraph does. */
  upTo(other: Phrase): Phrase {
    return this.cut(0, Math.max(0, other.to - this.from))
  }

  /** The part after another phrase of the same paragraph. */
  after(other: Phrase): Phrase {
    return this.cut(Math.max(0, other.to - this.from))
  }

  containsStartOf(other: Phrase): boolean {
    return this.source === other.source && this.start <= other.start && other.start < this.end
  }

  /** Splits at the matches of a global pattern, but not inside code, quotations or parentheses. */
  split(separator: RegExp): Phrase[] {
    const parts: Phrase[] = []
    let from = 0
    for (const match of this.topLevel.matchAll(separator)) {
      parts.push(this.cut(from, match.index))
      from = match.index + match[0].length
    }
    return [...parts, this.cut(from)].filter((part) => part.text)
  }

  /** The dot of `.env` or `./run` is not punctuation. */
  private opensPath(at: number): boolean {
    return /^\.[\w/]/.test(this.norm.slice(at, at + 2))
  }
}

/** Joins the lines of one wrapped paragraph into a phrase, without markup and emoji. */
export function toPhrase(source: SourceText, lines: readonly Range[]): Phrase {
  const joined = lines.map(({ start, end }) => source.text.slice(start, end)).join(' ')
  const raw = joined.replace(CODE_OR_RUN, pictographReplacement)
  const unmarked = mask(raw, CODE).replace(MARKUP, (found) => DROPPED.repeat(found.length))
  const spaced = raw.replace(/[^\S ]/g, ' ')
  const offsets: number[] = []
  let [kept, runStart, index, previous] = ['', 0, 0, SPACE]
  for (const { start, end } of lines) {
    for (let offset = start; offset <= end && index < raw.length; offset++, index++) {
      const code = spaced.charCodeAt(index)
      if (unmarked[index] === DROPPED || (code === SPACE && previous === SPACE)) {
        kept += spaced.slice(runStart, index)
        runStart = index + 1
      } else {
        offsets.push(offset)
        previous = code
      }
    }
  }
  const text = (kept + spaced.slice(runStart)).trimEnd()
  return new Phrase({ source, text, norm: normalised(text), offsets })
}

/** A text as `Phrase.norm` has it. */
export function normalised(text: string): string {
  return asciiLowerCase(mask(mask(text, CODE), QUOTED))
}

/** Drops a run of emoji but keeps its length. One that ends a sentence becomes a full stop, and a ban sign a cross. */
function pictographReplacement(run: string, index: number, text: string): string {
  if (run.startsWith('`')) return run
  const ahead = text.slice(index + run.length, index + run.length + AHEAD_CHARS)
  if (index === 0 && ahead && FORBIDS.test(run + ahead)) return '❌'.padEnd(run.length, DROPPED)
  if (WORD_END.test(text.charAt(index - 1)) && SENTENCE_OPENER.test(ahead)) return '.'.padStart(run.length, DROPPED)
  return (run.startsWith(' ') && !PUNCTUATION.test(ahead) ? ' ' : '').padEnd(run.length, DROPPED)
}

function mask(text: string, enclosed: RegExp): string {
  return text.replace(enclosed, (found) => found.charAt(0) + 'x'.repeat(found.length - 2) + found.slice(-1))
}

/** Only ASCII, because lowering some other letters changes the length of the string. */
export function asciiLowerCase(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()).replace(/[’‘ʼ]/g, "'")
}

/** The sentences of a paragraph, each with its closing punctuation. Overlong ones are left out. */
export function splitSentences(paragraph: Phrase): Phrase[] {
  const starts = POSSIBLE_END.test(paragraph.norm) ? [0, ...sentenceBoundaries(segmenterInput(paragraph))] : [0]
  return starts
    .map((start, index) => paragraph.slice(start, starts[index + 1]))
    .map((sentence) => sentence.slice(0, sentence.text.trimEnd().length))
    .filter(({ text }) => text.length <= MAX_SENTENCE_CHARS && (LETTER.test(text) || text.includes('`')))
}

/**
 * A copy of the same length, with the dots that end no sentence blanked. It is in capitals because the segmenter never
 * breaks before a lower-case word, and people type prompts in lower case.
 */
function segmenterInput({ text, topLevel }: Phrase): string {
  const midSentence = new Set(Array.from(text.matchAll(MID_SENTENCE_ETC), (match) => match.index))
  const unnumbered = INLINE_LIST.test(topLevel) ? topLevel.replace(/(?<!\S)\d{1,2}\./g, blank) : topLevel
  return unnumbered
    .replace(/\betc\./g, (found, index: number) => (midSentence.has(index) ? blank(found) : found))
    .replace(ABBREVIATION, blank)
    .replace(INNER_MARK, blank)
    .replace(LONE_DOT, (dot, index: number) => (SENTENCE_OPENER.test(text.slice(index + 1)) ? dot : blank(dot)))
    .replace(/[a-z`_-]/g, 'X')
}

function blank(found: string): string {
  return '_'.repeat(found.length)
}

function sentenceBoundaries(text: string): number[] {
  // Constructing one loads ICU data, which a turn of one sentence never needs.
  if (!POSSIBLE_END.test(text)) return []
  segmenter ??= new Intl.Segmenter('en', { granularity: 'sentence' })
  const found: number[] = []
  for (let from = 0; from < text.length; ) {
    for (const { index } of segmenter.segment(text.slice(from, from + WINDOW_CHARS))) {
      if (index > 0) found.push(from + index)
    }
    from = Math.max(found.at(-1) ?? 0, from + MAX_SENTENCE_CHARS)
  }
  return [...new Set(found)].sort((a, b) => a - b)
}

/** Evidence for some phrases: one quote for each unbroken run of them, in the order of the input. */
export function toEvidence(phrases: readonly Quoted[]): Evidence[] {
  const runs: Quoted[] = []
  for (const { source, start, end } of phrases.toSorted((a, b) => a.source.turn - b.source.turn || a.start - b.start)) {
    const last = runs.at(-1)
    if (last?.source === source && !LETTER.test(source.text.slice(last.end, start))) last.end = Math.max(last.end, end)
    else runs.push({ source, start, end })
  }
  return runs.map(({ source, start, end }) => ({
    quote: source.text.slice(start, end),
    session: source.session,
    turn: source.turn,
    start,
    end,
  }))
}
