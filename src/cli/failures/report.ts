import type { Command } from 'commander'
import type { RuleQuery } from '../../learners/failures/review/listing.js'
import type { Report } from '../../learners/failures/review/report.js'
import type { RuleView } from '../../learners/failures/review/views.js'
import type { MemoryReport } from '../../memory/holds/index.js'
import { print, withMemory } from '../context.js'
import { loadContradictions, renderContradictions } from '../knowledge/contradictions.js'
import { ALL_SCOPES, positiveInteger } from '../options.js'
import { joinLines, sections, terminalWidth, truncate } from '../output/layout.js'
import { bold, count, dim, green, plain } from '../output/style.js'
import { renderShadowCounts } from './log.js'
import { renderOftenOverridden, renderOutcomes } from './outcomes.js'
import { shortFix, statusOf } from './rules.js'

const INDENT = '      '
const MAX_NAMED_SCOPES = 3

export function registerReport(program: Command): void {
  program
    .command('report')
    .description('show what came of the holds, the costliest repeats, and what deserves a real repair')
    .option(...ALL_SCOPES)
    .option('--limit <n>', 'rows in each list', positiveInteger)
    .action(runReport)
}

async function runReport(query: RuleQuery, command: Command): Promise<void> {
  const report = await withMemory(command, async (memory) => ({
    ...(await memory.report(query)),
    contradictions: await loadContradictions(command, memory),
  }))
  await print(command, report, () =>
    sections(
      renderHolds(report),
      renderShadowCounts(report.outcomes),
      renderOftenOverridden(report.oftenOverridden),
      renderContradictions(report.contradictions),
      (report.calls > 0 || report.outcomes.held === 0) && renderReport(report),
    ),
  )
}

function renderHolds({ outcomes, calls }: MemoryReport): string | false {
  if (outcomes.held === 0) return calls > 0 && 'Nothing has been held yet.'
  return joinLines(renderOutcomes(outcomes), dim('Each one: hardwon log'))
}

/** The part about failures. */
export function renderReport(report: Report): string {
  if (report.calls === 0) return 'Nothing is known yet. `hardwon learn` reads your agent logs.'
  const { scopes, costliest, fixed, defects, awaitingApproval } = report
  const where = scopes.length > MAX_NAMED_SCOPES ? count(scopes.length, 'scope') : plain(scopes.join(', '))
  const item = (rule: RuleView): string => renderItem(rule, scopes.length > 1)
  return sections(
    [
      bold(where),
      `${count(report.calls, 'call')} in ${count(report.sessions, 'session')}. ${report.failures.toLocaleString('en')} failed: ` +
        `${report.lasting.toLocaleString('en')} for a lasting reason, ${report.repeats.toLocaleString('en')} of those as a repeat.`,
    ].join('\n'),
    costliest.length > 0 ? list('Costliest repeats', costliest.map(item)) : noRepeats(report),
    list('Failed once, with a fix ready', fixed.map(item)),
    list(
      'Worth a real repair',
      defects.map(
        ({ rule, repair }) =>
          `  ${line(`${rule.claim}, in ${count(rule.sessions, 'session')}${scopes.length > 1 ? ` of ${rule.scope}` : ''}`)}\n${INDENT}${line(repair)}`,
      ),
    ),
    list(
      'Fixes that remove a safeguard, and wait for you',
      awaitingApproval.map(
        ({ id, claim, riskyFix }) =>
          `  ${line(`${claim}; the fix ${riskyFix?.risk}`)}\n${INDENT}${dim(`hardwon approve ${id}`)}`,
      ),
    ),
  )
}

function noRepeats({ repeats }: Report): string {
  return repeats === 0
    ? 'No failure has repeated.'
    : 'No failure keeps coming back. `hardwon rules` lists the past ones.'
}

function renderItem(rule: RuleView, withScope: boolean): string {
  const facts = [
    rule.id,
    statusOf(rule),
    count(rule.sessions, 'session'),
    `last ${rule.lastAt.slice(0, 10)}`,
    withScope && rule.scope,
  ]
  return joinLines(
    `${bold(`${rule.failures}×`.padStart(INDENT.length - 2))}  ${line(rule.claim)}`,
    rule.culprit.kind === 'call' && rule.error && INDENT + line(rule.error),
    rule.fix && INDENT + green(line(`fix: ${shortFix(rule.fix)}`)),
    INDENT + dim(line(facts.filter(Boolean).join(' · '))),
  )
}

function list(title: string, items: string[]): string | undefined {
  return items.length > 0 ? [bold(title), ...items].join('\n') : undefined
}

function line(text: string): string {
  return truncate(plain(text), terminalWidth() - INDENT.length)
}
