import { EventEmitter, once } from 'node:events'
import type { JSONRPCMessage } from '@modelcontextprotocol/server'
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio'

/** A client that will not wait this long sends a signal. */
const GRACE_MS = 30_000

/** The SDK's transport drops the requests in hand when stdin ends, which would lose an agent's last report. */
export class DrainingTransport extends StdioServerTransport {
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
