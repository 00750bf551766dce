// How a backtest reads: in full, on a candidate's card, and in one line.

import type { Backtested } from '../../evaluation/backtest/backtester.js'
import { describeBreadth, STARTS, WHY_OWED } from '../../evaluation/backtest/describe.js'
import type { PreviewedRule } from '../../evaluation/backtest/preview.js'
import type { BacktestBreach, RuleBacktest, RuleStart } from '../../evaluation/backtest/tally.js'
import { type Field, joinLines, sections, table, terminalWidth, truncate } from '../output/layout.js'
import { bold, count, dim, plain, time, yellow } from '../output/style.js'
import { shortPath } from './place.js'

const FEW_BREACHES = 3
/** Room for the labels of a card. */
const LABEL_WIDTH = 14

/** With `inFull`, every rule is spelled out, with all the breaches that the result has. */
export function renderBacktest(
  { rules, sessions, calls, from = '', to = '', leftOut }: Backtested,
  inFull: boolean,
): string {
  const detailed = rules.filter(({ broken, tooBroad }) => inFull || broken > 0 || tooBroad)
  const others = rules.filter((rule) => !detailed.includes(rule))
  return sections(
    `Tried ${count(rules.length, 'rule')} on ${count(calls, 'call')} in ${count(sessions, 'session')}, from ${day(from)} to ${day(to)}.`,
    ...detailed.map((rule) => renderRule(rule, inFull ? Infinity : FEW_BREACHES)),
    others.length > 0 &&
      `${bold('Not broken')}\n${table(others, [
        { title: 'ID', cell: ({ id }) => id, paint: dim },
        { title: 'CAME UP', cell: ({ cameUp }) => cameUp },
        { title: 'SINCE', cell: ({ since }) => (since ? day(since.at) : 'any time') },
        others.some(({ earlier }) => earlier.held > 0) && {
          title: 'HOLDS BEFORE THAT',
          cell: ({ earlier }) => earlier.held,
        },
        { title: 'RULE', cell: ({ text }) => text, shrinks: true },
      ])}`,
    joinLines(
      leftOut.elsewhere > 0 && dim(`Left out ${count(leftOut.elsewhere, 'call')} of other projects.`),
      leftOut.unreadable > 0 &&
        dim(`Left out ${count(leftOut.unreadable, 'entry', 'entries')} that could not be read.`),
      leftOut.contents > 0 &&
        yellow(`There was no room for the text of ${count(leftOut.contents, 'edit')}, so no rule about text saw it.`),
      !inFull &&
        rules.some(({ broken }) => broken > FEW_BREACHES) &&
        dim('More calls for one rule: hardwon rules backtest ID'),
    ),
  )
}

/** For a candidate's card. */
export function backtestFields(result: PreviewedRule): Field[] {
  const width = terminalWidth() - LABEL_WIDTH
  const calls = result.breaches.slice(0, FEW_BREACHES).map((breach) => dim(truncate(describeBreach(breach), width)))
  return [...describePreview(result), ...calls].map((line, at) => [at === 0 ? 'backtest' : '', line])
}

/** Counts only, so that an agent may be shown them too. */
export function describePreview(result: Omit<PreviewedRule, 'breaches'>): string[] {
  const { read, since } = result
  const isAllRead = since && since.at > (read.from ?? '')
  return describeCounts(result, isAllRead ? describeStart(since) : `In the latest ${count(read.sessions, 'session')}`)
}

function renderRule(rule: RuleBacktest, shownBreaches: number): string {
  const { id, text, since, breaches } = rule
  const width = terminalWidth() - 2
  return [
    `${dim(plain(id))}  ${bold(truncate(plain(text), width - id.length))}`,
    ...describeCounts(rule, since ? describeStart(since) : 'In all the logs, as nothing shows when it was written'),
    ...breaches
      .slice(0, shownBreaches)
      .flatMap((breach) => [
        truncate(describeBreach(breach), width),
        ...breach.owed.map(({ step, why }) => `  ${plain(step)} ${WHY_OWED[why]}`),
        `  ${dim(placeOf(breach))}`,
      ]),
  ].join('\n  ')
}

function describeStart({ by, at }: RuleStart): string {
  return `Since ${STARTS[by]} on ${day(at)}`
}

function describeCounts(result: Omit<RuleBacktest, 'breaches'>, period: string): string[] {
  const { skipped, earlier, tooBroad } = result
  const steps = skipped.map(({ step, times }) => `${plain(step)} ${count(times, 'time')}`)
  return [
    `${period}: ${describeOutcome(result)}.`,
    steps.length > 1 && `Skipped ${steps.join(', ')}.`,
    earlier.held > 0 && `Before that, it would have held ${outOf(earlier.held, earlier.cameUp)}.`,
    tooBroad && yellow(describeBreadth(result)),
  ].filter((line) => line !== false)
}

function describeOutcome({ cameUp, broken, sessions, onlyReminds }: Omit<RuleBacktest, 'breaches'>): string {
  if (cameUp === 0) return 'did not come up'
  if (broken > 0) return `broken ${outOf(broken, cameUp)}, in ${count(sessions, 'session')}`
  return `came up ${count(cameUp, 'time')}${onlyReminds ? ', as a reminder' : ', and was never broken'}`
}

function outOf(some: number, all: number): string {
  return `${some.toLocaleString('en')} of ${count(all, 'time')}`
}

function describeBreach({ at, call, command, earlier, refused }: BacktestBreach): string {
  const marks = `${earlier ? '(before the rule) ' : ''}${refused ? '(refused) ' : ''}`
  return `${time(at)}  ${marks}${plain(command ? `… ${command}` : (call ?? 'the end of a turn'))}`
}

function placeOf({ file, line }: BacktestBreach): string {
  return plain([file && shortPath(file), line].filter(Boolean).join(':'))
}

function day(at: string): string {
  return at.slice(0, 10)
}
