/**
 * Whether a log that opens with these bytes has one record a line. If not, it is an array or pretty-printed JSON.
 * The second line has its say, because the first may be the damaged one.
 */
export function hasRecordPerLine(head: Buffer): boolean {
  const [opening = '', second = ''] = firstLines(head.toString(), 2)
  const first = opening.trim()
  const ending = first.at(-1) ?? ''
  if (/^\[\s*(?:[[{\]]|$)/.test(first)) return second.startsWith('[') && !'[,'.includes(ending)
  if (!first.startsWith('{')) return true
  const continues = /^\s*"|^\s+[[{]/.test(second) || (ending === '[' && second.trimEnd().endsWith(','))
  return ending === '}' || !continues
}

function firstLines(text: string, count: number): string[] {
  const lines: string[] = []
  for (const [line] of text.matchAll(/[^\r\n]+/g)) if (line.trim() !== '' && lines.push(line) === count) break
  return lines
}
