// Checks a rules file as CI does: its entries, each quote against its source, and each example. It needs no store.

import { resolve } from 'node:path'
import { InputError } from '../../../events/errors.js'
import { readInstructionFile } from '../../../events/instructions/files.js'
import { quoteFinder } from '../../../events/instructions/quotes.js'
import { exampleProblem, rulesAgainst } from '../examples.js'
import { type ParsedEntry, type ParsedRules, type RulesProblem, ruleOfEntry } from './format.js'
import { parseRulesFile } from './parse.js'
import { decodeRules, readRulesBytes } from './read.js'

export interface RulesCheck {
  /** There is no problem. Notes do not count. */
  ok: boolean
  /** How many entries could be read, and how many examples they have. */
  rules: number
  examples: number
  problems: RulesProblem[]
  /** Rules with no example, and passing examples that another rule forbids, since the two may contradict each other. */
  notes: RulesProblem[]
}

/** `checkout` is where the sources are. */
export async function checkRulesFile(file: string, checkout: string): Promise<RulesCheck> {
  const { entries, problems } = await readRulesFile(file)
  problems.push(...(await sourceProblems(entries, checkout)))
  const notes = untriedNote(entries)
  const rules = entries.map(ruleOfEntry)
  const lineOfRule = new Map(entries.map(({ id, line }) => [id, line]))
  for (const entry of entries) {
    for (const [index, example] of entry.examples.entries()) {
      const line = entry.exampleLines[index] ?? entry.line
      const problem = await exampleProblem([ruleOfEntry(entry)], example)
      if (problem) problems.push({ line, message: `Example ${index + 1}: ${problem}` })
      if (problem || example.expect !== 'pass') continue
      const others = (await rulesAgainst(rules, example)).map((id) => lineOfRule.get(id))
      const holders =
        others.length > 1 ? `the rules at lines ${others.join(', ')} hold` : `the rule at line ${others[0]} holds`
      if (others.length > 0)
        notes.push({ line, message: `Example ${index + 1} passes its own rule, but ${holders} it.` })
    }
  }
  return {
    ok: problems.length === 0,
    rules: entries.length,
    examples: entries.flatMap(({ examples }) => examples).length,
    problems: problems.sort((a, b) => a.line - b.line),
    notes,
  }
}

/** As `parseRulesFile`. A file that cannot be read has one problem. */
export async function readRulesFile(file: string): Promise<ParsedRules> {
  try {
    return await parseRulesFile(decodeRules(readRulesBytes(file)))
  } catch (error) {
    return { entries: [], problems: [{ line: 1, message: refusalIn(error) }] }
  }
}

/**
 * Returns a function that says what is wrong with a quote from a file. Unlike a call, which gives a rule the benefit
 * of the doubt, it fails a file that cannot be read.
 */
export async function quoteChecker(source: string, checkout: string): Promise<(quote: string) => string | undefined> {
  const find = await readInstructionFile(resolve(checkout, source), checkout).then(quoteFinder, refusalIn)
  if (typeof find === 'string') return () => `The quote cannot be checked: ${find}`
  return (quote) => (find(quote) === undefined ? `${source} does not have the quote, word for word.` : undefined)
}

/** One note for them all, since a whole file may have been written without examples. */
function untriedNote(entries: readonly ParsedEntry[]): RulesProblem[] {
  const [first, ...others] = entries.filter(({ examples }) => examples.length === 0)
  const rules = others.length > 0 ? `this rule, or ${others.length} more below,` : 'this rule'
  return first ? [{ line: first.line, message: `No example shows that ${rules} ever comes up.` }] : []
}

async function sourceProblems(entries: readonly ParsedEntry[], checkout: string): Promise<RulesProblem[]> {
  const problems: RulesProblem[] = []
  for (const source of new Set(entries.flatMap((entry) => entry.source ?? []))) {
    const problemWith = await quoteChecker(source, checkout)
    for (const { quote, quoteLine } of entries.filter((entry) => entry.source === source)) {
      const message = problemWith(quote)
      if (message) problems.push({ line: quoteLine, message })
    }
  }
  return problems
}

function refusalIn(error: unknown): string {
  if (error instanceof InputError) return error.message
  throw error
}
