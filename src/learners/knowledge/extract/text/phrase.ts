import type { Evidence } from '../../types.js'
import { LETTER } from '../grammar/words.js'

/** A turn or a file that is being read. */
export interface Source {
  text: string
  session: string
  turn: number
}

/** Offsets into a source; `end` is exclusive. */
export interface Range {
  start: number
  end: number
}

/** Cleaned text and its shape, with the source offset of each character. */
export interface Prose {
  source: Source
  text: string
  shape: string
  offsets: number[]
}

const BRACKETED = /\([^()]{0,400}\)/g
const LOOSE_AT_START = ' ,;:.!—–|'
const LOOSE_AT_END = `${LOOSE_AT_START}-?…。`

/** A stretch of prose that knows its place, so that whatever is cut from it can still be quoted verbatim. */
export class Phrase {
  /** For people: on one line, without emphasis marks. */
  readonly text: string
  /** For patterns: as long as `text`, in lower case, with the inside of code and quotations masked by `x`. */
  readonly shape: string
  private outlined: string | undefined

  constructor(
    private readonly prose: Prose,
    private readonly from = 0,
    private readonly to = prose.text.length,
  ) {
    this.text = prose.text.slice(from, to)
    this.shape = prose.shape.slice(from, to)
  }

  /** The shape with asides in brackets masked as well. */
  get outline(): string {
    this.outlined ??= this.shape.includes('(')
      ? this.shape.replace(BRACKETED, (aside) => `(${'x'.repeat(aside.length - 2)})`)
      : this.shape
    return this.outlined
  }

  get source(): Source {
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
    while (start < end && LOOSE_AT_START.includes(this.shape.charAt(start)) && !this.opensPath(start)) start++
    while (end > start && LOOSE_AT_END.includes(this.shape.charAt(end - 1))) end--
    return this.slice(start, end)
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

  /** Whether another phrase begins inside this one. */
  holds(other: Phrase): boolean {
    return this.source === other.source && this.start <= other.start && other.start < this.end
  }

  /** The parts between the matches of a global pattern, looking past code, quotations and brackets. */
  split(separator: RegExp): Phrase[] {
    const parts: Phrase[] = []
    let from = 0
    for (const match of this.outline.matchAll(separator)) {
      parts.push(this.cut(from, match.index))
      from = match.index + match[0].length
    }
    return [...parts, this.cut(from)].filter((part) => part.text)
  }

  /** The dot of `.env` or `./run` is no punctuation. */
  private opensPath(at: number): boolean {
    return /^\.[\w/]/.test(this.shape.slice(at, at + 2))
  }
}

/** Evidence for some phrases: one quote for each unbroken run of them, in the order of the input. */
export function evidenceOf(phrases: readonly Phrase[]): Evidence[] {
  const runs: (Range & { source: Source })[] = []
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
