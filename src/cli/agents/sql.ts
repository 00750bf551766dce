import type { Command } from 'commander'
import { InputError, messageOf } from '../../events/errors.js'
import type { Memory } from '../../memory/memory.js'
import type { Json, QueryAnswer, Row } from '../../sql/index.js'
import { globalsOf, print, warn } from '../context.js'
import { positiveInteger } from '../options.js'
import { sections, type TableColumn, table } from '../output/layout.js'
import { count, dim, plain, plainLines, red, yellow } from '../output/style.js'

interface SqlFlags {
  write?: boolean
  timeout?: number
  session?: string
  params?: string
  maxRows?: number
}

export function registerSql(program: Command): void {
  program
    .command('sql')
    .description('run one SQL statement through the memory; exits with 1 if it fails or is held')
    .argument('<url>', 'postgres://…, mongodb://… or sqlite:PATH')
    .argument('<query>', 'one statement; put -- before one that starts with a comment')
    .option('--write', 'allow writes (default: read-only)')
    .option('--timeout <ms>', 'how long the statement may take (default: 10000)', positiveInteger)
    .option('--session <id>', 'repeating a held query in its session runs it (default: one session a day)')
    .option('--params <json>', 'values for $1, $2 and so on, as a JSON list')
    .option('--max-rows <n>', 'the most rows to print (default: 1000)', positiveInteger)
    .action(async (url: string, sql: string, flags: SqlFlags, command: Command) => {
      const { openGateway } = await import('../../sql/index.js')
      const { write, timeout: timeoutMs, maxRows, session = todaysSession() } = flags
      const params = await parseParams(flags.params)
      const memory = await openIfPossible(command)
      try {
        const gateway = await openGateway(memory, url, { write, timeoutMs, maxRows, session, onError: warnUnguarded })
        const answer = await gateway.query(sql, { params }).finally(() => gateway.close())
        await print(command, answer, renderQueryAnswer, Boolean(answer.rows))
      } finally {
        await memory?.close()
      }
    })
}

/** Each command is a new process, often in a new shell, so the date is all that links a repeat to the held query. */
function todaysSession(): string {
  return `hardwon sql ${new Date().toISOString().slice(0, 10)}`
}

async function parseParams(text: string | undefined): Promise<unknown[] | undefined> {
  const { parseExactly } = await import('../../sql/rows.js')
  try {
    return text === undefined ? undefined : (parseExactly(text) as unknown[])
  } catch (error) {
    throw new InputError(`--params is not valid JSON: ${messageOf(error)}`)
  }
}

async function openIfPossible(command: Command): Promise<Memory | undefined> {
  const { store, scope } = globalsOf(command)
  const { openAs } = await import('../../memory/open.js')
  return openAs({ report: warn, exits: true }, { store, scope }).catch(warnUnguarded)
}

function warnUnguarded(error: unknown): undefined {
  warn(`the query runs without memory. ${messageOf(error)}`)
}

/** The rows or the error, then whatever the memory has to say. */
function renderQueryAnswer(answer: QueryAnswer): string {
  const { rows, columns = [], rowCount = 0, notice, error, verdict, advice, durationMs } = answer
  const tally = columns.length > 0 ? count(rowCount, 'row') : `Done: ${count(rowCount, 'row')}`
  return sections(
    rows && columns.length > 0 && table(rows, columns.map(columnOf)),
    rows && (notice ? yellow(notice) : dim(`${tally} in ${durationMs} ms`)),
    error &&
      [red([...new Set([verdict?.class, plain(error.code)])].join(': ')), ...plainLines(error.message)].join('\n'),
    advice.action !== 'pass' && yellow(plain(advice.message)),
  )
}

/** No cell is shortened, and no number is given separators: the values may be copied into the next query. */
function columnOf(name: string): TableColumn<Row> {
  return { title: plain(name), cell: (row) => textOf(row[name] ?? null) }
}

function textOf(value: Json): string {
  if (value === null) return 'NULL'
  return typeof value === 'string' && value === plain(value) ? value : JSON.stringify(value)
}
