import { isIdentifier, quotedName, type Token } from './tokens.js'
import { findUnquotedValues } from './unquoted-values.js'

interface TableReference {
  /** With its schema, and in its own case: MySQL tells `Singer` from `singer`. */
  id: string
  name: string
  /** With its quotes, if it has any. */
  quoted?: string
}

interface ColumnReference {
  column: string
  /** As written, with its qualifier. */
  name: string
  /** Without its qualifier and with its quotes, if it has any. */
  quoted?: string
  /** The tables that it could belong to. */
  tables: string[]
}

export interface References {
  tables: TableReference[]
  columns: ColumnReference[]
  functions: string[]
}

/** One SELECT, or the statement itself. */
interface Query {
  outer?: Query
  /** `table` is missing for a subquery, a function or a common table expression, whose columns are unknown. */
  sources: { alias: string; table?: string; position: number }[]
  aliases: Set<string>
  clause: string
}

interface Mention {
  query: Query
  token: Token
  qualifier?: Token
  clause: string
}

const CLAUSES = new Set(
  'select from join on using where group having order limit set values returning into update'.split(' '),
)
const SOURCE_CLAUSES = new Set(['from', 'join', 'into', 'update'])
const SET_OPERATORS = new Set(['union', 'intersect', 'except'])

/** Each column is weighed against each table in sight, so past these a statement's columns are let go. */
const MAX_TABLES = 64
const MAX_MENTIONS = 400

/** Finds the tables, columns and functions of one statement, with aliases resolved. It tolerates broken SQL. */
export function referencesOf(tokens: Token[]): References {
  return new Reader(tokens).read()
}

class Reader {
  private readonly found: References = { tables: [], columns: [], functions: [] }
  private readonly mentions: Mention[] = []
  private readonly commonTables = new Set<string>()
  /** One entry for each open parenthesis. */
  private readonly open: { query: Query; clause: string; isSource: boolean; isCall: boolean }[] = []
  private query: Query = newQuery()
  private index = 0
  private readonly values: Set<Token>

  constructor(private readonly tokens: Token[]) {
    this.values = findUnquotedValues(tokens)
  }

  read(): References {
    for (let token = this.peek(0); token; token = this.tokens[++this.index]) {
      if (token.word === '(') this.enter()
      else if (token.word === ')') this.leave()
      else if (SET_OPERATORS.has(token.word)) this.query = newQuery(this.query.outer)
      else if (CLAUSES.has(token.word)) this.startClause(token.word)
      else if (token.word === ',' && this.query.clause === 'on' && this.open.at(-1)?.query !== this.query) {
        this.query.clause = 'from'
      } else if (isIdentifier(token)) this.identifier(token)
    }
    if (this.found.tables.length > MAX_TABLES) return this.found
    for (const mention of this.mentions.slice(0, MAX_MENTIONS)) {
      const column = resolve(mention)
      if (column) this.found.columns.push(column)
    }
    return this.found
  }

  private peek(offset: number): Token | undefined {
    return this.tokens[this.index + offset]
  }

  private startClause(word: string): void {
    const before = this.peek(-1)?.word ?? ''
    // Not clauses: EXTRACT(x FROM y), IS DISTINCT FROM, FOR UPDATE, DO UPDATE, ON DUPLICATE KEY UPDATE.
    const inCall = this.open.at(-1)?.isCall && this.open.at(-1)?.query === this.query
    if (inCall || (word === 'from' && before === 'distinct')) return
    if (word === 'update' && /^(?:for|do|key|on)$/.test(before)) this.query.clause = 'limit'
    else if (word === 'select' && this.query.clause === 'into') this.query = newQuery(this.query.outer, word)
    else this.query.clause = word === 'using' && this.peek(1)?.word !== '(' ? 'from' : word
  }

  private enter(): void {
    const { query } = this
    const before = this.peek(-1)
    const isSource = this.expectsSource()
    this.open.push({ query, clause: query.clause, isSource, isCall: isIdentifier(before) || before?.word === 'over' })
    if (/^(?:select|with|values|insert|update|delete)$/.test(this.peek(1)?.word ?? '')) {
      this.query = newQuery(isSource || before?.word === 'as' ? query.outer : query)
    }
  }

  private leave(): void {
    const closed = this.open.pop()
    if (!closed) return
    const wasSubquery = closed.query !== this.query
    this.query = closed.query
    this.query.clause = closed.clause
    if (closed.isSource && wasSubquery) this.addSource('', undefined)
  }

