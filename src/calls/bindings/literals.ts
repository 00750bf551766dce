// Rules out a match without running the expression, by the plain text that any match must contain.

/** An escape, a set in brackets, the opening of a group, a repetition, or any one character. */
const TOKEN =
  /\\[pPxu]\{[^{}]*\}|\\[pP].|\\x..|\\u....|\\\d+|\\.|\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]\\])*\]?|\((?:\?P?<\w+>|\?[a-zA-Z-]*[:)]?)?|(?:[*+?]|\{\d+,?\d*\})\??|./gsu
const FLAGS = /^\(\?.*\)$/
const REPETITION = /^(?:[*+?]|\{\d)/
const OPTIONAL = /^(?:[*?]|\{0)/
const LITERAL = /^(?:\\[^a-zA-Z\d]|[^\\[().^$|])/

/** False only if the expression cannot match the text. */
export function mayMatch(regex: string, text: string): boolean {
  // Quoting changes what every other character means, and a look-around is for the engine to refuse.
  if (/\\Q|\(\?<?[=!]/.test(regex)) return true
  const ignoresCase = /\(\?[a-zA-Z]*i/.test(regex)
  const searched = ignoresCase ? foldCase(text) : text
  const tokens = (regex.match(TOKEN) ?? []).filter((token) => !FLAGS.test(token)).reverse()
  return readAlternatives(tokens, (literal) => searched.includes(ignoresCase ? foldCase(literal) : literal))
}

/**
 * Takes tokens, which are in reverse, up to the end of their group. Tells if any alternative has all of its
 * literals.
 */
function readAlternatives(tokens: string[], has: (literal: string) => boolean): boolean {
  let [any, all, literal] = [false, true, '']
  for (let token = tokens.pop(); token !== undefined && token !== ')'; token = tokens.pop()) {
    const groupMayMatch = !token.startsWith('(') || readAlternatives(tokens, has)
    const repetition = REPETITION.test(tokens.at(-1) ?? '') ? (tokens.pop() ?? '') : ''
    const isRequired = !OPTIONAL.test(repetition)
    const isLiteral = LITERAL.test(token) && !REPETITION.test(token)
    if (isLiteral && isRequired) literal += token.replace(/^\\/, '')
    if (isLiteral && repetition === '') continue
    all &&= (groupMayMatch || !isRequired) && has(literal)
    literal = ''
    if (token === '|') [any, all] = [any || all, true]
  }
  return any || (all && has(literal))
}

/** Both ways, since some letters have two small forms and others two capitals. */
function foldCase(text: string): string {
  return text.toLowerCase().toUpperCase()
}
