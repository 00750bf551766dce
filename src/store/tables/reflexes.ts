import type { Link } from '../backend.js'
import { Cues } from './reflexes-cues.js'
import { Examples } from './reflexes-examples.js'

export interface ReflexTables {
  /** Every word, pair of words and whole phrase that was taught, with what it meant. */
  cues: {
    scope: string
    cue: string
    /** Set once the cue has been a reflex. */
    id: string | null
    /** Set while it is one. */
    intent: string | null
    body: string
  }
  /** Admitted examples, one row for each phrase, intent and source. */
  examples: {
    scope: string
    phrase: string
    id: string
    intent: string
    /** A hash of its response and procedure, if it has either. */
    reply: string | null
    body: string
  }
}

export const REFLEX_DERIVED = ['cues', 'examples'] as const

/** What one scope's reflexes are made of. */
export class ReflexRows {
  readonly cues: Cues
  readonly examples: Examples

  constructor(link: Link, scope: string) {
    this.cues = new Cues(link, scope)
    this.examples = new Examples(link, scope)
  }

  flush(): Promise<void> {
    return this.cues.flush()
  }
}
