import type { VNode } from 'preact'
import { api } from '../../api/index.js'
import type { Report, Rule, Status } from '../../api/types.js'
import { type Query, useQuery } from '../../api/use-query.js'
import { linkTo, selecting } from '../../state/route.js'
import { useRole, useSession } from '../../state/session.js'
import { count, number, percent } from '../../ui/format.js'
import { Card, Figure, Figures, Meta, Shares } from '../../ui/layout.js'
import { Failure, Loaded } from '../../ui/loaded.js'
import { keyOf } from '../../ui/split.js'
import { Code, Prose } from '../../ui/text.js'
import { ItemSummary } from '../knowledge/summary.js'
import { RiskSummary, RuleSummary } from '../rules/summary.js'
import { Activity } from './activity.js'

const FIRST_STEPS = {
  'hardwon learn': 'Learn from the logs that your agents have already written.',
  'hardwon init': 'Connect your agents, so that they hear what was learned. It asks before it changes anything.',
  'hardwon remember "Use pnpm, not npm."': 'Tell it something yourself.',
}
const SHOWN_REPAIRS = 4
const SHOWN_CANDIDATES = 3

export function Overview(): VNode {
  const { scope, status } = useSession()
  const activity = useQuery(api('activity', { all: true }, scope))
  const report = useQuery(api('report', { all: true }, scope))
  return (
    <div class="page">
      <Loaded query={status}>
        {(counts) =>
          isBlank(counts) ? (
            <FirstSteps />
          ) : (
            <>
              <Totals counts={counts} />
              <div class="columns">
                <div class="stack">
                  <Activity query={activity} />
                  <Costliest query={report} />
                </div>
                <div class="stack">
                  <Waiting total={counts.pendingReviews} risky={report.data?.awaitingApproval ?? []} />
                  <Holds counts={counts} />
                  <Repairs defects={report.data?.defects ?? []} />
                </div>
              </div>
            </>
          )
        }
      </Loaded>
    </div>
  )
}

function isBlank({ calls, holds, knowledge, reflexes, pendingReviews }: Status): boolean {
  return calls + holds + knowledge + reflexes + pendingReviews === 0
}

function Totals({ counts }: { counts: Status }): VNode {
  const { calls, sessions, failures, lasting, repeats, rules, knowledge, reflexes } = counts
  return (
    <Figures>
      <Figure name="Calls" value={number(calls)} note={`in ${count(sessions, 'session')}`} />
      <Figure name="Failures" value={number(failures)} note={`${number(lasting)} for a lasting reason`} />
      <Figure name="Repeats" value={number(repeats)} note={`${percent(repeats, failures)} of failures`} />
      <Figure
        name="Active rules"
        value={number(rules.active)}
        note={`${number(rules.watching)} watching, ${number(rules.retired)} retired`}
      />
      <Figure name="Knowledge" value={number(knowledge)} note={`and ${count(reflexes, 'reflex', 'reflexes')}`} />
    </Figures>
  )
}

function FirstSteps(): VNode {
  return (
    <section class="card first-steps">
      <h2>Nothing has been learned here yet</h2>
      <p class="quiet">Run one of these in your project. This page catches up when you come back to it.</p>
      <ol class="steps">
        {Object.entries(FIRST_STEPS).map(([command, purpose]) => (
          <li key={command}>
            <p>{purpose}</p>
            <Code>{command}</Code>
          </li>
        ))}
      </ol>
    </section>
  )
}

function Costliest({ query }: { query: Query<Report> }): VNode {
  return (
    <Card title="Costliest repeats" aside={<a href={linkTo('rules')}>All rules</a>}>
      <Loaded query={query}>
        {({ costliest }) =>
          costliest.length === 0 ? (
            <p class="quiet">No failure has repeated.</p>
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
function Repairs({ defects }: Pick<Report, 'defects'>): VNode | null {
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

function Waiting({ total, risky }: { total: number; risky: Rule[] }): VNode {
  const candidates = useQuery(
    api('knowledge', { all: true, status: 'candidate', limit: SHOWN_CANDIDATES }, useSession().scope),
  )
  const mayReview = useRole('reviewer')
  const start = mayReview && total > 0 && <a href={linkTo('review')}>Review {number(total)}</a>
  return (
    <Card title="Awaiting review" aside={start}>
      <Failure of={candidates} />
      {total === 0 ? (
        <p class="quiet">Nothing is waiting.</p>
      ) : (
        <ul class="rows">
          {candidates.data?.map((item) => (
            <li key={keyOf(item)}>
              <a href={linkTo(mayReview ? 'review' : 'knowledge', selecting(item))}>
                <ItemSummary item={item} />
              </a>
            </li>
          ))}
          {risky.slice(0, 1).map((rule) => (
            <li key={keyOf(rule)}>
              <a href={linkTo(mayReview ? 'review' : 'rules', selecting(rule))}>
                <RiskSummary rule={rule} />
              </a>
            </li>
          ))}
        </ul>
      )}
    </Card>
  )
}

/** Only a held call that was run anyway shows whether the hold was right. */
function Holds({ counts: { holds, overridden } }: { counts: Status }): VNode {
  if (holds === 0) {
    return (
      <Card title="Holds">
        <p class="quiet">
          No call has been held. Once <code>hardwon init</code> has connected an agent, an active rule stops a call
          before it fails again.
        </p>
      </Card>
    )
  }
  const untested = Math.max(0, holds - overridden.failed - overridden.worked)
  const outcomes = [
    ['good', 'Run anyway, and failed', 'The hold was right.', overridden.failed],
    ['bad', 'Run anyway, and worked', 'The hold was wrong.', overridden.worked],
    ['plain', 'Not overridden', 'Nothing shows whether the hold was right.', untested],
  ] as const
  return (
    <Card title="Holds" aside={<span class="quiet">{count(holds, 'hold')}</span>}>
      <Shares parts={{ good: overridden.failed, bad: overridden.worked, plain: untested }} />
      <dl class="outcomes">
        {outcomes.map(([tone, name, meaning, amount]) => (
          <div key={tone}>
            <dt class={`swatch ${tone}`}>
              {name} <small>{meaning}</small>
            </dt>
            <dd>{number(amount)}</dd>
          </div>
        ))}
      </dl>
    </Card>
  )
}
