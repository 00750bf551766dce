// An MCP server of both eras, with the features that a proxy must not disturb.
// Its argument is the built SQLite driver.
import { pathToFileURL } from 'node:url'
import { acceptedContent, inputRequired, McpServer } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { z } from 'zod'

const { Database } = await import(pathToFileURL(process.argv[2]).href)
const database = new Database(':memory:').exec('CREATE TABLE singer (name)')
const text = (value) => ({ content: [{ type: 'text', text: value }] })

serveStdio(() => {
  const server = new McpServer({ name: 'modern', version: '1' })
  server.registerTool(
    'sql',
    { inputSchema: z.object({ sql: z.string() }), outputSchema: z.object({ rows: z.array(z.unknown()) }) },
    ({ sql }) => ({ ...text('done'), structuredContent: { rows: database.prepare(sql).all() } }),
  )
  server.registerTool('greet', {}, ({ mcpReq }) => {
    const answer = acceptedContent(mcpReq.inputResponses, 'who')
    if (answer) return text(`Hello, ${answer.name}`)
    const requestedSchema = { type: 'object', properties: { name: { type: 'string' } } }
    return inputRequired({ inputRequests: { who: inputRequired.elicit({ message: 'Who?', requestedSchema }) } })
  })
  server.registerTool('wait', {}, async ({ mcpReq }) => {
    const cancelled = new Promise((resolve) => mcpReq.signal.addEventListener('abort', resolve))
    const params = { progressToken: mcpReq._meta.progressToken, progress: 1 }
    await mcpReq.notify({ method: 'notifications/progress', params })
    await cancelled
    console.error('wait was cancelled')
    return text('late')
  })
  return server
})
