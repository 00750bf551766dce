// Verifies a file of proposed rules against the instruction files. It needs no store. Whoever reads its messages is
// usually a model, so each says what to write.

import { resolve } from 'node:path'
import { describeBinding } from '../../calls/bindings/describe.js'
import type { ExampleCall, WrittenRule } from '../../events/bindings.js'
import { coverageOf, withoutFrontMatter } from '../../events/instructions/coverage.js'
import type { Instructions } from '../../events/instructions/instructions.js'
import { firstPassage, PASSAGE_BREAK, quoteFinder } from '../../events/instructions/quotes.js'
import { redact } from '../../events/redaction/redact.js'
import {
  everydayCallsHeld,
  findClashes,
  problemsOfExamples,
  type Trial,
} from '../../learners/enforcement/examples/trials.js'
import type { ParsedEntry, RulesProblem } from '../../learners/enforcement/file/format.js'
import { parseRulesFile } from '../../learners/enforcement/file/parse.js'
import type { ProposedRule } from '../../learners/knowledge/intake/proposed-rules.js'
import { hasWords, MAX_PROPOSALS, trialOf } from '../../memory/propose-rules.js'
import { withoutFences } from './fences.js'
import { nearestFinder, type Passage } from './nearest.js'

export interface VerifiedRule extends ProposedRule {
  /** In the file of proposals. */
  line: number
  /** Where the quote begins. */
  source: { file: string; line: number }
  /** A sentence for each binding, as it will hold. */
  holds: string[]
}

export interface Verification {
  /** Those that have no error. */
  rules: VerifiedRule[]
  errors: RulesProblem[]
  /** What may be a mistake, and does not stop a rule. */
  warnings: RulesProblem[]
}

/** An instruction file without its secrets, since messages repeat its lines. */
interface Source extends Instructions {
  findLine(quote: string): number | undefined
}

interface Tried {
  entry: ParsedEntry
  trial: Trial
  source: VerifiedRule['source']
}

const SHOWN_LINES = 8

export async function verifyProposals(text: string, files: readonly Instructions[]): Promise<Verification> {
  const { entries, problems: errors } = await parseRulesFile(withoutFences(text), { anySource: true })
  const tooMany = entries[MAX_PROPOSALS]
  if (tooMany) errors.push({ line: tooMany.line, message: `Only ${MAX_PROPOSALS} rules are read at once. Split here.` })
  if (entries.length + errors.length === 0)
    errors.push({ line: 1, message: 'There is no rule. Each begins with a line `[[rules]]`.' })
  const sources = files.map(toSource)
  const findNearest = nearestFinder(sources)

  const good: Tried[] = []
  for (const entry of entries.slice(0, MAX_PROPOSALS)) {
    const [from, line] = locate(entry, sources) ?? []
    const named = from ?? sources.find(({ file }) => isNamed(file, entry.source))
    const trial = trialOf(String(entry.line), entry, named?.covers ?? [{}])
    const own = (await problemsOfExamples(trial)).map(({ example = -1, message }) => ({
      line: entry.exampleLines[example] ?? entry.line,
      message,
    }))
    if (!from || !line) errors.push({ line: entry.quoteLine, message: quoteProblem(entry, sources, findNearest) })
    else if (own.length === 0) good.push({ entry, trial, source: { file: from.file, line } })
    errors.push(...own)
  }
  const warnings = await clashWarnings(good.map(({ trial }) => trial))
  for (const each of good) warnings.push(...(await ownWarnings(each)))
  return { rules: good.map(toVerified), errors: errors.sort(byLine), warnings: warnings.sort(byLine) }
}

function toSource(given: Instructions): Source {
  const text = redact(withoutFrontMatter(given.text))
  return { ...given, text, covers: given.covers ?? [coverageOf(given.file, given.text)], findLine: quoteFinder(text) }
}

/** The named file if it has the quote, or else another: CLAUDE.md is often a link to AGENTS.md, or imports it. */
function locate({ quote, source }: ParsedEntry, sources: readonly Source[]): [Source, number] | undefined {
  if (!hasWords(quote)) return undefined
  const rank = ({ file, global }: Source): number => (isNamed(file, source) ? 0 : global ? 2 : 1)
  for (const each of sources.toSorted((a, b) => rank(a) - rank(b))) {
    const line = each.findLine(redact(quote)) && each.findLine(firstPassage(redact(quote)))
    if (line !== undefined) return [each, line]
  }
  return undefined
}

/** Outside a repository a file has its whole path, which a writer may well shorten. */
function isNamed(file: string, source: string | undefined): boolean {
  return file === source || (source !== undefined && file === resolve(source))
}

function quoteProblem(
  { quote }: ParsedEntry,
  sources: readonly Source[],
  findNearest: (quote: string) => Passage | undefined,
): string {
  const passages = redact(quote).split(PASSAGE_BREAK)
  const missing = passages.find((passage) => sources.every(({ findLine }) => findLine(passage) === undefined))
  if (!hasWords(quote)) return 'The quote, and each of its passages, must have words of the file.'
  if (missing === undefined) return "The quote's passages are in different files. Quote one file."
  const nearest = findNearest(missing)
  const what = passages.length > 1 ? `Passage ${passages.indexOf(missing) + 1} of the quote` : 'The quote'
  const advice = `Copy it with its backticks and asterisks, and write "${PASSAGE_BREAK}" for what you leave out.`
  const place = nearest ? ` The nearest is ${nearest.file}:${nearest.line}: ${nearest.text}` : ''
  return `${what} is in no instruction file, word for word. ${advice}${place}`
}

async function ownWarnings({ entry, trial, source }: Tried): Promise<RulesProblem[]> {
  return [
    await everydayWarning(trial.rule),
    entry.source &&
      !isNamed(source.file, entry.source) &&
      `The quote is in ${source.file}, which is taken as its source.`,
    entry.strict && '`strict` is left out, since only a reviewer makes a rule strict.',
  ].flatMap((message) => (message ? { line: entry.line, message } : []))
}

export async function everydayWarning(rule: WrittenRule): Promise<string | undefined> {
  const held = (await everydayCallsHeld(rule)).map(showCalls).join(' and ')
  return held ? `It holds everyday calls: ${held}. Narrow it, unless its words do mean those.` : undefined
}

/** One for each rule that holds, since a rule that is too wide meets many examples. */
async function clashWarnings(trials: readonly Trial[]): Promise<RulesProblem[]> {
  const clashes = await findClashes(trials)
  return trials.flatMap(({ rule: { id } }) => {
    const held = clashes.filter(({ holder }) => holder === id)
    if (!held[0]) return []
    const lines = [...new Set(held.map(({ owner }) => owner))]
    const owners = `${lines.length > 1 ? 'rules at lines' : 'rule at line'} ${lines.slice(0, SHOWN_LINES).join(', ')}`
    const message = `It holds passing examples of the ${owners}, such as ${showCalls(held[0].calls)}.`
    return { line: Number(id), message: `${message} Narrow it, unless those calls do break it.` }
  })
}

function toVerified({ entry: { line, quote, bindings, examples }, trial, source }: Tried): VerifiedRule {
  return { line, quote: redact(quote), source, bindings, examples, holds: trial.rule.bindings.map(describeBinding) }
}

function showCalls(calls: readonly ExampleCall[]): string {
  return JSON.stringify(calls)
}

function byLine(one: RulesProblem, other: RulesProblem): number {
  return one.line - other.line
}
