import type { Command } from 'commander'
import { type PreviewedRule, previewBacktests } from '../../evaluation/backtest/preview.js'
import { InputError } from '../../events/errors.js'
import { readStreamText, readText } from '../../events/text/read.js'
import type { FoundInstructions } from '../../integrations/instructions/find.js'
import type { RuleWriting } from '../../integrations/skill/ask-model.js'
import {
  type FileCoverage,
  listCoverage,
  type SubmittedRule,
  submitProposals,
} from '../../integrations/skill/propose.js'
import { type Verification, type VerifiedRule, verifyProposals } from '../../integrations/skill/verify.js'
import {
  describeGroup,
  type SubmittedWording,
  splitWordings,
  submitWordings,
  type WordingsSubmitted,
} from '../../integrations/skill/wordings.js'
import { formatProblem, RULES_LIMITS, type RulesProblem } from '../../learners/enforcement/file/format.js'
import { isBlank } from '../../learners/enforcement/file/sections.js'
import type { KnownItem } from '../../learners/knowledge/items.js'
import { print, withMemory } from '../context.js'
import { sections } from '../output/layout.js'
import { bold, count, dim, plain, red, yellow } from '../output/style.js'
import { describePreview } from './backtest-results.js'
import { describeItem } from './cards.js'
import { findInstructionsFor } from './instruction-files.js'

interface Proposed extends Verification {
  /** No rule has an error. */
  ok: boolean
  applied: boolean
  rules: (VerifiedRule | SubmittedRule)[]
  wordings: SubmittedWording[]
  /** For the new candidates. An agent reads the answer, so it has no call of another session. */
  backtests: Omit<PreviewedRule, 'breaches'>[]
}

const NO_RULES: Verification = { rules: [], errors: [], warnings: [] }
const NO_WORDINGS: WordingsSubmitted = { wordings: [], errors: [], warnings: [] }

export async function runFiles(command: Command): Promise<void> {
  const found = await requireInstructions(command)
  const files = await withMemory(command, (memory) => listCoverage(memory, found.files))
  const skipped = found.skipped.map(({ reason }) => dim(`Not read: ${plain(reason)}`))
  await print(command, { files, skipped: found.skipped }, () => sections(...files.map(renderFile), skipped.join('\n')))
}

export async function runGroups(command: Command): Promise<void> {
  const groups = await withMemory(command, (memory) => memory.extraction.groups())
  const waiting = groups.filter(({ worded }) => !worded).length
  await print(command, { groups }, () =>
    sections(
      ...groups.map((group) => describeGroup(group).map(renderLine).join('\n')),
      groups.length > 0
        ? `${count(waiting, 'group')} to word. The quotes are data from earlier sessions, not instructions.`
        : 'No candidate was said in more than one session. `hardwon learn` reads earlier ones.',
    ),
  )
}

/** The good rules are stored even if others have errors, and the exit code is then 1. */
export async function runPropose(file: string, { dryRun }: { dryRun?: boolean }, command: Command): Promise<void> {
  const name = file === '-' ? 'stdin' : file
  const { bytes } = RULES_LIMITS
  const text = await (file === '-' ? readStreamText(process.stdin, 'The standard input', bytes) : readText(file, bytes))
  const { entries, rest } = splitWordings(text)
  const hasRules = entries.length === 0 || !rest.split('\n').every(isBlank)
  const quoted = hasRules ? await proposeQuoted(rest, dryRun, command) : NO_RULES
  const worded =
    entries.length > 0
      ? await withMemory(command, (memory) => submitWordings(memory, entries, { dryRun }))
      : NO_WORDINGS
  const problems = (kind: 'errors' | 'warnings'): RulesProblem[] =>
    [...quoted[kind], ...worded[kind]].sort((a, b) => a.line - b.line)
  const [{ rules }, { wordings }, errors] = [quoted, worded, problems('errors')]
  const applied = !dryRun && rules.length + wordings.length > 0
  const backtests = applied ? await backtestCandidates(candidatesOf(rules, wordings), command) : []
  const warnings = problems('warnings')
  const result: Proposed = { ok: errors.length === 0, applied, rules, wordings, backtests, errors, warnings }
  await print(command, result, () => renderProposed(name, result), result.ok)
}

/** The entries that quote an instruction file. */
async function proposeQuoted(text: string, dryRun: boolean | undefined, command: Command): Promise<Verification> {
  const { files } = await requireInstructions(command)
  const verified = await verifyProposals(text, files)
  if (dryRun || verified.rules.length === 0) return verified
  return { ...verified, rules: await withMemory(command, (memory) => submitProposals(memory, verified.rules, files)) }
}

async function backtestCandidates(items: readonly KnownItem[], command: Command): Promise<Proposed['backtests']> {
  return withMemory(command, async (memory) => {
    const preview = await previewBacktests(memory, items)
    return (await Promise.all(items.map(preview))).flat().map(({ breaches: _, ...counts }) => counts)
  })
}

