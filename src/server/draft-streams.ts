import { SSEStreamingApi } from 'hono/streaming'
import type { Memory } from '../memory/memory.js'
import type { Caller } from './callers.js'
import { HEADERS, HttpError } from './errors.js'
import { SERVER_LIMITS } from './limits.js'

/** A heartbeat keeps proxies from closing a quiet stream. The token is checked again at each one. */
const HEARTBEAT_MS = 15_000
const STREAM_HEADERS = { ...HEADERS, 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' }

/** Sends drafts as server-sent events. A stream ends if its token does, its reader falls behind or the server stops. */
export class DraftStreams {
  private readonly openByToken = new Map<string, number>()

  constructor(private readonly draining: AbortSignal) {}

  open(memory: Memory, caller: Caller, method: string): Response {
    if (method === 'HEAD') return new Response(null, { headers: STREAM_HEADERS })
    if ((this.openByToken.get(caller.id) ?? 0) >= SERVER_LIMITS.streams)
      throw new HttpError('rate_limited', `A token may hold ${SERVER_LIMITS.streams} streams open.`)
    return new Response(this.subscribe(memory, caller).responseReadable, { headers: STREAM_HEADERS })
  }

  private subscribe(memory: Memory, caller: Caller): SSEStreamingApi {
    const { writable, readable } = new TransformStream()
    const stream = new SSEStreamingApi(writable, readable)
    const unwritten = new Set<Promise<unknown>>()
    let hasEnded = false
    const send = (write: () => Promise<unknown>): void => {
      if (unwritten.size >= SERVER_LIMITS.backlog) end()
      if (hasEnded) return
      const writing = write().finally(() => unwritten.delete(writing))
      unwritten.add(writing)
    }
    const end = (): void => {
      if (hasEnded) return
      hasEnded = true
      unsubscribe()
      clearInterval(heartbeat)
      this.draining.removeEventListener('abort', end)
      this.count(caller, -1)
      void Promise.all(unwritten).then(() => stream.close())
    }

    const unsubscribe = memory.drafts.subscribe((draft) => {
      const data = JSON.stringify(draft)
      send(() => stream.writeSSE({ event: 'draft', data }))
    })
    const heartbeat = setInterval(async () => {
      // If the store cannot be reached, the token is assumed to be good still.
      if (await caller.isCurrent().catch(() => true)) send(() => stream.write(': alive\n\n'))
      else end()
    }, HEARTBEAT_MS)
    this.count(caller, 1)
    this.draining.addEventListener('abort', end)
    stream.onAbort(end)

    // Once the store has answered any query, it is also listening for other replicas' drafts.
    void Promise.allSettled([memory.logs.isFrozen()]).then(() => {
      send(() => stream.write(': subscribed\n\n'))
      if (this.draining.aborted) end()
    })
    return stream
  }

  private count({ id }: Caller, change: number): void {
    this.openByToken.set(id, (this.openByToken.get(id) ?? 0) + change)
  }
}
