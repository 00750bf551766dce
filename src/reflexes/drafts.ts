import { InputError, messageOf } from '../errors.js'
import type { Core } from '../governance/learner.js'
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

/** The one topic for a scope's drafts, whoever makes them. It lives in this process, and nothing on it is stored. */
export interface Drafts {
  /** Returns the function that ends the subscription. */
  subscribe(listener: DraftListener): () => void
  /** Calls every subscriber before it returns. */
  publish<Own extends object>(draft: Partial<Draft> & Own): void
}

interface Subscription {
  scope: string
  listener: DraftListener
}

/** By open store, so that all views of one memory share a topic. */
const topics = new WeakMap<object, Set<Subscription>>()

export function draftsOf(core: Core): Drafts {
  const subscriptions = topics.get(core.store) ?? new Set()
  topics.set(core.store, subscriptions)
  return {
    subscribe(listener) {
      if (typeof listener !== 'function') throw new InputError('A listener must be a function.')
      const subscription = { scope: core.locate().scope, listener }
      subscriptions.add(subscription)
      return () => void subscriptions.delete(subscription)
    },
    publish(draft) {
      if (typeof draft !== 'object' || draft === null) throw new InputError('A draft must be an object.')
      const { scope } = core.locate()
      for (const subscription of [...subscriptions]) {
        if (subscription.scope === scope && subscriptions.has(subscription))
          void deliver(subscription.listener, { ...draft, by: draft.by ?? 'planner' })
      }
    },
  }
}

async function deliver(listener: DraftListener, draft: Draft): Promise<void> {
  try {
    await listener(draft)
  } catch (error) {
    process.emitWarning(`A listener to drafts failed: ${messageOf(error)}`, 'HardwonWarning')
  }
}