  private expectsSource(): boolean {
    const before = this.peek(-1)?.word ?? ''
    const inCall = this.open.at(-1)?.isCall && this.open.at(-1)?.query === this.query
    const opens = SOURCE_CLAUSES.has(before) || /^(?:,|\(|only|lateral|using)$/.test(before)
    return SOURCE_CLAUSES.has(this.query.clause) && opens && !inCall
  }

  private identifier(first: Token): void {
    const before = this.peek(-1)
    const isSource = this.expectsSource()
    const path = [first]
    while (this.peek(1)?.word === '.' && /^(?:word|name)$/.test(this.peek(2)?.type ?? '')) {
      path.push(this.peek(2) as Token)
      this.index += 2
    }
    const last = path.at(-1) ?? first
    const next = this.peek(1)
    if (isSource) this.source(path)
    else if (this.query.clause === '') this.commonTables.add(last.text.toLowerCase())
    else if (next?.word === '(') this.found.functions.push(last.text)
    else if (before?.word === 'as' || endsExpression(before)) this.query.aliases.add(last.text.toLowerCase())
    else if (!this.values.has(last) && !isOtherThanColumn(before, next)) {
      this.mentions.push({ query: this.query, token: last, qualifier: path.at(-2), clause: this.query.clause })
    }
  }

  private source(path: Token[]): void {
    const name = path.map(({ text }) => text).join('.')
    const isCall = this.peek(1)?.word === '(' && this.query.clause !== 'into'
    const isTable = !isCall && !this.commonTables.has(name.toLowerCase())
    const id = path.map((token) => (keepsCase(token) ? `"${token.text}"` : token.text)).join('.')
    const quoted = path.map(quotedName).join('.')
    if (isTable) this.found.tables.push({ id, name, ...(quoted !== name && { quoted }) })
    this.addSource(path.at(-1)?.text ?? '', isTable ? id : undefined)
  }

  private addSource(name: string, table: string | undefined): void {
    if (this.peek(1)?.word === 'as') this.index++
    const alias = isIdentifier(this.peek(1)) ? this.tokens[++this.index]?.text : undefined
    this.query.sources.push({ alias: alias ?? name, table, position: this.peek(0)?.start ?? 0 })
  }
}

function newQuery(outer?: Query, clause = ''): Query {
  return { outer, sources: [], aliases: new Set(), clause }
}

/** A name straight after a value is an alias, or a unit as in `INTERVAL 1 DAY`. */
function endsExpression(token: Token | undefined): boolean {
  return isIdentifier(token) || /^(?:string|number)$/.test(token?.type ?? '') || /^(?:\)|end)$/.test(token?.word ?? '')
}

/** A type, a typed literal, `t.*`, or a unit in `EXTRACT(year FROM`. */
function isOtherThanColumn(before: Token | undefined, next: Token | undefined): boolean {
  if (before?.word === '::' || next?.word === '.' || next?.type === 'string') return true
  return before?.word === '(' && next?.word === 'from'
}

function keepsCase(token: Token): boolean {
  return token.doubleQuoted === true && token.text !== token.text.toLowerCase()
}

function resolve({ query, token, qualifier, clause }: Mention): ColumnReference | undefined {
  // MySQL's HAVING sees only what was selected, so its "unknown column" says nothing of the table.
  if (clause === 'limit' || clause === 'having') return undefined
  const column = keepsCase(token) ? `"${token.text}"` : token.text.toLowerCase()
  let sources: Query['sources'] = []
  for (let level: Query | undefined = query; level; level = level.outer) {
    if (!qualifier && clause !== 'select' && clause !== 'where' && level.aliases.has(column)) return undefined
    // An ON clause cannot see the tables that are joined after it.
    sources.push(
      ...level.sources.filter(({ position }) => level !== query || clause !== 'on' || position < token.start),
    )
  }
  if (qualifier) sources = sources.filter(({ alias }) => alias === qualifier.text).slice(0, 1)
  else if (clause === 'where' && query.aliases.has(column)) return undefined
  const tables = sources.flatMap(({ table }) => table ?? [])
  if (tables.length === 0 || tables.length < sources.length) return undefined
  return {
    column,
    name: qualifier ? `${qualifier.text}.${token.text}` : token.text,
    ...(token.type === 'name' && { quoted: quotedName(token) }),
    tables: [...new Set(tables)].sort(),
  }
}
