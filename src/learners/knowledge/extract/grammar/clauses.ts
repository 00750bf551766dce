import type { Sentence } from '../read.js'
import type { Phrase } from '../text/phrase.js'
import { type Force, forceOf, isQuestion } from './mood.js'

/** What joins a clause to the one before it. */
export type Joint = 'stop' | 'dash' | 'semicolon' | 'colon' | 'cell'

/** A part of a sentence between strong punctuation. */
export interface Clause {
  phrase: Phrase
  sentence: Sentence
  joint: Joint
  /** Set when the clause tells someone what to do. */
  force?: Force
  /** The title of its table column. */
  column?: string
}

const JOINT = /; |: | ?— ?| (?:–|--?|→|->|=>) | ?\| ?/g

function jointOf(mark: string): Joint {
  if (mark.includes('|')) return 'cell'
  if (mark.startsWith(';')) return 'semicolon'
  return mark.startsWith(':') ? 'colon' : 'dash'
}

/** `git checkout -- file` and `npm test -- --watch` hold no dash of punctuation. */
function isArgument(outline: string, mark: RegExpExecArray): boolean {
  return mark[0] === ' -- ' && /^(?:-|\S{0,80}[./]\w|\.)/.test(outline.slice(mark.index + mark[0].length))
}

/** Lessons and facts each ask for a sentence's clauses. */
const known = new WeakMap<Sentence, readonly Clause[]>()

/** Splits a sentence at dashes, semicolons, colons and the bars of a table row. */
export function clausesOf(sentence: Sentence): readonly Clause[] {
  const clauses = known.get(sentence) ?? split(sentence)
  known.set(sentence, clauses)
  return clauses
}

function split(sentence: Sentence): Clause[] {
  const { phrase: whole, block } = sentence
  const { outline } = whole
  const marks = [...outline.matchAll(JOINT)].filter(
    (mark) => !isArgument(outline, mark) && (block.kind === 'row' || !mark[0].includes('|')),
  )
  const rowStart = block.runs[0]?.[0]?.start ?? whole.start
  return [undefined, ...marks].flatMap((mark, index) => {
    const phrase = whole.cut(mark ? mark.index + mark[0].length : 0, marks[index]?.index)
    if (!phrase.text) return []
    const asks = index === marks.length && isQuestion(outline)
    const column =
      block.columns?.[whole.source.text.slice(rowStart, Math.min(phrase.start, rowStart + 2000)).split('|').length - 1]
    return {
      phrase,
      sentence,
      joint: mark ? jointOf(mark[0]) : 'stop',
      force: asks ? undefined : forceOf(phrase.outline),
      column,
    }
  })
}
