import type { Command } from 'commander'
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
import { formatProblem, RULES_LIMITS } from '../../learners/enforcement/file/format.js'
import { print, withMemory } from '../context.js'
import { sections } from '../output/layout.js'
import { bold, count, dim, plain, red, yellow } from '../output/style.js'
import { findInstructionsFor } from './instruction-files.js'

interface Proposed extends Verification {
  /** No rule has an error. */
  ok: boolean
  applied: boolean
  rules: (VerifiedRule | SubmittedRule)[]
}

export async function runFiles(command: Command): Promise<void> {
  const found = await requireInstructions(command)
  const files = await withMemory(command, (memory) => listCoverage(memory, found.files))
  const skipped = found.skipped.map(({ reason }) => dim(`Not read: ${plain(reason)}`))
  await print(command, { files, skipped: found.skipped }, () => sections(...files.map(renderFile), skipped.join('\n')))
}

/** The good rules are stored even if others have errors, and the exit code is then 1. */
export async function runPropose(file: string, { dryRun }: { dryRun?: boolean }, command: Command): Promise<void> {
  const name = file === '-' ? 'stdin' : file
  const { bytes } = RULES_LIMITS
  const text = await (file === '-' ? readStreamText(process.stdin, 'The standard input', bytes) : readText(file, bytes))
  const { files } = await requireInstructions(command)
  const verified = await verifyProposals(text, files)
  const applied = !dryRun && verified.rules.length > 0
  const rules = applied
    ? await withMemory(command, (memory) => submitProposals(memory, verified.rules, files))
    : verified.rules
  const result: Proposed = { ok: verified.errors.length === 0, applied, ...verified, rules }
  await print(command, result, () => renderProposed(name, result), result.ok)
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
function renderProposed(name: string, { ok, applied, rules, errors, warnings }: Proposed): string {
  const totals = `${count(rules.length, 'good rule')}, ${count(errors.length, 'error')}, ${count(warnings.length, 'warning')}.`
  return sections(
    rules.map(renderRule).join('\n'),
    warnings
      .map(({ line, message }) => yellow(plain(formatProblem(name, { line, message: `warning: ${message}` }))))
      .join('\n'),
    errors
      .map(({ line, message }) => red(plain(formatProblem(name, { line, message: `error: ${message}` }))))
      .join('\n'),
    [totals, applied ? renderCandidates(rules) : 'Nothing was stored.', !ok && 'Fix the errors, and run this again.']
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

function renderCandidates(rules: Proposed['rules']): string {
  const waiting = rules
    .flatMap((rule) => ('items' in rule ? rule.items : []))
    .filter(({ status }) => status === 'candidate')
  if (waiting.length === 0) return ''
  return `${count(waiting.length, 'candidate')} will hold nothing until a person accepts them with \`hardwon review\`.`
}
