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

/** Groups are numbered, not named: V8 builds an object for the names at every match. */
const TOKEN = new RegExp(
  [
    /(\s+|--[^\n]*|\/\*[\s\S]*?(?:\*\/|$))/.source,
    /'((?:[^'\\]|\\[\s\S]|'')*)'?/.source,
    String.raw`\$([A-Za-z_]*)\$([\s\S]*?)(?:\$\3\$|$)`,
    /"((?:[^"]|"")*)"?/.source,
    /`([^`]*)`?/.source,
    /(\d+(?:\.\d+)?(?![\p{L}\d_]))/u.source,
    /([\p{L}\d_][\p{L}\p{N}_$]*)/u.source,
    /::|<>|!=|<=|>=|\|\||->>?/.source,
    /(\?|[$:@]{1,3}\w+|%s)/.source,
    '[^]',
  ].join('|'),
  'gu',
)

/** Splits SQL of any dialect, however broken, into tokens. An unclosed quote or comment runs to the end. */
export function tokenize(sql: string): Token[] {
  return [...sql.matchAll(TOKEN)].filter(([, spaceOrComment]) => spaceOrComment === undefined).map(tokenOf)
}

function tokenOf(match: RegExpExecArray): Token {
  const start = match.index
  const { 0: text, 2: string, 4: dollarQuoted, 5: quoted, 6: backticked, 7: number, 8: word, 9: parameter } = match
  const literal = string ?? dollarQuoted
  const name = quoted ?? backticked
  if (literal !== undefined) return { type: 'string', text: literal, word: '', start }
  if (name !== undefined) return { type: 'name', text: name, word: '', start, doubleQuoted: name === quoted }
  if (number || parameter) return { type: number ? 'number' : 'parameter', text, word: '', start }
  return { type: word ? 'word' : 'symbol', text, word: text.toLowerCase(), start }
}

/** A name with the quotes that it stood in. */
export function quotedName({ type, text, doubleQuoted }: Token): string {
  if (type !== 'name') return text
  return doubleQuoted ? `"${text}"` : `\`${text}\``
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
