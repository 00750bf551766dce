import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { describeBreadth, STARTS, WHY_OWED } from '../../../src/evaluation/backtest/describe.js'
import type { Backtest as Result, RuleTrial } from '../../api/types.js'
import { count, date, times } from '../../ui/format.js'
import { Meta, Section, Shares } from '../../ui/layout.js'
import { Prose, Text, Time } from '../../ui/text.js'
import { backtestLine } from './summary.js'

const FEW_CALLS = 3

/** How a rule fares on past calls, with the latest that it would have held. */
export function Backtest({
  rule: { bindings, backtest, origin },
  isDraft,
}: {
  rule: RuleTrial
  isDraft: boolean
}): VNode | null {
  if (bindings.length === 0 || (origin === 'built-in' && !backtest)) return null
  return (
    <Section title={isDraft ? 'Backtest, with this edit' : 'Backtest'}>
      {backtest ? (
        <Outcome backtest={backtest} />
      ) : (
        <p class="quiet">
          It looks at what is written to files, which no store keeps, and no log of its scope can be read from here.{' '}
          <code>hardwon rules backtest</code> tries it on logs that you name.
        </p>
      )}
    </Section>
  )
}

function Outcome({ backtest }: { backtest: Result }): VNode {
  const { broken, cameUp, since, skipped, tooBroad, onlyReminds, read } = backtest
  if (!read.from || !read.to) return <p class="quiet">No call has been recorded to try it on.</p>
  const steps = skipped.map(({ step, times: amount }) => `${step} ${times(amount)}`)
  const notes = [
    since && !onlyReminds
      ? `Counted since ${STARTS[since.by]} on ${date(since.at)}.`
      : broken > 0 && 'Some may be from before it was written.',
    steps.length > 1 && `Skipped ${steps.join(', ')}.`,
    `Tried on ${count(read.calls, 'call')} in ${count(read.sessions, 'session')}, from ${date(read.from)} to ${date(read.to)}.`,
  ]
  return (
    <>
      <p>
        <strong>{backtestLine(backtest)}</strong>
      </p>
      {broken > 0 && <Shares parts={{ bad: broken, plain: cameUp - broken }} />}
      {tooBroad && <p class="warning warn">{describeBreadth(backtest)}</p>}
      <p class="hint">
        <Prose>{notes.filter(Boolean).join(' ')}</Prose>
      </p>
      <Breaches breaches={backtest.breaches} />
    </>
  )
}

function Breaches({ breaches }: Pick<Result, 'breaches'>): VNode {
  const [isOpen, setOpen] = useState(false)
  return (
    <>
      <ul class="ruled" aria-label="Calls that it would have held">
        {breaches
          .slice(0, isOpen ? undefined : FEW_CALLS)
          .map(({ at, call, command, owed, earlier, refused }, index) => (
            <li key={index}>
              {call === undefined ? (
                'The end of a turn'
              ) : (
                <span class={isOpen ? 'mono' : 'clamped mono'}>
                  <Text>{command && !isOpen ? `… ${command}` : call}</Text>
                </span>
              )}
              <Meta>
                <Time at={at} isExact />
                {earlier && 'Before the rule'}
                {refused && 'Refused, and did not run'}
                {owed.map(({ step, why }) => (
                  <Prose key={step}>{`${step} ${WHY_OWED[why]}`}</Prose>
                ))}
              </Meta>
            </li>
          ))}
      </ul>
      {breaches.length > FEW_CALLS && (
        <button type="button" class="link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? 'Show fewer' : `Show ${breaches.length} of the latest`}
        </button>
      )}
    </>
  )
}
