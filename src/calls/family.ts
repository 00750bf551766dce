import { isRecord } from '../events/json.js'
import { memoized } from '../events/memo.js'
import type { Family, Step } from './part.js'
import type { PathContext } from './paths.js'

/** What a family of tools makes of a call that it recognises. */
export interface ParsedInput {
  family: Family
  text: string
  /** What makes this call the same as another, whichever host reported it. */
  canonicalInput: unknown
  /** The database role that the call runs as, if it says. */
  role?: string
  /** The folder that the call's meaning depends on, if it does. */
  folder?(paths: PathContext): string
  steps(paths: PathContext): Step[]
  /** The changes to the world after which the same call may end differently. */
  invalidatedBy?(paths: PathContext, steps: Step[]): string[] | undefined
}

/** Parses one family's calls, which it knows by tool name and input shape. Gives nothing for others, and never throws. */
export type CallParser = (tool: string, input: unknown) => ParsedInput | undefined

/** The first of these fields that holds text. */
export function textField(input: unknown, names: readonly string[]): string | undefined {
  return isRecord(input) ? names.map((name) => input[name]).find((value) => typeof value === 'string') : undefined
}

/** The words of a name, in lower case: `mcp__db__runQuery` gives `mcp db run query`. */
export const wordsOfName = memoized((name): readonly string[] =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d\u0080-\uffff]+/)
    .filter(Boolean),
)

const DESTRUCTIVE_WORDS =
  'rm rmdir delete remove destroy drop purge prune truncate shred unlink clean reset publish deploy release refund'

/** A word for an action that cannot be taken back. */
export function isDestructiveWord(word: string): boolean {
  return DESTRUCTIVE_WORDS.split(' ').includes(word.toLowerCase())
}
