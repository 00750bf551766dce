// The overview's cards about failures.

import type { VNode } from 'preact'
import { api } from '../../api/index.js'
import type { Report, Status } from '../../api/types.js'
import { type Query, useQuery } from '../../api/use-query.js'
import { linkTo, selecting } from '../../state/route.js'
import { useSession } from '../../state/session.js'
import { count, number, percent } from '../../ui/format.js'
import { Card, Figure, Figures, Meta } from '../../ui/layout.js'
import { Loaded } from '../../ui/loaded.js'
import { keyOf } from '../../ui/split.js'
import { Prose } from '../../ui/text.js'
import { RuleSummary } from '../rules/summary.js'
import { Plot, SpanChoices } from './plot.js'

const SHOWN_REPAIRS = 4

export function Failures({ counts }: { counts: Status }): VNode {
  const activity = useQuery(api('activity', { all: true }, useSession().scope))
  const { calls, sessions, failures, lasting, repeats, rules } = counts
  return (
    <Card title="Failures and repeats" aside={<SpanChoices of="failures" />}>
      <Figures>
        <Figure name="Calls" value={number(calls)} note={`in ${count(sessions, 'session')}`} />
        <Figure name="Failures" value={number(failures)} note={`${number(lasting)} for a lasting reason`} />
        <Figure name="Repeats" value={number(repeats)} note={`${percent(repeats, failures)} of failures`} />
        <Figure
          name="Learned rules"
          value={number(rules.active)}
          note={`active, and ${number(rules.watching)} watching`}
        />
      </Figures>
      <Loaded query={activity}>
        {(days) => (
          <Plot
            days={days}
            columns={['calls', 'failures', 'repeats', 'holds']}
            bars={[
              { name: 'failures', tone: 'plain', say: (amount) => count(amount, 'failure') },
              { name: 'repeats', tone: 'bad', say: (amount) => count(amount, 'repeat') },
            ]}
          />
        )}
      </Loaded>
    </Card>
  )
}

export function Costliest({ query }: { query: Query<Report> }): VNode {
  return (
    <Card title="Costliest repeats" aside={<a href={linkTo('rules')}>All learned rules</a>}>
      <Loaded query={query}>
        {({ costliest }) =>
          costliest.length === 0 ? (
            <p class="quiet">No failure that still has a current rule has repeated.</p>
          ) : (
            <ol class="rows">
              {costliest.map((rule) => (
                <li key={keyOf(rule)}>
                  <a href={linkTo('rules', selecting(rule))}>
                    <RuleSummary rule={rule} hasCost />
                  </a>
                </li>
              ))}
            </ol>
          )
        }
      </Loaded>
    </Card>
  )
}

/** Failures that so many sessions meet that the project is at fault. */
export function Repairs({ defects }: Pick<Report, 'defects'>): VNode | null {
  if (defects.length === 0) return null
  return (
    <Card title="Worth a real repair">
      <ul class="rows">
        {defects.slice(0, SHOWN_REPAIRS).map(({ rule, repair }) => (
          <li key={keyOf(rule)}>
            <a href={linkTo('rules', selecting(rule))}>
              <span class="clamped">
                <Prose>{rule.claim}</Prose>
              </span>
              <span class="clamped fix">
                <Prose>{repair}</Prose>
              </span>
              <Meta scope={rule.scope}>{count(rule.sessions, 'session')}</Meta>
            </a>
          </li>
        ))}
      </ul>
    </Card>
  )
}
