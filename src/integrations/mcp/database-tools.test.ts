import { Client, InMemoryTransport } from '@modelcontextprotocol/client'
import { McpServer } from '@modelcontextprotocol/server'
import { describe, expect, it, onTestFinished } from 'vitest'
import { built } from '../../../test/support/cli.js'
import { sqliteWith } from '../../../test/support/gateway.js'
import { openMemory } from '../../../test/support/memory.js'

const NUMBERS = `CREATE TABLE numbers (n INTEGER NOT NULL);
  WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT 250) INSERT INTO numbers SELECT n FROM c`

async function connect() {
  const { registerDatabaseTools } = await import(built('integrations/mcp/database-tools.js'))
  const server = new McpServer({ name: 'test', version: '1' })
  const tools = await registerDatabaseTools(server, await openMemory(), { url: sqliteWith(NUMBERS).url })
  const client = new Client({ name: 'test', version: '1' })
  const [near, far] = InMemoryTransport.createLinkedPair()
  await Promise.all([server.connect(far), client.connect(near)])
  onTestFinished(async () => {
    await client.close()
    await tools.close()
  })
  return async (name: string, input: Record<string, unknown>) => {
    const { content, isError = false } = await client.callTool({ name, arguments: input })
    return { text: content[0].text, isError }
  }
}

describe("MCP's database tools", () => {
  it('answer with rows, and open with the warning when there were more', async () => {
    const call = await connect()
    const one = await call('query', { sql: 'SELECT n FROM numbers WHERE n = $1', params: [7] })
    expect([one.isError, JSON.parse(one.text).rows]).toEqual([false, [{ n: 7 }]])
    expect((await call('query', { sql: 'SELECT n FROM numbers' })).text).toMatch(/^\{"notice":"[^"]*200 of 250/)
  })

  it('give a failure and a hold as errors, and run a repeat', async () => {
    const call = await connect()
    const ask = () => call('query', { sql: 'SELECT * FROM number' })
    const failed = { isError: true, text: expect.stringContaining('"class":"missing"') }
    expect(await ask()).toEqual(failed)
    expect(await ask()).toEqual({ isError: true, text: expect.stringMatching(/^Hardwon held this call/) })
    expect(await ask()).toEqual(failed)
    expect((await call('query', { sql: 'DELETE FROM numbers' })).text).toContain('read-only')
    expect(await call('query', { sql: '' })).toMatchObject({ isError: true })
  })

  it('describe the schema', async () => {
    const call = await connect()
    expect((await call('schema', {})).text).toBe('numbers (table, about 250 rows)\n  n INTEGER NOT NULL')
    expect((await call('schema', { table: 'number' })).text).toBe('There is no table number. Ask for one of: numbers')
  })
})
