import type { Fold } from '../governance/journal.js'
import type { Core } from '../governance/learner.js'

export type UpkeepMethods = Record<never, never>

export const foldUpkeep: Fold = async () => {}

export function upkeepMethods(_core: Core): UpkeepMethods {
  return {}
}
