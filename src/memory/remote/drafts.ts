import { digest } from '../../events/digest.js'
import { InputError, messageOf } from '../../events/errors.js'
import { redactValue } from '../../events/redaction/redact.js'
import type { Draft, DraftListener, Drafts } from '../../learners/reflexes/drafts.js'
import { DraftStream } from './draft-stream.js'
import type { View } from './scoped-client.js'
import type { Link } from './server-client.js'
import { within } from './within.js'

interface Topic {
  stream: DraftStream
  subscriptions: Set<{ listener: DraftListener }>
  /** This memory's own drafts, which its subscribers have had, and which will come back on that connection. */
  echoes: { hash: string; connection: object }[]
}

/** Drafts that wait to be sent. They are stale within seconds, so more are not worth keeping. */
const MAX_UNSENT = 1000

/** The drafts of one remote memory. Its own subscribers hear its own drafts at once, with or without the server. */
export class Topics {
  private readonly topics = new Map<string, Topic>()
  private sending: Promise<unknown> = Promise.resolve()
  private unsent = 0

  constructor(private readonly link: Link) {}

  draftsOf(view: View): Drafts {
    return {
      subscribe: (listener) => {
        if (typeof listener !== 'function') throw new InputError('A listener must be a function.')
        this.link.requireOpen()
        return this.subscribe(view.locate().scope, { listener })
      },
      publish: (draft) => {
        if (typeof draft !== 'object' || draft === null) throw new InputError('A draft must be an object.')
        this.publish(view.locate().scope, { ...draft, by: draft.by ?? 'planner' })
      },
    }
  }

  async close(): Promise<void> {
    if (this.unsent > 0) await within(this.link.timeoutMs, this.sending)
    for (const { stream } of this.topics.values()) stream.stop()
    this.topics.clear()
  }

  private subscribe(scope: string, subscription: { listener: DraftListener }): () => void {
    const topic: Topic = this.topics.get(scope) ?? {
      stream: new DraftStream(this.link, scope, (draft) => takeEcho(topic, digest(draft)) || deliver(topic, draft)),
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
        .catch((error) => this.link.report(error))
        .finally(() => this.unsent--)
    } catch (error) {
      this.link.report(new Error(`A draft did not reach the server: ${messageOf(error)}`))
    }
    if (topic) deliver(topic, draft)
  }

  private async send(scope: string, draft: Draft): Promise<void> {
    const topic = this.topics.get(scope)
    if (topic && !topic.stream.connection) await within(this.link.timeoutMs, topic.stream.settled)
    const [hash, connection] = [digest(draft), topic?.stream.connection]
    if (connection) topic?.echoes.push({ hash, connection })
    try {
      await this.link.send({ method: 'POST', path: '/v1/drafts', query: { scope }, body: { draft } }, 'quick')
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
    tell(subscription.listener).catch((error) =>
      process.emitWarning(`A listener to drafts failed: ${messageOf(error)}`, 'HardwonWarning'),
    )
  }
}
