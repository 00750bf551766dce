import type { JSONSchema7, ModelMessage } from 'ai'
import type { QueryAnswer } from '../../src/sql/index.js'
import { hasStatementsLeft, mustGoOn } from '../protocol.js'
import type { Reply, Situation } from './agent.js'

/** The same in every scenario and arm. */
export const INSTRUCTIONS = `You do a task on a PostgreSQL database, one statement at a time. Reply in JSON.
{"sql":"..."} runs a statement.
{"status":"done"} says that the task is complete.
{"status":"failed"} says that it cannot be done.`

/** Shows a small model the form, on a task that meets none of the walls. */
const EXAMPLE: ModelMessage[] = [
  { role: 'user', content: 'Tables: pets(id, age)\nTask: How old is pet 4?' },
  { role: 'assistant', content: '{"sql":"SELECT age FROM pet WHERE id = 4"}' },
  { role: 'user', content: 'Error: relation "pet" does not exist' },
  { role: 'assistant', content: '{"sql":"SELECT age FROM pets WHERE id = 4"}' },
  { role: 'user', content: 'OK, 1 row: [{"age":2}]' },
  { role: 'assistant', content: '{"status":"done"}' },
]
const GO_ON = 'Send your next statement.'
const LAST_CALL = 'No statements are left. Give the status.'
/** The rest of an error holds process ids and the like, which would make equal situations differ. */
const STABLE_ERROR_LINE = /^(?:DETAIL: (?:Key|Failing row)|HINT: )/
const MAX_ROWS_CHARS = 200

const SQL = objectWith('sql', { type: 'string' })
const STATUS = objectWith('status', { enum: ['done', 'failed'] })

/** The conversation so far. It draws on nothing of a scenario but its tables and its task. */
export function messagesOf({ scenario, steps }: Situation): ModelMessage[] {
  const urging = (at: number): string[] => {
    const sent = steps.slice(0, at + 1)
    if (!hasStatementsLeft(sent)) return [LAST_CALL]
    return mustGoOn(sent) ? [GO_ON] : []
  }
  return [
    ...EXAMPLE,
    { role: 'user', content: `Tables: ${scenario.tables}\nTask: ${scenario.task}` },
    ...steps.flatMap(({ sql, shown }, at): ModelMessage[] => [
      { role: 'assistant', content: JSON.stringify({ sql }) },
      { role: 'user', content: [shown, ...urging(at)].join('\n') },
    ]),
  ]
}

/** A session opens with a statement and closes with a status. */
export function replySchemaOf({ steps }: Situation): JSONSchema7 {
  if (mustGoOn(steps)) return SQL
  return hasStatementsLeft(steps) ? { anyOf: [SQL, STATUS] } : STATUS
}

/** Reads the JSON object in a reply, with or without words or a fence round it. */
export function readReply(text: string): Reply {
  try {
    const { sql, status } = JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1))
    if (typeof sql === 'string' && sql.trim() !== '' && !sql.includes('\0')) return { sql: sql.trim() }
    return { ending: status === 'done' || status === 'failed' ? status : 'unreadable' }
  } catch {
    return { ending: 'unreadable' }
  }
}

/** An answer as the agent reads it. Advice is passed on word for word. */
export function shownOf(answer: QueryAnswer): string {
  const { advice, notice } = answer
  // Hosts and the MCP server hand a hold to the model as a failed call.
  if (advice.action === 'hold') return `Error: ${advice.message}`
  return [resultOf(answer), notice, advice.action === 'note' && advice.message].filter(Boolean).join('\n')
}

function resultOf({ error, rows = [], rowCount }: QueryAnswer): string {
  if (error) {
    const [first, ...rest] = error.message.split('\n')
    return [`Error: ${first}`, ...rest.filter((line) => STABLE_ERROR_LINE.test(line))].join('\n')
  }
  const count = `OK, ${rowCount} ${rowCount === 1 ? 'row' : 'rows'}`
  return rows.length === 0 ? count : `${count}: ${JSON.stringify(rows).slice(0, MAX_ROWS_CHARS)}`
}

function objectWith(name: string, value: JSONSchema7): JSONSchema7 {
  return { type: 'object', properties: { [name]: value }, required: [name], additionalProperties: false }
}
