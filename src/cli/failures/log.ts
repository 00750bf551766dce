import { type Command, InvalidArgumentError, Option } from 'commander'
import type { HoldCounts } from '../../ledger/holds/counts.js'
import type { OutcomeKind } from '../../ledger/holds/outcome.js'
import { describeOutcome, shadowEndings, UNKNOWN_RULE } from '../../memory/holds/describe.js'
import type { HoldLog } from '../../memory/holds/index.js'
import type { LoggedHold, LoggedRule, LogQuery } from '../../memory/holds/log.js'
import { memoryAction, print, withMemory } from '../context.js'
import { ALL_SCOPES, positiveInteger } from '../options.js'
import { joinLines, sections, terminalWidth, truncate } from '../output/layout.js'
import { bold, dim, green, plain, time, yellow } from '../output/style.js'
import { renderOftenOverridden, renderOutcomes } from './outcomes.js'

const DEFAULT_LIMIT = 20
const MIN_TEXT_WIDTH = 24
const UNIT_MS = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 }
const PAINT: Record<OutcomeKind, (text: string) => string> = {
  obeyed: green,
  diverted: green,
  repeated: yellow,
  pending: dim,
  shadow: dim,
}

export function registerLog(program: Command): void {
  program
    .command('log')
    .description('show each hold, why it was given, and what the agent did next')
    .option('--session <id>', 'only in this session')
    .option('--rule <id>', 'only by this rule')
    .addOption(
      new Option(
        '--outcome <outcome>',
        'only with this outcome; diverted is another way, and shadow was not really held',
      ).choices(Object.keys(PAINT)),
    )
    .option('--since <time>', 'only since a date, an ISO time, or a while ago such as 12h or 7d', timeAgo)
    .option(...ALL_SCOPES)
    .option('--limit <n>', `at most this many (default: ${DEFAULT_LIMIT})`, positiveInteger)
    .option('--after <place>', 'go on from the page before')
    .action(async (query: LogQuery, command: Command) => {
      const log = await withMemory(command, (memory) => memory.log({ limit: DEFAULT_LIMIT, ...query }))
      await print(command, log, () => renderLog(log, query))
    })
}

export function registerKeep(program: Command): void {
  program
    .command('keep')
    .description('leave a rule as it is, though it is often overridden')
    .argument('<id>', "the rule's id")
    .action(
      memoryAction(
        (memory, id: string) => memory.keep(id),
        () => 'The rule stays as it is, and is no longer put up for review.',
      ),
    )
}

function timeAgo(text: string): string {
  if (/^\d{4}-/.test(text)) return text
  const [, amount, unit] = /^(\d{1,4})([mhdw])$/.exec(text) ?? []
  if (!unit)
    throw new InvalidArgumentError('It must be a date such as 2026-01-31, or a while such as 30m, 12h, 7d or 2w.')
  return new Date(Date.now() - Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]).toISOString()
}

function renderLog({ holds, next, outcomes, oftenOverridden }: HoldLog, query: LogQuery): string {
  const isFiltered = [query.session, query.rule, query.outcome, query.since, query.after].some(Boolean)
  if (holds.length === 0)
    return isFiltered
      ? 'No hold matches.'
      : 'Nothing has been held yet. `hardwon doctor` checks that the hooks are working.'
  const isMixed = holds.some(({ scope }) => scope !== holds[0]?.scope)
  const entries = holds.map((hold, index) => {
    const heading = headingOf(hold, isMixed)
    const previous = holds[index - 1]
    return joinLines((!previous || headingOf(previous, isMixed) !== heading) && dim(heading), renderHold(hold))
  })
  return sections(
    outcomes.held > 0 && renderOutcomes(outcomes),
    renderShadowCounts(outcomes),
    renderOftenOverridden(oftenOverridden),
    ...entries,
    next && `For older holds, add: --after ${next}`,
  )
}

/** Nothing if shadow mode has logged nothing. */
export function renderShadowCounts(counts: HoldCounts): string | false {
  const { held } = counts.shadow
  const width = held.toLocaleString('en').length
  return (
    held > 0 &&
    joinLines(
      bold(`${held.toLocaleString('en')} would have been held, but ran in shadow mode`),
      ...shadowEndings(counts).map(([amount, what]) => `  ${amount.toLocaleString('en').padStart(width)} ${what}`),
    )
  )
}

function headingOf({ session, scope, source, untrusted }: LoggedHold, withScope: boolean): string {
  const who = source !== 'local' && `from ${source}${untrusted ? ', which is not trusted, so not counted' : ''}`
  return plain([`session ${session}`, withScope && scope, who].filter(Boolean).join(' · '))
}

function renderHold({ at, call, agent, rules, outcome }: LoggedHold): string {
  const what = call === undefined ? 'the end of a turn' : call
  const lead = `${time(at)} UTC  ${outcome.kind === 'shadow' ? 'would have held' : 'held'} `
  const note = agent ? '  (subagent)' : ''
  return joinLines(
    lead + bold(fitted(what, lead.length + note.length)) + dim(note),
    ...rules.map((rule) => renderRule(rule, call === undefined)),
  )
}

function renderRule({ id, origin, text, advice, outcome }: LoggedRule, isTurnEnd: boolean): string {
  const words = text === undefined ? UNKNOWN_RULE : origin === 'failures' ? text : `"${text}"`
  const note = `  ${plain(id)}${origin === 'correction' ? ', said in this session' : ''}`
  const did = `${describeOutcome(outcome, isTurnEnd)}${outcome.call ? ': ' : ''}`
  return joinLines(
    `  ${dim('why ')}  ${fitted(words, 8 + note.length)}${dim(note)}`,
    advice && `        ${fitted(advice, 8)}`,
    `  ${dim('then')}  ${PAINT[outcome.kind](did)}${outcome.call ? fitted(outcome.call.text, 8 + did.length) : ''}`,
  )
}

/** Stored text, for a line of which some columns are used. */
function fitted(text: string, used: number): string {
  return truncate(plain(text), Math.max(MIN_TEXT_WIDTH, terminalWidth() - used))
}
