/** Whether a value is a JSON object, and so neither null nor an array. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** The value of a JSON text, or undefined if the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** Sets a field whose name comes from outside, and so may be `__proto__`. */
export function setField(object: Record<string, unknown>, name: string, value: unknown): void {
  if (name !== '__proto__') object[name] = value
  else Object.defineProperty(object, name, { value, enumerable: true, writable: true, configurable: true })
}

/** Far deeper than any real call, and shallow enough for code that recurses over one. */
export const MAX_DEPTH = 100
/** Room for a conversation of a hundred thousand messages. Parsed, this many can take some hundreds of megabytes. */
const MAX_VALUES = 1_000_000

const [QUOTE, COMMA, BACKSLASH] = [0x22, 0x2c, 0x5c]
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d]

/**
 * The limit that JSON text is past, if any. Ask before parsing: megabytes of brackets take gigabytes to parse. It uses
 * no library's scanner, because every hook runs it and loading one would slow them all.
 */
export function exceededLimit(text: string): string | undefined {
  let [depth, values] = [0, 0]
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index)
    if (code === QUOTE) index = closingQuote(text, index)
    else if (code === CLOSE_OBJECT || code === CLOSE_LIST) depth--
    else if (code === OPEN_OBJECT || code === OPEN_LIST || code === COMMA) {
      if (code !== COMMA && ++depth > MAX_DEPTH) return `nested deeper than the limit of ${MAX_DEPTH} levels`
      if (++values > MAX_VALUES) return `larger than the limit of ${MAX_VALUES} values`
    }
  }
  return undefined
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0
    while (text.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++
    if (backslashes % 2 === 0) return at
  }
  return text.length
}
