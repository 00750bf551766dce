import type { Command } from 'commander'
import { InputError, messageOf } from '../../events/errors.js'
import type { Memory } from '../../memory/local.js'
import { globalsOf, positiveInteger, print, warn } from '../context.js'
import { EXIT } from '../exit.js'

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
      const [{ openGateway }, { renderAnswer }] = await Promise.all([
        import('../../sql/index.js'),
        import('../views/sql.js'),
      ])
      const { write, timeout: timeoutMs, maxRows, session = todaysSession() } = flags
      const params = await paramsOf(flags.params)
      const memory = await openIfPossible(command)
      try {
        const gateway = await openGateway(memory, url, { write, timeoutMs, maxRows, session, onError: warnUnguarded })
        const answer = await gateway.query(sql, { params }).finally(() => gateway.close())
        await print(command, answer, renderAnswer)
        if (!answer.rows) process.exitCode = EXIT.failed
      } finally {
        await memory?.close()
      }
    })
}

/** Each command is a new process, often of a new shell, so only the clock can tell that it repeats the last. */
function todaysSession(): string {
  return `hardwon sql ${new Date().toISOString().slice(0, 10)}`
}

async function paramsOf(text: string | undefined): Promise<unknown[] | undefined> {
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
