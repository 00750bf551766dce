import type { Position } from '../../../events/text/pieces.js'
import type { Sighting } from './identity.js'

/** What earlier records said that later ones rely on. It travels in the cursor, so it holds no log text. */
export interface Context {
  readonly session?: string
  readonly agent?: string
  readonly cwd?: string
  readonly remote?: string
  /** The session that this one was forked from, whose header follows its own. */
  readonly forkedFrom?: string
  /** A digest of the last turn, for hosts that write each turn twice. */
  readonly lastTurn?: number
  readonly sightings?: readonly Sighting[]
}

/** A point between two records, with all that is needed to read on from there. */
export interface Mark extends Position {
  context: Context
}
