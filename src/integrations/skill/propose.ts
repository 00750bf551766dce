// What the skill's commands ask of a memory: which rules it has already, and to keep new ones as candidates.

import { meaningOf } from '../../calls/bindings/keys.js'
import type { Instructions } from '../../events/instructions/instructions.js'
import { firstPassage, quoteFinder } from '../../events/instructions/quotes.js'
import type { WrittenRuleView } from '../../learners/enforcement/listing.js'
import type { ProposalOutcome } from '../../learners/knowledge/intake/proposed-rules.js'
import { withinOf } from '../../learners/knowledge/intake/within.js'
import type { Memory } from '../../memory/memory.js'
import { trialOf } from '../../memory/propose-rules.js'
import type { VerifiedRule } from './verify.js'

/** An instruction file, with the rules in force that quote it. */
export interface FileCoverage {
  file: string
  /** Globs of the paths that it is for. None if it is for all. */
  within: string[]
  /** It is for every repository. */
  global: boolean
  enforced: { id: string; line: number; quote: string; holds: string[] }[]
}

export interface SubmittedRule extends VerifiedRule, ProposalOutcome {
  /** The id of the rule in force that has the same bindings. Nothing is then stored. */
  enforcedAs?: string
}

export async function listCoverage(memory: Memory, files: readonly Instructions[]): Promise<FileCoverage[]> {
  const rules = await rulesInForce(memory)
  return files.map(({ file, text, covers = [], global = false }) => {
    const findLine = quoteFinder(text)
    const enforced = rules.flatMap(({ id, sources, holds }) => {
      const quote = sources.find((source) => source.file === file)?.quote
      const line = quote && findLine(quote) && findLine(firstPassage(quote))
      return quote && line ? { id, line, quote: quote.trim(), holds } : []
    })
    return { file, within: covers.flatMap(withinOf), global, enforced: enforced.sort((a, b) => a.line - b.line) }
  })
}

/** Makes candidates of verified rules, one file at a time. */
export async function submitProposals(
  memory: Memory,
  rules: readonly VerifiedRule[],
  files: readonly Instructions[],
  model?: string,
): Promise<SubmittedRule[]> {
  const inForce = new Map((await rulesInForce(memory)).map(({ id, bindings }) => [meaningOf(bindings), id]))
  const submitted: SubmittedRule[] = []
  for (const file of files) {
    const own = rules
      .filter(({ source }) => source.file === file.file)
      .map((rule): SubmittedRule => {
        // A repository's rule does not hold in the others, so it cannot stand for a global one.
        const { bindings } = trialOf('', rule, file.covers ?? [{}]).rule
        return {
          ...rule,
          items: [],
          replaces: [],
          enforcedAs: file.global ? undefined : inForce.get(meaningOf(bindings)),
        }
      })
    const fresh = own.filter(({ enforcedAs }) => enforcedAs === undefined)
    const proposed = fresh.map(({ quote, bindings, examples }) => ({ quote, bindings, examples }))
    const outcomes = fresh.length > 0 ? (await memory.proposeRules({ ...file, rules: proposed, model })).rules : []
    submitted.push(...own.map((rule) => ({ ...rule, ...outcomes[fresh.indexOf(rule)] })))
  }
  return submitted.sort((a, b) => a.line - b.line)
}

async function rulesInForce(memory: Memory): Promise<WrittenRuleView[]> {
  return (await memory.writtenRules()).filter(({ gone }) => !gone)
}
