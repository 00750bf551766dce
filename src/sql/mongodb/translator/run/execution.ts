import type { Collection, Db } from 'mongodb'
import { depthOf } from '../compile/code.js'
import { MAX_COMMAND_DEPTH, SqlError, tooLarge } from '../errors.js'

/** One statement being run. It may take several commands, which share its deadline. */
export interface Execution {
  db: Db
  collection: Collection
  /** On the clock of `performance.now()`. */
  deadline: number
}

/** What a statement returned. For a write, `rowCount` is the number of rows that it matched or inserted. */
export interface PlanResult {
  columns: string[]
  rows: Record<string, unknown>[]
  rowCount: number
  truncated: boolean
}

/** The time that is left, as an option of the next command. */
export function timeLeft({ deadline }: Execution): { maxTimeMS?: number } {
  const left = Math.ceil(deadline - performance.now())
  if (left <= 0) throw new SqlError('57014', 'canceling statement due to statement timeout')
  return Number.isFinite(left) ? { maxTimeMS: left } : {}
}

/** Options for a command that compares values. A collection's own collation would change what `=` means. */
export function commandOptions(execution: Execution): { maxTimeMS?: number; collation: { locale: 'simple' } } {
  return { ...timeLeft(execution), collation: { locale: 'simple' } }
}

/** Returns a part of a command, or refuses it if it is nested deeper than MongoDB accepts. */
export function checkNesting<T>(part: T): T {
  if (depthOf(part) > MAX_COMMAND_DEPTH) throw tooLarge(MAX_COMMAND_DEPTH, 'levels of nesting once translated')
  return part
}
