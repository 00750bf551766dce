import type { CauseName } from '../causes.js'

/** Wording that shows a cause. `§` in a pattern stands for the culprit's name, quoted or bare. */
export interface Symptom {
  cause: CauseName
  patterns: RegExp[]
  /** The cause when the wording is there but names nothing in the call, if that is another one. */
  otherwise?: CauseName
}

/** One place in an output where a symptom shows. */
export interface Sign {
  symptom: Symptom
  line: string
  /** Missing when the pattern has no `§`: the culprit is then whatever the line mentions. */
  name?: string
}

const NAME = '[\'"`‘“]?(?<name>[^\\s\'"`‘’“”]{1,200})[\'"`’”]?'
/** An output repeats an error for each bad argument; the first few are enough. */
const MAX_SIGNS = 4
const MAX_LINE_CHARS = 400
const compiled = new Map<RegExp, Search>()

interface Search {
  whole: RegExp
  /** For a pattern that opens with a name, which every word could be: what follows it, which is quick to rule out. */
  rest?: RegExp
}

/** Every sign of these symptoms in the text, in the order of the list. */
export function* signsIn(text: string, symptoms: readonly Symptom[]): Generator<Sign> {
  for (const symptom of symptoms) {
    for (const pattern of symptom.patterns) {
      const { whole, rest } = compile(pattern)
      if (rest && !rest.test(text)) continue
      for (let count = 0, from = 0; count < MAX_SIGNS; count++) {
        whole.lastIndex = from
        const match = whole.exec(text)
        if (!match) break
        from = whole.lastIndex
        yield { symptom, line: lineAround(text, match.index, match[0].length), name: match.groups?.name }
      }
    }
  }
}

function compile(pattern: RegExp): Search {
  const known = compiled.get(pattern)
  if (known) return known
  const { source, flags } = pattern
  // A name that opens a pattern starts at a word's edge, which also keeps the search linear.
  const whole = new RegExp(source.replace(/^§/, '(?<!\\S)§').replace('§', NAME), `gm${flags}`)
  const search = { whole, rest: source.startsWith('§') ? new RegExp(source.slice(1), `m${flags}`) : undefined }
  compiled.set(pattern, search)
  return search
}

function lineAround(text: string, index: number, length: number): string {
  const start = Math.max(text.lastIndexOf('\n', index) + 1, index - MAX_LINE_CHARS)
  const end = text.indexOf('\n', index + length)
  return text.slice(start, Math.min(end < 0 ? text.length : end, index + length + MAX_LINE_CHARS)).trim()
}
