import type { CallToolResult, McpServer } from '@modelcontextprotocol/server'
import { z } from 'zod'
import type { Memory } from '../../memory/memory.js'
import { describeTable, type Schema } from '../../sql/database.js'
import { type Gateway, openGateway, type QueryAnswer } from '../../sql/index.js'

export interface DatabaseToolOptions {
  url: string
  write?: boolean
  timeoutMs?: number
}

/** What a model can use of a result; the rest would only fill its context. */
const MAX_ROWS = 200
/** Past this many tables, the schema tool lists names and is asked again for one. */
const MAX_DESCRIBED_TABLES = 50

/** Adds the tools `query` and `schema` for one database. They share one session, until `close`. */
export async function registerDatabaseTools(
  server: McpServer,
  memory: Memory,
  { url, write = false, timeoutMs }: DatabaseToolOptions,
): Promise<{ close(): Promise<void> }> {
  const gateway = await openGateway(memory, url, { write, timeoutMs, maxRows: MAX_ROWS })

  server.registerTool(
    'query',
    {
      title: 'Run SQL',
      description: describeQueryTool(gateway, write),
      inputSchema: z.object({
        sql: z.string().describe('One SQL statement.'),
        params: z
          .array(z.union([z.string(), z.number(), z.boolean(), z.null()]))
          .optional()
          .describe('Values for $1, $2 and so on.'),
      }),
      annotations: { readOnlyHint: !write, destructiveHint: write, openWorldHint: false },
    },
    async ({ sql, params }) => resultOf(await gateway.query(sql, { params })),
  )

  server.registerTool(
    'schema',
    {
      title: 'Describe the database',
      description: "Lists the database's tables with their columns, constraints, indexes, triggers and rough sizes.",
      inputSchema: z.object({ table: z.string().optional().describe('Only this table.') }),
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    async ({ table }) => ({ content: [{ type: 'text', text: describeSchema(await gateway.schema(), table) }] }),
  )

  return { close: () => gateway.close() }
}

function describeQueryTool({ dialect }: Gateway, write: boolean): string {
  return [
    `Runs one SQL statement on a ${dialect} database${write ? '' : ', read-only'}.`,
    dialect === 'MongoDB' && "It takes PostgreSQL's syntax, on one collection at a time.",
    `At most ${MAX_ROWS} rows come back; "truncated" says when there were more.`,
    'A query that is known to fail may be held, with the reason and what worked before. Sending it again runs it.',
  ]
    .filter(Boolean)
    .join(' ')
}

/** A hold is its message alone, so that the model reads it as an instruction, and `learn` recognises it in a transcript. */
function resultOf(answer: QueryAnswer): CallToolResult {
  // The warning goes before the rows, since hosts cut long results at the end.
  const { notice, advice, rows, ...rest } = answer
  const text = advice.action === 'hold' ? advice.message : JSON.stringify({ notice, ...rest, advice, rows })
  return { content: [{ type: 'text', text }], structuredContent: { ...answer }, isError: !rows }
}

function describeSchema({ tables }: Schema, wanted: string | undefined): string {
  if (tables.length === 0) return 'The database has no tables.'
  const bare = (name: string): string => name.replaceAll('"', '').toLowerCase()
  const chosen = wanted ? tables.filter(({ name }) => bare(name) === bare(wanted)) : tables
  if (chosen.length > 0 && chosen.length <= MAX_DESCRIBED_TABLES) return chosen.map(describeTable).join('\n\n')
  const opening = wanted ? `There is no table ${wanted}.` : 'There are too many tables to describe at once.'
  return `${opening} Ask for one of: ${tables.map(({ name }) => name).join(', ')}`
}
