import type { Call } from './call.js'
import type { Binding, Knowledge } from './knowledge-items.js'
import type { Turn } from './turn.js'

/** Something that was said, redacted and bounded. */
export interface TurnEvent extends Omit<Turn, 'at'> {
  type: 'turn'
  refused?: Pick<Call, 'tool' | 'input'>
  file?: string
  line?: number
}

/** An item, whole, so that no extractor is needed to replay it. */
export interface CandidateEvent {
  type: 'candidate'
  /** A procedure's lessons have events of their own, and are named in `lessons`. */
  item: Knowledge
  lessons?: string[]
  /** A hash that other wordings of the same teaching share. */
  gist?: string
  /** It was handed over word for word, so it is never taken for a restatement of other words. */
  verbatim?: boolean
  /** What the same turns had taught before the user went on. */
  replaces?: string[]
}

/** What a reviewer may change. */
export interface Edit {
  text?: string
  bindings?: Binding[]
  strict?: boolean
  /** For a procedure. */
  name?: string
  steps?: string[]
  criticalStep?: string
}

/** The owner's word on an item. */
export interface ReviewEvent {
  type: 'review'
  id: string
  action: 'promote' | 'reject' | 'edit' | 'undo'
  /** The lessons that are promoted with their procedure. */
  lessons?: string[]
  supersedes?: string[]
  edit?: Edit
  /** The `seq` of the review that is taken back. */
  undoes?: number
}

/** Enough to know some words when they come again, and not to tell what they were. */
export interface Tombstone {
  words: number
  /** A rolling hash, which finds the few places worth a `digest`. */
  sum: number
  digest: string
}

export interface ForgetEvent {
  type: 'forget'
  /** Ids and gists. */
  ids: string[]
  tombstones: Tombstone[]
}

/** An extractor has finished with a turn. */
export interface ExtractionEvent {
  type: 'extraction'
  extractor: string
  turn: number
}

/** A run of a procedure begins or, with `step`, gets one step further. */
export interface RunEvent {
  type: 'run'
  run: string
  procedure: string
  step?: number
}

export type KnowledgeEvent = TurnEvent | CandidateEvent | ReviewEvent | ForgetEvent | ExtractionEvent | RunEvent
