/** A comment, a string, a quoted name, a parameter or a word, or else one character. */
const TOKEN =
  /--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|'[^']*'?|"[^"]*"?|`[^`]*`?|\[[^\]]*\]?|\?\d*|[$:@#]?[\w$\u0080-\uffff]+|[^\s;]/g

/** The tokens of a statement, without comments and semicolons. A doubled quote splits a string in two. */
export function tokensOf(sql: string): RegExpExecArray[] {
  return [...sql.matchAll(TOKEN)].filter(([text]) => !text.startsWith('--') && !text.startsWith('/*'))
}
