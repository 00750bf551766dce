// Turns a rules file into the little that a call needs of it: no examples, and the rules listed by key.

import { bindingKeys } from '../../../calls/bindings/keys.js'
import type { RulesProblem } from './format.js'
import { parseRulesFile } from './parse.js'
import { decodeRules } from './read.js'

/** Plain data, so that it can be cached as JSON. */
export interface CompiledRules {
  ids: string[]
  /** The JSON of each entry, so that a call parses only those that it needs. */
  entries: string[]
  /** For each key of a binding, the indexes of the rules that have it. */
  byKey: Record<string, number[]>
  /** The first, to warn with. `hardwon rules check` lists them all. */
  problem?: RulesProblem
}

export async function compileRules(bytes: Buffer): Promise<CompiledRules> {
  const { entries, problems } = await parseRulesFile(decodeRules(bytes))
  const byKey = new Map<string, number[]>()
  for (const [index, { bindings }] of entries.entries())
    for (const key of new Set(bindings.flatMap(bindingKeys))) byKey.set(key, [...(byKey.get(key) ?? []), index])
  return {
    ids: entries.map(({ id }) => id),
    entries: entries.map(({ id, quote, source, strict, bindings }) =>
      JSON.stringify({ id, quote, source, strict, bindings }),
    ),
    byKey: Object.fromEntries(byKey),
    problem: problems[0],
  }
}
