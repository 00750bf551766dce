// Judges from a rule's record whether its binding covers more than its words can mean. Pure.

import { type ExpandedBinding, expandBinding } from '../../calls/bindings/expand.js'
import { type ActionPattern, type Binding, PATH_SUBJECTS, TEXT_LIMITS } from '../../events/bindings.js'
import { isBan } from '../../learners/enforcement/precedence.js'

/** A rule's counts over some time. */
export interface HoldRecord {
  cameUp: number
  broken: number
  /** The sessions in which it was broken, and all that there were. */
  sessions: number
  allSessions: number
}

/** Fewer may be one task that went wrong. */
const MIN_BROKEN = 10
const MIN_SESSIONS = 3
/** A good rule's step may be skipped at most commits, so the rule is doubted only if the step is hardly ever taken. */
const NEARLY_ALWAYS = 0.95
/** A ban on paths is counted against calls on any path, so holding half of those is already too much. */
const SHARE_OF_PATHS = 0.5
/** A ban on `git stash` is broken whenever it comes up, so it is too broad only if it is about everyday work. */
const SHARE_OF_SESSIONS = 0.25

/** `since` is the record from when the rule was written, and `ever` is that of all the logs. */
export function isTooBroad(given: readonly Binding[], { since, ever }: Record<'since' | 'ever', HoldRecord>): boolean {
  const bindings = given.map(expandBinding)
  // A new rule that asks for a step or a tool is meant to change a habit, so what came before says nothing against it.
  if (!bindings.every(isOutrightBan)) return isHeldIn(since, NEARLY_ALWAYS)
  const record = since.allSessions < MIN_SESSIONS ? ever : since
  const share = bindings.every(({ when }) => when.every(isOnlyPaths)) ? SHARE_OF_PATHS : NEARLY_ALWAYS
  return isHeldIn(record, share) && record.sessions >= SHARE_OF_SESSIONS * record.allSessions
}

/** Whether a binding bans a command or a path as such, with no other way to do the same. */
export function isOutrightBan(binding: ExpandedBinding): boolean {
  const { when, except, instead } = binding
  const looksForText = when.some((pattern) => TEXT_LIMITS.some((field) => pattern[field] !== undefined))
  return isBan(binding) && instead === undefined && except.length === 0 && !looksForText
}

function isHeldIn({ cameUp, broken, sessions }: HoldRecord, share: number): boolean {
  return broken >= MIN_BROKEN && sessions >= MIN_SESSIONS && broken >= share * cameUp
}

function isOnlyPaths(pattern: ActionPattern): boolean {
  return Object.keys(pattern).every((field) => PATH_SUBJECTS.some((each) => each === field))
}
