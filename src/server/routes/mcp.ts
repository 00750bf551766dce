import { z } from 'zod'
import { isPinned, MCP_SOURCE } from '../../ledger/trust/vector.js'
import { text } from '../../memory/operations/schemas/common.js'
import { jsonBody } from '../input.js'
import { type Operation, rawOperation } from '../operation.js'

export const MCP: Operation = rawOperation({
  name: 'mcp',
  method: 'post',
  path: '/mcp',
  role: 'agent',
  summary: 'The MCP server, over stateless streamable HTTP',
  input: z.strictObject({
    session: text.optional().describe('By default one for each token and day.'),
    machine: text.optional(),
    cwd: text.optional(),
  }),
  takes: 'application/json',
  gives: 'application/json',
  async respond({ memory, caller }, circumstances, request) {
    const parsedBody = await jsonBody(request)
    const [{ createMcpHandler }, { createMcpServer }] = await Promise.all([
      import('@modelcontextprotocol/server'),
      import('../../integrations/mcp/server.js'),
    ])
    // It is a model that speaks here, whoever's token it was given.
    const source = isPinned(caller.source) ? MCP_SOURCE : caller.source
    const { session = `${caller.id} ${new Date().toISOString().slice(0, 10)}`, ...where } = circumstances
    // The tools never change, so there is nothing to subscribe to, and no stream to outlive the request.
    const handler = createMcpHandler(() => createMcpServer(memory, { source, session, ...where }), {
      maxSubscriptions: 0,
    })
    return handler.fetch(request, { parsedBody })
  },
})
