import { EventEmitter, once } from 'node:events'
import type { JSONRPCMessage, McpServer } from '@modelcontextprotocol/server'
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio'
import type { Memory } from '../../memory/memory.js'
import type { DatabaseToolOptions } from './database-tools.js'
import { createMcpServer } from './server.js'

/** How long open requests get once stdin has ended. A client in a hurry sends a signal. */
const GRACE_MS = 30_000

/** Serves one client of any protocol version on stdin and stdout, until it leaves. */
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
  // The first is built at once, so that a bad option stops the command. A client that probes for the version takes two.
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

/** The SDK's transport drops open requests when stdin ends, which would lose an agent's last report. This one answers them first. */
class DrainingTransport extends StdioServerTransport {
  private readonly unanswered = new Set<unknown>()
  private readonly events = new EventEmitter()
  /** Settles when the client has left, or has sent more than the SDK will read. */
  readonly ended: Promise<unknown> = once(this.events, 'closed')

  override start(): Promise<void> {
    const deliver = this.onmessage
    this.onmessage = (message): void => {
      if ('method' in message) {
        if (message.method === 'notifications/cancelled') this.settle(message.params?.requestId)
        // A subscription is answered only when it ends.
        else if ('id' in message && message.method !== 'subscriptions/listen') this.unanswered.add(message.id)
      }
      deliver?.(message)
    }
    return super.start()
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    try {
      await super.send(message)
    } finally {
      if (!('method' in message)) this.settle(message.id)
    }
  }

  override async close(): Promise<void> {
    if (this.unanswered.size > 0) {
      const timer = setTimeout(() => this.events.emit('drained'), GRACE_MS)
      await once(this.events, 'drained')
      clearTimeout(timer)
      this.unanswered.clear()
    }
    await super.close()
    this.events.emit('closed')
  }

  private settle(id: unknown): void {
    if (this.unanswered.delete(id) && this.unanswered.size === 0) this.events.emit('drained')
  }
}
