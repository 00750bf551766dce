export interface ImportOptions {
  /** Whose export it is. Without it, the export is taken as the store's own, which only an empty store allows. */
  source?: string
}

export interface Imported {
  /** Absent when the export was restored as the store's own. */
  source?: string
  /** Whether the source is above the gate. If not, its claims wait for `trust.admit`. */
  trusted?: boolean
  scopes: string[]
  /** Events that were added. */
  events: number
  /** Events that the store had already. */
  known: number
  /** Events of another source that were no claims, no longer counted, or held something forgotten. */
  skipped: number
}

export interface PruneOptions {
  /** How old a payload must be. By default the store's retention, or 30 if that is switched off. */
  days?: number
  /** Only tell what would go. */
  preview?: boolean
}

export interface Pruned {
  days: number
  /** False for a preview. */
  applied: boolean
  /** Calls that lost their output, and the parts of their input that no rule can be about. */
  calls: number
  /** Turns that lost their text. */
  turns: number
  /** Idle sessions that are followed no further. */
  sessions: number
  /** How much text went. */
  bytes: number
}

export interface Retention {
  /** How long a payload that nothing cites is kept. With `null`, until `prune` is called. */
  days: number | null
}
