export interface Token {
  /** `name` is a quoted identifier; `word` is a bare one or a keyword. */
  type: 'word' | 'name' | 'string' | 'number' | 'parameter' | 'symbol'
  /** Without its quotes. */
  text: string
  /** A word in lower case, or a symbol. Empty for the rest, so that no literal is taken for a keyword. */
  word: string
  /** It stood in double quotes, which keep a name's case in PostgreSQL and make a string in MySQL. */
  doubleQuoted?: boolean
  start: number
}

const TOKEN = new RegExp(
  [
    /(?<skip>\s+|--[^\n]*|\/\*[\s\S]*?(?:\*\/|$))/,
    /'(?<string>(?:[^'\\]|\\[\s\S]|'')*)'?/,
    /\$(?<tag>[A-Za-z_]*)\$(?<body>[\s\S]*?)(?:\$\k<tag>\$|$)/,
    /"(?<quoted>(?:[^"]|"")*)"?/,
    /`(?<backticked>[^`]*)`?/,
    /(?<number>\d+(?:\.\d+)?(?![\p{L}\d_]))/u,
    /(?<word>[\p{L}\d_][\p{L}\p{N}_$]*)/u,
    /(?<symbol>::|<>|!=|<=|>=|\|\||->>?)/,
    /(?<parameter>\?|[$:@]+\w+|%s)/,
  ]
    .map(({ source }) => source)
    .concat('[^]')
    .join('|'),
  'gu',
)

/** Splits SQL of any dialect, however broken, into tokens. An unclosed quote or comment runs to the end. */
export function tokenize(sql: string): Token[] {
  const tokens: Token[] = []
  for (const match of sql.matchAll(TOKEN)) {
    const { skip, string, body, quoted, backticked, number, word, parameter } = match.groups ?? {}
    if (skip !== undefined) continue
    const start = match.index
    const literal = string ?? body
    const name = quoted ?? backticked
    if (literal !== undefined) tokens.push({ type: 'string', text: literal, word: '', start })
    else if (name !== undefined)
      tokens.push({ type: 'name', text: name, word: '', doubleQuoted: name === quoted, start })
    else if (number) tokens.push({ type: 'number', text: number, word: '', start })
    else if (parameter) tokens.push({ type: 'parameter', text: parameter, word: '', start })
    else tokens.push({ type: word ? 'word' : 'symbol', text: match[0], word: match[0].toLowerCase(), start })
  }
  return tokens
}

/** The tokens of each statement. */
export function statementsOf(tokens: Token[]): Token[][] {
  const statements: Token[][] = [[]]
  for (const token of tokens) {
    if (token.word === ';') statements.push([])
    else statements.at(-1)?.push(token)
  }
  return statements.filter((statement) => statement.length > 0)
}

/** Words that are syntax in every common dialect, and so never name a table, column or alias when bare. */
export const KEYWORDS: ReadonlySet<string> = new Set(
  `select from where group by having order limit offset fetch union intersect except all distinct as on using join inner
  left right full outer cross natural lateral and or not in is null like ilike between exists case when then else end asc
  desc nulls true false insert into values update set delete returning with recursive over partition window any some
  interval escape collate conflict do nothing duplicate for table create alter drop top only regexp unknown default
  current_date current_time current_timestamp current_user separator straight_join qualify`.split(/\s+/),
)

export function isIdentifier(token: Token | undefined): token is Token & { type: 'word' | 'name' } {
  return token?.type === 'name' || (token?.type === 'word' && !KEYWORDS.has(token.word))
}
