import { requireRank } from '../governance/authority.js'
import type { Fold } from '../governance/journal.js'
import type { Core } from '../governance/learner.js'
import type { Imported, ImportOptions } from './types.js'

export interface UpkeepMethods {
  /** The ledger as lines of JSON, without their endings: the memory's scope if it was given one, else all in reach. */
  export(): AsyncIterable<string>
  /** Restores an export into an empty store or, given a source, takes in its claims behind the trust gate. */
  import(lines: AsyncIterable<string> | Iterable<string>, options?: ImportOptions): Promise<Imported>
}

export const foldUpkeep: Fold = async () => {}

/** The work is loaded when it is wanted, since every hook loads this file. */
export function upkeepMethods(core: Core): UpkeepMethods {
  return {
    async *export() {
      requireRank(core, 'owner', 'export')
      yield* (await import('./transfer/export.js')).exportLines(core)
    },
    async import(lines, options = {}) {
      requireRank(core, 'owner', 'import')
      return (await import('./transfer/import.js')).importLines(core, lines, options)
    },
  }
}
