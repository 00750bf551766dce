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
