import type { Readable, Writable } from 'node:stream'
import { LRUCache } from 'lru-cache'
import { isRecord } from '../../../events/json.js'
import { LF } from '../../../events/text/read.js'
import { type CheckedCall, createWatcher, type WrapOptions } from '../../frameworks/watcher.js'
import { connectionSession } from '../session.js'
import { framesOf } from './frames.js'
import { holdResponse, parseMessage, responseWithNote, resultOfResponse, toolRequestOf } from './messages.js'

/** One end of the connection: its output and its input. */
export interface Endpoint {
  from: Readable
  to: Writable
}

/** A server that never answers must not make the proxy grow. */
const MAX_OPEN_CALLS = 10_000

/**
 * Relays bytes both ways, in order, and reads only tool calls and their answers. Resolves when the server's output
 * ends. `name` keeps this server's tools apart from another's.
 */
export async function relay(
  client: Endpoint,
  server: Endpoint,
  name: string,
  options: WrapOptions<void>,
): Promise<void> {
  const watch = createWatcher(options, connectionSession())
  const toClient = new LineWriter(client.to)
  const toServer = new LineWriter(server.to)
  // Keyed by the id as JSON, since 1 and "1" are different requests.
  const open = new LRUCache<string, CheckedCall>({ max: MAX_OPEN_CALLS })

  /** Whether the line was answered in the server's place. */
  const hold = async (line: Buffer): Promise<boolean> => {
    const message = parseMessage(line)
    if (message?.method === 'notifications/cancelled' && isRecord(message.params))
      open.delete(JSON.stringify(message.params.requestId))
    const request = message && toolRequestOf(message)
    if (!request) return false
    const { input, holdable } = request
    const attempt = await watch({ tool: `mcp__${name}__${request.name}`, input, holdable, context: undefined })
    if (attempt.hold) toClient.inject(holdResponse(request, attempt.hold.message))
    else open.set(JSON.stringify(request.id), attempt)
    return attempt.hold !== undefined
  }

  const annotate = async (line: Buffer): Promise<Buffer> => {
    const message = open.size > 0 ? parseMessage(line) : undefined
    // The server's own requests have ids of their own, which may equal the client's.
    if (!message || 'method' in message) return line
    const attempt = open.get(JSON.stringify(message.id))
    open.delete(JSON.stringify(message.id))
    const outcome = attempt && resultOfResponse(message)
    const note = outcome && (await attempt.returned(message, () => outcome))
    return note ? responseWithNote(line, note.message) : line
  }

  const upstream = async (): Promise<void> => {
    for await (const { bytes, whole } of framesOf(client.from)) {
      if (!(whole && (await hold(bytes).catch(() => false)))) await toServer.relay(bytes)
    }
  }
  // A client whose pipe breaks has left, just as one that closes it.
  const hangUp = (): void => void server.to.end()
  upstream().then(hangUp, hangUp)

  for await (const { bytes, whole } of framesOf(server.from)) {
    await toClient.relay(whole ? await annotate(bytes).catch(() => bytes) : bytes)
  }
}

/** Writes to one endpoint. A write waits for the reader, and is dropped if the reader has gone. */
class LineWriter {
  private midLine = false
  private waiting: Buffer[] = []

  constructor(private readonly stream: Writable) {
    stream.on('error', () => {})
  }

  async relay(bytes: Buffer): Promise<void> {
    this.midLine = bytes.at(-1) !== LF
    const lines = this.midLine ? [] : this.waiting.splice(0)
    await Promise.all([bytes, ...lines].map((each) => this.write(each)))
  }

  /** Sends a line of the proxy's own, but never into the middle of a relayed one. */
  inject(line: Buffer): void {
    if (this.midLine) this.waiting.push(line)
    else void this.write(line)
  }

  private write(bytes: Buffer): Promise<void> {
    return new Promise((resolve) => this.stream.write(bytes, () => resolve()))
  }
}
