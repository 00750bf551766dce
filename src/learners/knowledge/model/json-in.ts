/** Keys in single quotes or in none open a value too, so that it is seen to be damaged. `[ ]` is a checkbox. */
const OPENS_RECORDS = /(?:\[\s*)?\{\s*(?:["']|\w{1,40}:)|\[\]/g

/** The offset just past the bracket that closes the one at `start`. */
function endOfValue(text: string, start: number): number | undefined {
  let depth = 0
  let inString = false
  for (let at = start; at < text.length; at++) {
    const char = text.charAt(at)
    if (inString && char === '\\') at++
    else if (char === '"') inString = !inString
    else if (!inString && '{['.includes(char)) depth++
    else if (!inString && '}]'.includes(char) && --depth === 0) return at + 1
  }
  return undefined
}

/**
 * The JSON objects and lists of objects that stand in some prose, fenced or not. Gives undefined if one of them never
 * closes or, with nothing sound after it, is damaged: its inner parts are not to be taken for the whole.
 */
export function jsonIn(text: string): unknown[] | undefined {
  const values: unknown[] = []
  let [from, isDamaged] = [0, false]
  for (const { index } of text.matchAll(OPENS_RECORDS)) {
    if (index < from) continue
    const end = endOfValue(text, index)
    if (end === undefined) return undefined
    from = end
    try {
      values.push(JSON.parse(text.slice(index, end)))
      isDamaged = false
    } catch {
      isDamaged = true
    }
  }
  return isDamaged ? undefined : values
}
