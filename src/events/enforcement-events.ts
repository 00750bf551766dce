// What happens to written rules in a session. Rules are named by id and never quoted.

import type { ActionPattern } from './bindings.js'

/** The way forward that a hold gave for one rule. It lets a fold tell what the agent did, without the rule itself. */
export interface Demand {
  rule: string
  /** The steps that were owed, or the command to use instead. */
  steps: ActionPattern[]
  /** They are commands to use instead, so the same script run by another program is not one of them. */
  exact?: true
  /** The agent was to ask the user. */
  asks?: true
}

interface InSession {
  session: string
  agent?: string
}

/** A call ran though it broke these rules, or a turn ended though it did. */
export interface BreachEvent extends InSession {
  type: 'breach'
  rules: string[]
}

/** The words of these rules were shown, and are not shown again in the session. */
export interface ReminderEvent extends InSession {
  type: 'reminder'
  rules: string[]
}

/** A turn that changed something was about to end. With any `rules`, they held it. */
export interface FinishEvent extends InSession {
  type: 'finish'
  rules: string[]
  demands?: Demand[]
  /** The rules would have held it, but were only logged, and the turn ended. */
  shadow?: true
}

/** The agent's context was summarised, so it may no longer know what it was told. */
export interface CompactionEvent extends InSession {
  type: 'compaction'
}

export type EnforcementEvent = BreachEvent | ReminderEvent | FinishEvent | CompactionEvent
