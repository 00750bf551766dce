import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'

/** Starts a Node program as an MCP server, with `folder` for its home. `call` throws if the tool fails. */
export async function connectMcp(args, folder, env = {}) {
  const client = new Client({ name: 'bench', version: '1' })
  const options = { command: process.execPath, args, cwd: folder, env: { HOME: folder, ...env }, stderr: 'ignore' }
  await client.connect(new StdioClientTransport(options))
  return {
    async call(name, input) {
      const result = await client.callTool({ name, arguments: input })
      if (result.isError) throw new Error(`${name} failed: ${result.content[0]?.text}`)
      return result
    },
    close: () => client.close(),
  }
}