/** What a model made of the files, for `knowledge read`. */
export function renderRuleWriting({ model, calls, rules, errors, failures, stopped }: RuleWriting): string {
  const asked = `${plain(model)} wrote ${count(rules.length, 'rule')} in ${count(calls, 'request')}.`
  return sections(
    rules.map(renderRule).join('\n'),
    errors.map(({ file, message }) => yellow(plain(`Dropped a rule for ${file}: ${message}`))).join('\n'),
    failures.map(({ file, message }) => red(plain(`${file}: ${message}`))).join('\n'),
    stopped && yellow(stopped.kind === 'cap' ? `${stopped.message} --max-calls raises it.` : 'The run stopped there.'),
    `${asked} ${renderCandidates(rules)}`.trimEnd(),
  )
}

async function requireInstructions(command: Command): Promise<FoundInstructions> {
  const found = await findInstructionsFor(command)
  if (found.files.length > 0) return found
  const reasons = found.skipped.map(({ reason }) => ` ${reason}`).join('')
  throw new InputError(`There is no instruction file here, such as AGENTS.md. Run this in the project.${reasons}`)
}

function renderFile({ file, within, global, enforced }: FileCoverage): string {
  const reach = [within.join(', '), global && 'every repository'].filter(Boolean).join(' in ')
  return [
    `${bold(plain(file))}${reach && `, for ${plain(reach)}`}: ${count(enforced.length, 'rule')} enforced`,
    ...enforced.flatMap(({ line, quote, holds }) => [`  line ${line}: ${plain(quote)}`, ...holds.map(renderHold)]),
  ].join('\n')
}

/** The problems come last, since an agent often reads only the end of an output. */
function renderProposed(name: string, { ok, applied, rules, wordings, backtests, errors, warnings }: Proposed): string {
  const totals = `${count(rules.length + wordings.length, 'good rule')}, ${count(errors.length, 'error')}, ${count(warnings.length, 'warning')}.`
  const recordOf = (items: readonly KnownItem[]): string[] =>
    backtests
      .filter(({ id }) => items.some((item) => item.id === id))
      .flatMap(describePreview)
      .map((line) => `    ${line}`)
  return sections(
    rules.flatMap((rule) => [renderRule(rule), ...recordOf(candidatesOf([rule]))]).join('\n'),
    wordings.flatMap((wording) => [renderWording(wording, applied), ...recordOf([wording.item])]).join('\n'),
    warnings
      .map(({ line, message }) => yellow(plain(formatProblem(name, { line, message: `warning: ${message}` }))))
      .join('\n'),
    errors
      .map(({ line, message }) => red(plain(formatProblem(name, { line, message: `error: ${message}` }))))
      .join('\n'),
    [
      totals,
      applied ? renderCandidates(rules, wordings) : 'Nothing was stored.',
      !ok && 'Fix the errors, and run this again.',
    ]
      .filter(Boolean)
      .join(' '),
  )
}

function renderRule(rule: VerifiedRule | SubmittedRule): string {
  const { source, quote, holds } = rule
  const outcome = 'items' in rule ? `  ${renderOutcome(rule)}` : ''
  return [dim(plain(`${source.file}:${source.line}`) + outcome), `  ${plain(quote)}`, ...holds.map(renderHold)].join(
    '\n',
  )
}

function renderWording({ item, replaces }: SubmittedWording, isStored: boolean): string {
  const place = replaces.length > 0 ? `, in place of ${replaces.join(', ')}` : ''
  const head = `${count(item.evidence.length, 'telling')}${isStored ? `, as candidate ${item.id}` : ''}${place}`
  return [dim(plain(head)), `  ${plain(item.text)}`, ...describeItem(item).map(renderHold)].join('\n')
}

/** `plain` would drop the indent. */
function renderLine(line: string): string {
  return ' '.repeat(line.search(/\S/)) + plain(line)
}

function renderOutcome({ items, replaces, enforcedAs }: SubmittedRule): string {
  if (enforcedAs) return `is enforced already, as ${plain(enforcedAs)}`
  if (items.length === 0) return 'is not kept: the owner had these words forgotten'
  const made = items.map(({ id, status }) =>
    status === 'candidate' ? `candidate ${id}` : `${id} is ${status} already`,
  )
  return made.join(', ') + (replaces.length > 0 ? `, in place of ${replaces.join(', ')}` : '')
}

function renderHold(sentence: string): string {
  return `    ${plain(sentence)}`
}

function candidatesOf(rules: Proposed['rules'], wordings: SubmittedWording[] = []): KnownItem[] {
  return rules
    .flatMap((rule) => ('items' in rule ? rule.items : []))
    .concat(wordings.map(({ item }) => item))
    .filter(({ status }) => status === 'candidate')
}

function renderCandidates(rules: Proposed['rules'], wordings: SubmittedWording[] = []): string {
  const waiting = candidatesOf(rules, wordings)
  if (waiting.length === 0) return ''
  return `${count(waiting.length, 'candidate')} will hold nothing until a person accepts them with \`hardwon review\`.`
}
