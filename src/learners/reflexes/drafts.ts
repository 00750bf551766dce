import { emitWarning, InputError, messageOf } from '../../events/errors.js'
import { type Visibility, visibilityFor } from '../../ledger/authority.js'
import type { MemoryContext } from '../../ledger/context.js'
import type { Store } from '../../store/store.js'
import type { Answer } from './respond.js'

/** A proposed answer to a turn. A planner's may carry fields of its own. */
export interface Draft extends Partial<Answer> {
  /** Who made it: `reflex`, or a planner's name for itself. By default `planner`. */
  by: string
  /** The request that it answers. */
  text?: string
  session?: string
}

/** Whatever it throws or rejects with becomes a process warning, and reaches no publisher or other listener. */
export type DraftListener = (draft: Draft) => unknown

/**
 * The one topic for a scope's drafts, whoever makes them. Nothing on it is stored. With SQLite it lives in this process;
 * with PostgreSQL it spans all that have the store open.
 */
export interface Drafts {
  /** A source below the reviewer's role receives only its own drafts. Returns a function that unsubscribes. */
  subscribe(listener: DraftListener): () => void
  /** Calls every subscriber of this memory before it returns. */
  publish<Own extends object>(draft: Partial<Draft> & Own): void
}

interface Published {
  scope: string
  source: string
  draft: Draft
}

interface Subscription {
  scope: string
  sees: Visibility
  listener: DraftListener
}

/** The topic as one view of a memory sees it. */
export function draftTopic(context: MemoryContext, broker: DraftBroker): Drafts {
  return {
    subscribe(listener) {
      if (typeof listener !== 'function') throw new InputError('A listener must be a function.')
      return broker.subscribe({ scope: context.locate().scope, sees: visibilityFor(context), listener })
    },
    publish(draft) {
      if (typeof draft !== 'object' || draft === null) throw new InputError('A draft must be an object.')
      const { scope } = context.locate()
      broker.publish({ scope, source: context.source, draft: { ...draft, by: draft.by ?? 'planner' } })
    },
  }
}

/** Delivers the drafts of one open store. It listens to other processes only while it has a subscriber. */
export class DraftBroker {
  private readonly subscriptions = new Set<Subscription>()
  private stopListening: (() => void) | undefined

  constructor(private readonly store: Store) {}

  subscribe(subscription: Subscription): () => void {
    if (this.subscriptions.size === 0)
      this.stopListening = this.store.channel?.listen((message) => void this.receive(message))
    this.subscriptions.add(subscription)
    return () => {
      if (this.subscriptions.delete(subscription) && this.subscriptions.size === 0) this.stopListening?.()
    }
  }

  publish(published: Published): void {
    const { channel } = this.store
    // Sent first, so that other processes get it before any draft that a subscriber publishes in reply.
    if (channel)
      void warnIfFails('A draft did not reach other processes', () => channel.send(JSON.stringify(published)))
    this.deliver(published)
  }

  private receive(message: string): Promise<void> {
    return warnIfFails('A draft of another process could not be read', () => this.deliver(JSON.parse(message)))
  }

  private deliver({ scope, source, draft }: Published): void {
    for (const subscription of [...this.subscriptions]) {
      if (subscription.scope === scope && subscription.sees({ source }) && this.subscriptions.has(subscription))
        void warnIfFails('A listener to drafts failed', () => subscription.listener({ ...draft }))
    }
  }
}

async function warnIfFails(warning: string, work: () => unknown): Promise<void> {
  try {
    await work()
  } catch (error) {
    emitWarning(`${warning}: ${messageOf(error)}`)
  }
}
