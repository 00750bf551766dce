import type { Family } from '../../../calls/part.js'
import type { CauseName } from '../classify/causes.js'
import type { SeenFix } from '../fix/fix.js'
import type { DoneStep } from '../fix/steps.js'

/** An error whose call has not passed since. */
export interface UncuredError {
  /** The id that its remedy has, or would have. */
  remedy: string
  /** The `seq` of the failure. */
  event: number
  at: string
  family: Family
  cause: CauseName
  subject?: string
  /** Hashes of the commands that have to pass. */
  commands: string[]
  since: number
  done: DoneStep[]
}

/** The call passed after some steps, or with none; or the error came back after them. */
export type RemedyEvidence = { error: UncuredError } & (
  | { fix: SeenFix }
  | { unaided: true }
  | { failedSteps: string[] }
)
