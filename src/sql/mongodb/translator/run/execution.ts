import type { Collection, Db } from 'mongodb'
import { QueryError } from '../../../database.js'
import { depthOf } from '../compile/code.js'
import { MAX_COMMAND_DEPTH, tooLarge } from '../errors.js'

/** One statement being run. It may take several commands, which share its deadline. */
export class Execution {
  /** @param deadline On the clock of `performance.now()`. */
  constructor(
    readonly db: Db,
    readonly collection: Collection,
    readonly deadline: number,
  ) {}

  /** The time that is left, as an option of the next command. */
  timeLeft(): { maxTimeMS: number } {
    const left = Math.ceil(this.deadline - performance.now())
    if (left <= 0) throw new QueryError('57014', 'canceling statement due to statement timeout')
    return { maxTimeMS: left }
  }

  /** Options for a command that compares values. A collection's own collation would change what `=` means. */
  options(): { maxTimeMS: number; collation: { locale: 'simple' } } {
    return { ...this.timeLeft(), collation: { locale: 'simple' } }
  }
}

/** Returns a part of a command, or refuses it if it is nested deeper than MongoDB accepts. */
export function checkNesting<T>(part: T): T {
  if (depthOf(part) > MAX_COMMAND_DEPTH) throw tooLarge(MAX_COMMAND_DEPTH, 'levels of nesting once translated')
  return part
}
