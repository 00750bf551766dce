import type { Binding, RuleExample } from './bindings.js'

/** The quote that an item was drawn from, and where it is. */
export interface Evidence {
  /** Verbatim: `turn.text.slice(start, end)` whenever the place is known. */
  quote: string
  /** The verbatim heading or lead-in that gives the quote its meaning, such as `Never run:`. */
  lead?: string
  session?: string
  /** Index of the turn in the extractor's input; 0 for an instruction file. */
  turn?: number
  /** Offset into the turn's text, in UTF-16 code units. */
  start?: number
  /** Exclusive. */
  end?: number
  /** Once stored: the `seq` of the turn in the ledger, in place of `turn`. */
  event?: number
  /** Once stored: when it was said, and where the log or instruction file has it. */
  at?: string
  file?: string
  line?: number
  /** Set if the instruction file was read from the disk. */
  disk?: DiskOrigin
  /** The quote ends its line with no full stop, so words that are added there change what it says. */
  endsLine?: boolean
  /** When a reading of the file no longer found the quote. */
  goneAt?: string
}

/** How an instruction file came to be read. */
export interface DiskOrigin {
  /** It was `found` where a host looks, or through an import. Any other was `named`. */
  how: 'found' | 'named'
  /** The repository that has it. It is stored only in a scope of another name, which several may share. */
  repository?: string
}

/** An item has `ended` if it was known only from files, and none of them has its words any more. */
export const ITEM_STATUSES = ['candidate', 'active', 'superseded', 'rejected', 'ended'] as const

export type ItemStatus = (typeof ITEM_STATUSES)[number]

/** What every kind of knowledge has. */
export interface KnowledgeBase {
  /** A hash of the kind and the normalised content: the same teaching always gets the same id. */
  id: string
  text: string
  status: ItemStatus
  evidence: Evidence[]
  /** In [0, 1]. It orders the review queue and is not a calibrated probability. */
  confidence: number
  /** Which extractor proposed it, with its version, such as `rules/1`. */
  extractor: string
  /** Globs of the paths that its file is for, if that is not the whole checkout. */
  within?: string[]
  bindings?: Binding[]
  /** What its bindings were shown to do, when they were proposed. */
  examples?: RuleExample[]
}

/** A rule with the reason that was given for it, or a correction made while refusing a call. */
export interface Lesson extends KnowledgeBase {
  kind: 'lesson'
  /** What is done or left undone, as it was said: `it` stays `it`. */
  trigger: string
  /** A verbatim span of the evidence, never generated. */
  consequence?: string
  /** What the lesson warns about, with pronouns bound. Absent when one could not be. */
  step?: string
  /** The id of the procedure that it belongs to. */
  procedure?: string
}

/** Ordered steps, kept whole. */
export interface Procedure extends KnowledgeBase {
  kind: 'procedure'
  name?: string
  steps: string[]
  /** One of `steps`. */
  criticalStep?: string
  lessons: Lesson[]
  /** Whatever else was said, for a procedure that was remembered word for word. */
  notes?: string
}

/**
 * `identity`: who the user is. `preference`: what they like. `project`: what holds for the work. `episodic`: what
 * happened. `knowledge`: what they asked to have noted. `adaptation`: how the agent should behave towards them.
 */
export const FACT_TYPES = ['identity', 'preference', 'project', 'episodic', 'knowledge', 'adaptation'] as const

export type FactType = (typeof FACT_TYPES)[number]

/** How a fact bears on the work, when it does more than describe. */
export type Stance = 'decision' | 'constraint' | 'requirement' | 'preference' | 'recommendation'

/** Something that will still be true in a later session. */
export interface Fact extends KnowledgeBase {
  kind: 'fact'
  type: FactType
  stance?: Stance
}

export type Knowledge = Lesson | Procedure | Fact
