import { setTimeout as sleep } from 'node:timers/promises'
import { digest } from '../../events/digest.js'
import { emitWarning, InputError, messageOf } from '../../events/errors.js'
import { redactValue } from '../../events/redaction/redact.js'
import type { Draft, DraftListener, Drafts } from '../../learners/reflexes/drafts.js'
import { unreachableError } from './errors.js'
import type { ScopedClient } from './scoped-client.js'
import { type ServerClient, waitAtMost } from './server-client.js'

interface Topic {
  stream: DraftStream
  subscriptions: Set<{ listener: DraftListener }>
  /** This memory's own drafts, which its subscribers have had, and which will come back on that connection. */
  echoes: { hash: string; connection: object }[]
}

/** Drafts that wait to be sent. They are stale within seconds, so more are not worth keeping. */
const MAX_UNSENT = 1000
const FIRST_RETRY_MS = 100
const LAST_RETRY_MS = 10_000
/** Three of the server's heartbeats. */
const SILENCE_MS = 45_000
/** Several times the largest draft that a server takes. */
const MAX_EVENT_CHARS = 1024 * 1024

/** The drafts of one remote memory. Its subscribers get its own drafts at once, with or without the server. */
export class RemoteDrafts {
  private readonly topics = new Map<string, Topic>()
  private sending: Promise<unknown> = Promise.resolve()
  private unsent = 0

  constructor(private readonly server: ServerClient) {}

  forClient(client: ScopedClient): Drafts {
    return {
      subscribe: (listener) => {
        if (typeof listener !== 'function') throw new InputError('A listener must be a function.')
        this.server.requireOpen()
        return this.subscribe(client.locate().scope, { listener })
      },
      publish: (draft) => {
        if (typeof draft !== 'object' || draft === null) throw new InputError('A draft must be an object.')
        this.publish(client.locate().scope, { ...draft, by: draft.by ?? 'planner' })
      },
    }
  }

  async close(): Promise<void> {
    if (this.unsent > 0) await waitAtMost(this.server.timeoutMs, this.sending)
    for (const { stream } of this.topics.values()) stream.stop()
    this.topics.clear()
  }

  private subscribe(scope: string, subscription: { listener: DraftListener }): () => void {
    const topic: Topic = this.topics.get(scope) ?? {
      stream: new DraftStream(this.server, scope, (draft) => takeEcho(topic, digest(draft)) || deliver(topic, draft)),
      subscriptions: new Set(),
      echoes: [],
    }
    this.topics.set(scope, topic)
    topic.subscriptions.add(subscription)
    return () => {
      if (!topic.subscriptions.delete(subscription) || topic.subscriptions.size > 0) return
      topic.stream.stop()
      this.topics.delete(scope)
    }
  }

  private publish(scope: string, draft: Draft): void {
    const topic = this.topics.get(scope)
    try {
      if (this.unsent >= MAX_UNSENT) throw new Error('too many are waiting to be sent')
      const safe = redactValue(JSON.parse(JSON.stringify(draft))) as Draft
      this.unsent++
      // First, so that what a subscriber publishes in answer follows it everywhere.
      this.sending = this.sending
        .then(() => this.send(scope, safe))
        .catch((error) => this.server.report(error))
        .finally(() => this.unsent--)
    } catch (error) {
      this.server.report(new Error(`A draft did not reach the server: ${messageOf(error)}`))
    }
    if (topic) deliver(topic, draft)
  }

  private async send(scope: string, draft: Draft): Promise<void> {
    const topic = this.topics.get(scope)
    if (topic && !topic.stream.connection) await waitAtMost(this.server.timeoutMs, topic.stream.settled)
    const [hash, connection] = [digest(draft), topic?.stream.connection]
    if (connection) topic?.echoes.push({ hash, connection })
    try {
      await this.server.send('drafts.publish', { draft: { ...draft } }, { placement: { scope } })
    } catch (error) {
      // After any other failure it may have been published all the same.
      if (topic && error instanceof InputError) takeEcho(topic, hash)
      throw error
    }
  }
}

function takeEcho(topic: Topic, hash: string): boolean {
  topic.echoes = topic.echoes.filter(({ connection }) => connection === topic.stream.connection).slice(-MAX_UNSENT)
  const at = topic.echoes.findIndex((echo) => echo.hash === hash)
  // Drafts come back in order, so any earlier one never will.
  topic.echoes.splice(0, at + 1)
  return at >= 0
}

function deliver({ subscriptions }: Topic, draft: Draft): void {
  const tell = async (listener: DraftListener): Promise<unknown> => listener({ ...draft })
  for (const subscription of [...subscriptions]) {
    if (!subscriptions.has(subscription)) continue
    tell(subscription.listener).catch((error) => emitWarning(`A listener to drafts failed: ${messageOf(error)}`))
  }
}

/** A scope's drafts from the server, until it is stopped. It connects again whenever it is cut off. */
class DraftStream {
  /** Resolves once the present attempt to connect has worked or failed. */
  settled: Promise<unknown> = Promise.resolve()
  /** Stands for the present connection, if there is one. */
  connection: object | undefined
  private readonly stopping = new AbortController()

  constructor(
    private readonly server: ServerClient,
    private readonly scope: string,
    private readonly onDraft: (draft: Draft) => void,
  ) {
    void this.follow()
  }

  stop(): void {
    this.stopping.abort()
  }

  private async follow(): Promise<void> {
    const { signal } = this.stopping
    for (let retryMs = FIRST_RETRY_MS; !signal.aborted; retryMs = Math.min(2 * retryMs, LAST_RETRY_MS)) {
      await this.listen().catch((error) => signal.aborted || this.server.report(error))
      if (this.connection) retryMs = FIRST_RETRY_MS
      this.connection = undefined
      // Spread out, so that a fleet does not come back all at once.
      await sleep(retryMs * (0.5 + Math.random() / 2), undefined, { signal }).catch(() => {})
    }
  }

  private async listen(): Promise<void> {
    const { signal } = this.stopping
    const opening = this.server.stream('drafts.subscribe', { placement: { scope: this.scope }, signal })
    this.settled = opening.then((response) => (this.connection = response)).catch(() => {})
    const response = await opening
    response.setEncoding('utf8').setTimeout(SILENCE_MS, () => response.destroy())
    // Loaded only now, since a hook never subscribes.
    const { createParser } = await import('eventsource-parser')
    const parser = createParser({
      maxBufferSize: MAX_EVENT_CHARS,
      onEvent: ({ event, data }) => event === 'draft' && this.onDraft(JSON.parse(data)),
      onError: ({ type }) => type === 'max-buffer-size-exceeded' && response.destroy(new Error('an event has no end')),
    })
    try {
      for await (const text of response) parser.feed(text)
    } catch (error) {
      throw unreachableError(this.server.url, error)
    }
  }
}
