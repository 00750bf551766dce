import type { Command } from 'commander'
import { splitQueue } from '../../evaluation/queue/split.js'
import { InputError } from '../../events/errors.js'
import type { FoundInstructions, InstructionsOnDisk } from '../../integrations/instructions/find.js'
import { type InstructionsReport, readInstructions } from '../../integrations/instructions/read.js'
import { RuleWriter } from '../../integrations/skill/ask-model.js'
import { withinOf } from '../../learners/knowledge/intake/within.js'
import type { KnownItem } from '../../learners/knowledge/items.js'
import { oneLine } from '../../learners/knowledge/render.js'
import { holdsSomething } from '../../learners/knowledge/written-rules.js'
import type { Memory } from '../../memory/memory.js'
import { EXIT, print, withMemory } from '../context.js'
import { type ModeFlags, usesModel } from '../options.js'
import { sections, terminalWidth, truncate } from '../output/layout.js'
import { bold, count, dim, plain, yellow } from '../output/style.js'
import { describeItem } from './cards.js'
import { withoutFiled } from './filed.js'
import { findInstructionsFor } from './instruction-files.js'
import { shortPath } from './place.js'
import { renderRuleWriting } from './proposals.js'
import { renderMinor } from './queue.js'

/** How many of each are listed. The rest are counted. */
const SHOWN = { files: 30, holding: 50, other: 10, changed: 20 }

const SKILL_ADVICE = 'To have more of them enforced, tell your agent: "Use the hardwon-rules skill."'

export async function runRead(named: string[], flags: ModeFlags, command: Command): Promise<void> {
  const writer = usesModel(flags) ? new RuleWriter({ maxCalls: flags.maxCalls }) : undefined
  const found = await findInstructionsFor(command, named)
  const faults = found.skipped.filter(({ onRequest }) => !onRequest)
  if (found.files.length === 0 && faults.length > 0) throw new InputError(faults.map(({ reason }) => reason).join(' '))
  const { report, model } = await withMemory(command, async (memory) => {
    const report = await readForReview(memory, found)
    const model = await writer?.propose(memory, report.files)
    const replaced = new Set(model?.rules.flatMap(({ replaces }) => replaces))
    return { report: { ...report, candidates: report.candidates.filter(({ id }) => !replaced.has(id)) }, model }
  })
  if (report.files.length + report.skipped.length + report.ended.length + report.dropped.length === 0) {
    const folder = found.repository?.root ?? process.cwd()
    throw new InputError(`Neither ${folder} nor your home has an instruction file, such as AGENTS.md. Name a file.`)
  }
  const hasUnbound = !report.candidates.every(holdsSomething)
  const render = (): string =>
    sections(renderReport(report), model ? renderRuleWriting(model) : hasUnbound && SKILL_ADVICE)
  await print(command, { ...reportAsJson(report), model }, render, !model?.failures.length)
  if (named.length > 0 && report.skipped.length > 0) process.exitCode = EXIT.badInput
}

/** Reads the files, and reports only the candidates that `review` will ask about. */
export async function readForReview(memory: Memory, found: FoundInstructions): Promise<InstructionsReport> {
  const report = await readInstructions(memory, found)
  return { ...report, candidates: await withoutFiled(report.candidates, memory.scope) }
}

export function reportAsJson(report: InstructionsReport): Omit<InstructionsReport, 'files'> & { files: string[] } {
  return { ...report, files: report.files.map(({ disk }) => disk.path) }
}

/** The report in a few lines, for `init`. */
export function renderBriefReport(report: InstructionsReport): string {
  return sections(renderFiles(report), renderSummary(report))
}

function renderReport(report: InstructionsReport): string {
  const { candidates, ended, restored } = report
  const holding = candidates.filter(holdsSomething)
  const others = splitQueue(candidates).waiting.filter((item) => !holdsSomething(item))
  return sections(
    renderFiles(report),
    listed(holding, SHOWN.holding, renderCandidate, 'that will hold something'),
    listed(others, SHOWN.other, renderCandidate, 'that hold nothing'),
    ended.length > 0 &&
      `${yellow(bold('Ended, since no file says so any more'))}\n${listed(ended, SHOWN.changed, renderItem)}`,
    restored.length > 0 &&
      `${bold('Active again, since the line is back')}\n${listed(restored, SHOWN.changed, renderItem)}`,
    renderSummary(report),
  )
}

function renderFiles({ files, skipped }: InstructionsReport): string {
  const left = listed(skipped, SHOWN.files, ({ reason, onRequest }) =>
    (onRequest ? dim : yellow)(`Not read: ${plain(reason)}`),
  )
  return [listed(files, SHOWN.files, renderFile), left].filter(Boolean).join('\n')
}

function renderFile({ file, covers, global }: InstructionsOnDisk): string {
  const within = covers.flatMap(withinOf).join(', ')
  const reach = [within, global && 'every repository'].filter(Boolean).join(' in ')
  return `Read ${plain(shortPath(file))}${reach && dim(`, for ${plain(reach)}`)}`
}

function renderCandidate(item: KnownItem): string {
  return [renderItem(item), ...describeItem(item).map((effect) => `    ${plain(effect)}`)].join('\n')
}

function renderItem({ id, text, evidence: [first] }: KnownItem): string {
  const place = first?.file ? `${shortPath(first.file)}${first.line ? `:${first.line}` : ''}` : ''
  return `${dim(plain(`${id}  ${place}`))}\n  ${truncate(plain(oneLine(text)), 2 * terminalWidth())}`
}

function renderSummary({ files, candidates, ended, dropped, keptForOtherBranches: kept }: InstructionsReport): string {
  const holding = candidates.filter(holdsSomething).length
  const { waiting, minor } = splitQueue(candidates)
  return [
    `Read ${count(files.length, 'file')} and found ${count(waiting.length, 'new candidate')}.`,
    waiting.length > 0 && `${holding} of them would hold something. Go through them with \`hardwon review\`.`,
    renderMinor(minor),
    ended.length > 0 && `${count(ended.length, 'item')} ended.`,
    kept.length > 0 &&
      `This branch lacks ${count(kept.length, 'accepted rule')}. Such a rule holds nothing here, and ends once the default branch lacks it too and is read.`,
    dropped.length > 0 && `Dropped ${count(dropped.length, 'candidate')} that no file has any more.`,
  ]
    .filter(Boolean)
    .join(' ')
}

function listed<T>(all: readonly T[], most: number, render: (each: T) => string, kind = ''): string {
  const rest = all.length > most ? [dim(`… and ${all.length - most} more ${kind}`.trimEnd())] : []
  return [...all.slice(0, most).map(render), ...rest].join('\n')
}
