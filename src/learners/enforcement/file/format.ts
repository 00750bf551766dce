// The format of `.hardwon/rules.toml`, which holds a project's accepted rules. Proposals are written in it too.

import type { Binding, RuleExample, WrittenRule } from '../../../events/bindings.js'

/** From the top of the checkout. */
export const RULES_FILE = '.hardwon/rules.toml'
export const RULES_VERSION = 1
/** The JSON Schema, which is kept beside the rules file for editors. */
export const SCHEMA_FILE = 'rules.schema.json'

export const RULES_LIMITS = { bytes: 1024 * 1024, rules: 1000, quoteChars: 2000, depth: 12 } as const
export const TOO_LARGE = `The file is larger than the limit of ${RULES_LIMITS.bytes} bytes, so none of its rules holds.`
/** Opens the warning about a file that has a problem. */
export const BROKEN_RULES = "Not all of this project's rules are enforced."
export const RULE_ID = /^[\w.-]{1,64}$/

/** One `[[rules]]` table. */
export interface RuleEntry {
  id: string
  /** ` … ` separates passages of the source. */
  quote: string
  /** The file that has the quote, from the top of the checkout. */
  source?: string
  strict?: boolean
  bindings: Binding[]
  examples: RuleExample[]
}

/** An entry as it was read, with the lines of its header, its quote and each of its examples. */
export interface ParsedEntry extends RuleEntry {
  line: number
  quoteLine: number
  exampleLines: number[]
}

export interface RulesProblem {
  line: number
  message: string
}

export interface ParsedRules {
  /** The entries that have no problem. */
  entries: ParsedEntry[]
  problems: RulesProblem[]
}

/** The source need not exist, so that the rule holds in a clone that has only the rules file. */
export function ruleOfEntry({ id, quote, source, strict, bindings }: Omit<RuleEntry, 'examples'>): WrittenRule {
  return {
    id,
    words: quote,
    bindings,
    ...(strict && { strict }),
    // The file does not say who first wrote words that have no source. It may have been a model.
    ...(source ? { sources: [{ file: source, quote }] } : { approved: true }),
  }
}

/** As compilers write it, which editors and CI systems turn into a link. */
export function formatProblem(file: string, { line, message }: RulesProblem): string {
  return `${file}:${line}: ${message}`
}
