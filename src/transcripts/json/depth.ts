const [QUOTE, BACKSLASH] = [0x22, 0x5c]
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d]

/** Whether JSON text nests deeper than `levels`. Ask before parsing: megabytes of brackets take gigabytes to parse. */
export function nestsPast(text: string, levels: number): boolean {
  if (!hasBrackets(text, levels + 1)) return false
  let depth = 0
  for (let index = 0; index < text.length && depth <= levels; index++) {
    const code = text.charCodeAt(index)
    if (code === QUOTE) index = closingQuote(text, index)
    else if (code === OPEN_OBJECT || code === OPEN_LIST) depth++
    else if (code === CLOSE_OBJECT || code === CLOSE_LIST) depth--
  }
  return depth > levels
}

/** Most records have too few brackets to be deep, and a search for those is much quicker than a scan. */
function hasBrackets(text: string, wanted: number): boolean {
  let found = 0
  for (const bracket of ['{', '[']) {
    for (let at = text.indexOf(bracket); at >= 0 && found < wanted; at = text.indexOf(bracket, at + 1)) found++
  }
  return found === wanted
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0
    while (text.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++
    if (backslashes % 2 === 0) return at
  }
  return text.length
}
