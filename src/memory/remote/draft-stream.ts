import { setTimeout as sleep } from 'node:timers/promises'
import type { Draft } from '../../learners/reflexes/drafts.js'
import { unreachable } from './connection.js'
import { Outage } from './errors.js'
import { REMOTE_LIMITS } from './limits.js'
import type { Link } from './server-client.js'

const FIRST_RETRY_MS = 100
const LAST_RETRY_MS = 10_000
/** Three of the server's heartbeats. */
const SILENCE_MS = 45_000
/** Several times the largest draft that a server takes. */
const MAX_EVENT_CHARS = 1024 * 1024

/** A scope's drafts from the server, until it is stopped. It connects again whenever it is cut off. */
export class DraftStream {
  /** Resolves once the present attempt to connect has worked or failed. */
  settled: Promise<unknown> = Promise.resolve()
  /** Stands for the present connection, if there is one. */
  connection: object | undefined
  private readonly stopping = new AbortController()

  constructor(
    private readonly link: Link,
    private readonly scope: string,
    private readonly hear: (draft: Draft) => void,
  ) {
    void this.follow()
  }

  stop(): void {
    this.stopping.abort()
  }

  private async follow(): Promise<void> {
    const { signal } = this.stopping
    for (let retryMs = FIRST_RETRY_MS; !signal.aborted; retryMs = Math.min(2 * retryMs, LAST_RETRY_MS)) {
      await this.listen().catch((error) => signal.aborted || this.link.report(error))
      if (this.connection) retryMs = FIRST_RETRY_MS
      this.connection = undefined
      // Spread out, so that a fleet does not come back all at once.
      await sleep(retryMs * (0.5 + Math.random() / 2), undefined, { signal }).catch(() => {})
    }
  }

  private async listen(): Promise<void> {
    const { connection, url } = this.link
    const request = {
      method: 'GET',
      path: '/v1/drafts',
      query: { scope: this.scope },
      signal: this.stopping.signal,
    } as const
    const opening = connection.stream(request, 'text/event-stream', REMOTE_LIMITS.usualMs)
    this.settled = opening.then((response) => (this.connection = response)).catch(() => {})
    const response = await opening
    response.setEncoding('utf8').setTimeout(SILENCE_MS, () => response.destroy())
    let rest = ''
    try {
      for await (const text of response) {
        const events = (rest + text).split('\n\n')
        rest = events.pop() ?? ''
        if (rest.length > MAX_EVENT_CHARS) throw new Error('an event has no end')
        for (const event of events) {
          const data = /^event: draft\ndata: (.*)$/s.exec(event)?.[1]
          if (data) this.hear(JSON.parse(data))
        }
      }
    } catch (error) {
      throw new Outage(unreachable(url, error))
    }
  }
}
