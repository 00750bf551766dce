import { Phrase, type Range, type Source } from './phrase.js'
import { DROPPED, withoutPictographs } from './pictographs.js'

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

function mask(text: string, pattern: RegExp): string {
  return text.replace(pattern, (found) => found.charAt(0) + 'x'.repeat(found.length - 2) + found.slice(-1))
}

/** ASCII only, because lowering some other letters changes the length of the string. */
function lowered(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()).replace(/[’‘ʼ]/g, "'")
}

/** Reads the lines of one wrapped paragraph as a single phrase. */
export function proseOf(source: Source, lines: readonly Range[]): Phrase {
  const raw = withoutPictographs(lines.map(({ start, end }) => source.text.slice(start, end)).join(' '))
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
  return new Phrase({ source, text, shape: lowered(mask(mask(text, CODE), QUOTED)), offsets })
}
