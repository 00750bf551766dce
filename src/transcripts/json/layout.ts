import { decode } from '../../text/encoding.js'

/**
 * Whether a log that opens with these bytes has one record a line. If not, it is an array or pretty-printed JSON.
 * The second line has its say, because the first may be the damaged one.
 */
export function hasRecordPerLine(head: Buffer): boolean {
  const [opening = '', second = ''] = decode(head)
    .split(/[\r\n]/)
    .filter((line) => line.trim() !== '')
  const first = opening.trim()
  const ending = first.at(-1) ?? ''
  if (/^\[\s*(?:[[{\]]|$)/.test(first)) return second.startsWith('[') && !'[,'.includes(ending)
  if (!first.startsWith('{')) return true
  const continues = /^\s*"|^\s+[[{]/.test(second) || (ending === '[' && second.trimEnd().endsWith(','))
  return ending === '}' || !continues
}
