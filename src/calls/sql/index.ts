import { digest } from '../../events/digest.js'
import { isRecord } from '../../events/json.js'
import { type ParsedInput, textField, wordsOfName } from '../family.js'
import { fieldIdentity } from '../json.js'
import { CHANGES, type Part, part, partKey, type Step } from '../part.js'
import { constructsOf } from './constructs.js'
import { type References, referencesOf } from './references.js'
import { isIdentifier, KEYWORDS, quotedName, statementsOf, type Token, tokenize } from './tokens.js'

const SQL_TOOL = /sql|^(?:db|database|postgres|postgresql|pg|mariadb|duckdb|bigquery|snowflake|clickhouse)$/
const SEARCH_TOOL = /^(?:search|web|docs|grep|ask)$/
const STATEMENT =
  /^[\s(]*(?:select\s|insert\s+into\s|update\s+\S+\s+set\s|delete\s+from\s|with\s+\S+\s+as\s*\(|(?:create|alter|drop)\s+(?:table|view|index)\s)/i
const DATABASE_FIELDS = ['database', 'db', 'connection', 'datasource', 'project_id', 'schema']
const ROLE_FIELDS = ['role', 'user', 'username']
const READS_OR_WRITES = /^(?:select|with|insert|update|delete|replace|\()$/
const INSPECTS = /^(?:show|desc|describe|explain|pragma)$/
const CATALOGUE = /^(?:information_schema|pg_|sqlite_)/i
const AGGREGATE = /^(?:count|sum|avg|min|max)$/i
const VALUES = new Set<Token['type']>(['string', 'number', 'parameter'])
/** A longer script is a migration or a dump; no one statement of it predicts the outcome. */
const MAX_STATEMENTS = 32
/** Bounds the look-ups that one statement costs. */
const MAX_VALUES = 48
/** PostgreSQL allows a table no more. */
const MAX_COLUMNS = 1600
const MAX_VALUE_CHARS = 120

/** A value that an INSERT gives a column. Without a list of columns, the column is its position. */
interface Inserted {
  column: string
  value: string
}

/** Tools that run SQL: known by their name, or by an argument that reads as a statement. */
export function parseSqlCall(tool: string, input: unknown): ParsedInput | undefined {
  const sql = sqlOf(tool, input)
  if (sql === undefined) return undefined
  // Each MCP server is its own database; other tools share their scope's.
  const database = [/^mcp__(.+?)__/.exec(tool)?.[1], textField(input, DATABASE_FIELDS)].filter(Boolean).join(' ')
  const parameters = isRecord(input) ? (input.params ?? input.parameters ?? input.values ?? input.args) : undefined
  const tokens = tokenize(sql)
  const role = textField(input, ROLE_FIELDS)
  return {
    family: 'sql',
    text: sql,
    canonicalInput: [database, tokens.filter(({ word }) => word !== ';').map(spelling), parameters],
    role,
    invalidatedBy: (_paths, [step]) => [
      CHANGES.schema,
      ...(step?.parts.find(({ kind }) => kind === 'value')?.invalidatedBy ?? []),
    ],
    steps: () => sqlSteps(tokens, database, Array.isArray(parameters) ? parameters.flat() : [], role),
  }
}

/** The SQL that a call runs, if its tool runs SQL. */
export function sqlOf(tool: string, input: unknown): string | undefined {
  const sql = typeof input === 'string' ? input : textField(input, ['sql', 'query', 'statement', 'input'])
  if (sql === undefined) return undefined
  const names = wordsOfName(tool)
  if (names.some((word) => SEARCH_TOOL.test(word))) return undefined
  return names.some((word) => SQL_TOOL.test(word)) || STATEMENT.test(sql) || textField(input, ['sql']) ? sql : undefined
}

/** One step for each statement. `database` tells apart the databases that one scope reaches. */
export function sqlSteps(
  script: Token[],
  database: string,
  parameters: readonly unknown[] = [],
  role?: string,
): Step[] {
  const statements = statementsOf(script)
  if (statements.length > MAX_STATEMENTS) return []
  let schemaChanged = false
  return statements.map((tokens) => {
    const step = statementStep(tokens, database && ` in ${database}`, parameters, role)
    if (schemaChanged) step.parts = step.parts.map((each) => ({ ...each, unsure: true }))
    schemaChanged ||= step.changes.includes(CHANGES.schema)
    return step
  })
}

function statementStep(tokens: Token[], suffix: string, parameters: readonly unknown[], role?: string): Step {
  const verb = tokens[0]?.word ?? ''
  const references = READS_OR_WRITES.test(verb) ? referencesOf(tokens) : describedTable(tokens)
  const table = references.tables[0]?.id ?? ''
  const words = tokens.map((token) => (token.type === 'name' ? quotedName(token) : written(token)))
  const parts = [
    ...nameParts(references, suffix, role),
    ...constructsOf(words).map(({ name }) => part('construct', name + suffix, name)),
    ...shapeParts(tokens, references, suffix),
    ...insertParts(tokens, references, suffix),
    ...insertedValues(tokens, parameters).map(({ column, value }) =>
      part('value', `${table}.${column}=${value}${suffix}`, value, {
        owner: column,
        invalidatedBy: [rowsKey(table, suffix), CHANGES.tables],
      }),
    ),
  ]
  const destructive = tokens.some(overwritesRows)
  return {
    words,
    parts: [...new Map(parts.map((each) => [`${each.key} ${each.name}`, each])).values()],
    role: 'decisive',
    destructive,
    writes: destructive || hasAny(tokens, 'into') || /^(?:create|alter)$/.test(verb),
    changes: verb === 'delete' ? [rowsKey(table, suffix)] : schemaChanges(tokens, suffix),
    readOnly: INSPECTS.test(verb) || references.tables.some(({ name }) => CATALOGUE.test(name)),
  }
}

/** The verb may stand anywhere, as in `WITH … DELETE`. `REPLACE(` is a function, and `FOR UPDATE` only locks. */
function overwritesRows({ word }: Token, index: number, tokens: Token[]): boolean {
  const isVerb = tokens[index + 1]?.word !== '(' && tokens[index - 1]?.word !== 'for'
  return isVerb && /^(?:update|delete|merge|replace|drop|truncate)$/.test(word)
}

function nameParts({ tables, columns, functions }: References, suffix: string, role?: string): Part[] {
  const database = { suffix, role }
  return [
    ...tables.map(({ id, name, quoted }) =>
      part('table', id + suffix, name, {
        quoted,
        database,
        invalidatedBy: [definitionKey(id, suffix), CHANGES.tables],
      }),
    ),
    ...tables
      .flatMap(({ name }) => name.split('.').slice(-2, -1))
      .map((schema) => part('schema', schema + suffix, schema, { invalidatedBy: [CHANGES.schema] })),
    ...columns.map(({ tables: owners, column, name, quoted }) =>
      part('column', `${owners.join('|')}.${column}${suffix}`, name, {
        quoted,
        database,
        owner: owners.join('|'),
        among: { key: partKey('column', column + suffix), tables: owners },
        invalidatedBy: [...owners.map((owner) => definitionKey(owner, suffix)), CHANGES.tables],
      }),
    ),
    ...functions.map((name) =>
      part('function', name.toLowerCase() + suffix, name, { invalidatedBy: [CHANGES.schema] }),
    ),
  ]
}

/** Parts about what the statement does rather than what it names. */
function shapeParts(tokens: Token[], { tables, functions }: References, suffix: string): Part[] {
  const verb = tokens[0]?.word ?? ''
  const shape = tokens.map((token) => (VALUES.has(token.type) ? '?' : spelling(token)))
  const parts = [
    part('shape', digest(shape) + suffix, shape.join(' ').slice(0, 200), { invalidatedBy: [CHANGES.schema] }),
  ]
  const [table] = tables
  if (!table) return parts
  const traits = { invalidatedBy: [definitionKey(table.id, suffix), CHANGES.tables] }
  if (/^(?:insert|update|delete)$/.test(verb)) {
    // What refuses a write may be a function or a role, whose change names no table.
    const invalidatedBy = [...traits.invalidatedBy, CHANGES.schema]
    parts.push(part('write', `${verb.toUpperCase()} on ${table.id}${suffix}`, table.name, { invalidatedBy }))
  }
  const narrows = hasAny(tokens, 'where', 'limit', 'fetch', 'top', 'group')
  if (verb === 'select' && tables.length === 1 && !narrows && !functions.some((name) => AGGREGATE.test(name))) {
    parts.push(part('scan', table.id + suffix, table.name, traits))
  }
  return parts
}

/** An INSERT that lists its columns, and each of them as a field, since it may be refused for lacking one. */
function insertParts(tokens: Token[], { tables: [table] }: References, suffix: string): Part[] {
  const columns = insertedColumns(tokens)
  if (!table || columns.length === 0 || hasAny(tokens.slice(0, 3), 'ignore')) return []
  const identity = table.id + suffix
  return [
    part('insert', identity, table.name, {
      invalidatedBy: [definitionKey(table.id, suffix), CHANGES.tables, CHANGES.schema],
    }),
    ...columns.map((column) =>
      part('field', fieldIdentity(identity, column.text.toLowerCase()), column.text, { quoted: quotedName(column) }),
    ),
  ]
}

function insertedColumns(tokens: Token[]): Token[] {
  const open = tokens.findIndex(({ word }) => word === '(')
  const isAfterTable = isIdentifier(tokens[open - 1]) && !hasAny(tokens.slice(0, open + 2), 'select', 'set', 'with')
  const isListed = tokens[0]?.word === 'insert' && isAfterTable
  const close = tokens.findIndex(({ word }) => word === ')')
  return isListed
    ? tokens
        .slice(open + 1, close)
        .filter(({ word }) => word !== ',')
        .slice(0, MAX_COLUMNS)
    : []
}

/** The plain values of an INSERT that would fail on a duplicate. One that handles conflicts has none. */
function insertedValues(tokens: Token[], parameters: readonly unknown[]): Inserted[] {
  const start = tokens.findIndex(({ word }) => word === 'values')
  const handlesConflicts = tokens[1]?.word !== 'into' || hasAny(tokens, 'conflict', 'duplicate')
  if (tokens[0]?.word !== 'insert' || start < 0 || handlesConflicts) return []
  const columns = insertedColumns(tokens)
  const inserted: Inserted[] = []
  let [depth, position, anonymous] = [0, 0, 0]
  for (const [index, token] of tokens.entries()) {
    const parameter =
      token.type === 'parameter'
        ? parameters[/^\$\d/.test(token.text) ? Number(token.text.slice(1)) - 1 : anonymous++]
        : undefined
    if (index <= start) continue
    if (token.word === '(' && depth++ === 0) position = 0
    else if (token.word === ')') depth--
    else if (token.word === ',' && depth === 1) position++
    const standsAlone =
      depth === 1 && /^[(,]$/.test(tokens[index - 1]?.word ?? '') && /^[),]$/.test(tokens[index + 1]?.word ?? '')
    const value = token.type === 'string' || token.type === 'number' ? token.text : parameter
    if (!standsAlone || (typeof value !== 'string' && typeof value !== 'number')) continue
    inserted.push({ column: columns[position]?.text.toLowerCase() ?? `#${position + 1}`, value: String(value) })
  }
  return inserted.filter(({ value }) => value.length <= MAX_VALUE_CHARS).slice(0, MAX_VALUES)
}

/** The table of a `DESCRIBE` or the like, read as if it followed a `FROM`. */
function describedTable(tokens: Token[]): References {
  const start = tokens.at(-2)?.word === '.' ? -3 : -1
  const opening = tokens
    .slice(0, start)
    .map(({ word }) => word)
    .join(' ')
  const describes = /^(?:desc(?:ribe)?|show (?:(?:full )?columns from|create table))$/.test(opening)
  return referencesOf(describes ? [...tokenize('from'), ...tokens.slice(start)] : [])
}

function schemaChanges(tokens: Token[], suffix: string): string[] {
  const verb = tokens[0]?.word ?? ''
  // Every name may now mean something else: a block or a procedure can run any DDL.
  if (/^(?:use|do|call|exec|execute)$/.test(verb) || (verb === 'set' && hasAny(tokens, 'search_path')))
    return [CHANGES.schema, CHANGES.tables]
  const selectsInto = verb === 'select' && hasAny(tokens, 'into')
  if (!selectsInto && !/^(?:create|alter|drop|rename|grant|revoke|truncate|attach)$/.test(verb)) return []
  const names = new Set(tokens.filter(isIdentifier).map(({ text }) => text))
  return [
    CHANGES.schema,
    CHANGES.definitions,
    ...[...names].flatMap((name) => [definitionKey(name, suffix), rowsKey(name, suffix)]),
  ]
}

/** The change that stands for any DDL that names this table. */
function definitionKey(table: string, suffix: string): string {
  return `definition of ${bareName(table)}${suffix}`
}

/** The change that stands for rows leaving this table. */
function rowsKey(table: string, suffix: string): string {
  return `rows of ${bareName(table)}${suffix}`
}

function hasAny(tokens: Token[], ...words: string[]): boolean {
  return tokens.some(({ word }) => words.includes(word))
}

function bareName(table: string): string {
  return table.replaceAll('"', '').toLowerCase().split('.').at(-1) ?? ''
}

function written({ type, text }: Token): string {
  if (type === 'string') return `'${text}'`
  return type === 'name' ? `"${text}"` : text
}

/** Keywords in one case, so that spelling does not make two queries of one. */
function spelling(token: Token): string {
  return KEYWORDS.has(token.word) ? token.word : written(token)
}
