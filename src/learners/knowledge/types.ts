import type { Knowledge } from '../../events/knowledge-items.js'

export * from '../../events/knowledge-items.js'

/** An active item that a candidate seems to contradict. */
export interface Conflict {
  id: string
  text: string
  /** It was said after the candidate, so promoting the candidate leaves it alone. */
  newer?: boolean
}

/** An item as a memory holds it. */
export type KnownItem = Knowledge & {
  scope: string
  /** Who proposed it. */
  source: string
  /** When it was last said. */
  at: string
  /** Its source was below the trust threshold. */
  untrusted?: boolean
  /** The owner has reworded it. */
  edited?: boolean
  /** Repeating a call that it holds does not let the call through. */
  strict?: boolean
  supersededBy?: string
  /** For a candidate in a listing or an explanation. */
  conflicts?: Conflict[]
}
