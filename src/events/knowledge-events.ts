import type { Binding } from './bindings.js'
import type { Call } from './call.js'
import type { DiskOrigin, Knowledge, Lesson } from './knowledge-items.js'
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
  /** It was given word for word, so it is never treated as a restatement of another item. */
  verbatim?: boolean
  /** The ids of the candidates that earlier parts of the same conversation gave, and that this one replaces. */
  replaces?: string[]
  /** Its text and bindings take the place of those that the same extractor gave, unless the item has been reviewed. */
  revises?: boolean
  /** It is a model's wording of the candidates with these ids. It takes their place, and their later tellings. */
  rewords?: string[]
}

/** An instruction file was read again, and some of the quotes from it have moved, gone or come back. */
export interface ReadingEvent {
  type: 'reading'
  file: string
  /** The absolute path under which the first release stored its quotes. */
  formerly?: string
  disk?: DiskOrigin
  places: QuotePlace[]
}

export interface QuotePlace {
  /** The item's. */
  id: string
  /** A hash of the quote and its lead. */
  quote: string
  /** Absent if the quote is gone. */
  line?: number
  endsLine?: boolean
}

/** What a reviewer may change. */
export interface Edit {
  text?: string
  bindings?: Binding[]
  strict?: boolean
  /** The project's rules file has the item's rule. Only the entry there holds calls, so deleting it ends the rule. */
  inRulesFile?: boolean
  /** For a procedure. */
  name?: string
  steps?: string[]
  criticalStep?: string
}

/** An edit with what an extractor found in it, so that none is needed to replay it. */
export interface StoredEdit extends Edit {
  /** The parts of a lesson's new words. */
  lesson?: Pick<Lesson, 'trigger' | 'consequence' | 'step'>
  stepChanges?: StepChange[]
}

/** A procedure's step that was reworded as `text`, or else removed. */
export interface StepChange {
  step: string
  text?: string
}

/** A reviewer's decision about an item. */
export interface ReviewEvent {
  type: 'review'
  id: string
  action: 'promote' | 'reject' | 'edit' | 'undo'
  /** The lessons that are promoted with their procedure. */
  lessons?: string[]
  supersedes?: string[]
  edit?: StoredEdit
  /** The `seq` of the review that is taken back. */
  undoes?: number
}

/** Hashes that recognise forgotten words when they come again, without revealing them. */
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
interface ExtractionEvent {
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

export type KnowledgeEvent =
  TurnEvent | CandidateEvent | ReadingEvent | ReviewEvent | ForgetEvent | ExtractionEvent | RunEvent
