import type { McpServer } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import type { Memory } from '../../memory/local.js'
import type { DatabaseToolOptions } from './database-tools.js'
import { DrainingTransport } from './draining-transport.js'
import { createMcpServer } from './server.js'

/** Serves one client of either protocol era on stdin and stdout, until it leaves. */
export async function serveOnStdio(memory: Memory, database?: DatabaseToolOptions): Promise<void> {
  const opened: { close(): Promise<void> }[] = []
  const build = async (): Promise<McpServer> => {
    const server = createMcpServer(memory, { cwd: process.cwd() })
    if (database) {
      const { registerDatabaseTools } = await import('./database-tools.js')
      // The database itself judges these calls, so they are recorded as the owner's and not as a model's claims.
      opened.push(await registerDatabaseTools(server, memory, database))
    }
    return server
  }
  // The first is built at once, so that a bad option stops the command. A client that probes the era takes two.
  const ready = [await build()]
  const transport = new DrainingTransport()
  const handle = serveStdio(() => ready.pop() ?? build(), {
    transport,
    onerror: (error) => process.stderr.write(`hardwon: ${error.message}\n`),
  })
  await transport.ended
  process.stdin.destroy()
  await handle.close()
  await Promise.all(opened.map((each) => each.close()))
}
