import type { VNode } from 'preact'
import { describeFix } from '../../../src/learners/failures/review/describe-fix.js'
import type { Fix, Rule } from '../../api/types.js'
import { capital, count } from '../../ui/format.js'
import { Badge, Counted, Meta, type Tone } from '../../ui/layout.js'
import { inBackticks, Prose, Time } from '../../ui/text.js'

export const STATUSES: Record<Rule['status'], { tone: Tone; effect: string }> = {
  active: { tone: 'good', effect: 'It holds calls that match.' },
  watching: { tone: 'warn', effect: 'It is still scored, but holds no call in a new session.' },
  retired: { tone: 'plain', effect: 'It says nothing unless the failure comes back.' },
}

export function RuleStatus({ rule: { status, muted } }: { rule: Rule }): VNode {
  return (
    <>
      <Badge tone={STATUSES[status].tone}>{capital(status)}</Badge>
      {muted && (
        <>
          {' '}
          <Badge tone="plain">Muted</Badge>
        </>
      )}
    </>
  )
}

/** In calls: each failure, and each call spent on the way to its fix. */
export function costOf({ failures, lostCalls }: Rule): number {
  return failures + lostCalls
}

/** A rule as a row. It leads with what its list is sorted by: its failures or, with `hasCost`, its cost. */
export function RuleSummary({ rule, hasCost }: { rule: Rule; hasCost?: boolean }): VNode {
  return (
    <Counted
      amount={hasCost ? costOf(rule) : rule.failures}
      meaning={hasCost ? 'calls lost' : rule.failures === 1 ? 'failure' : 'failures'}
      unit={hasCost ? 'calls' : undefined}
    >
      <span class="clamped">
        <Prose>{capital(rule.claim)}</Prose>
      </span>
      {rule.fix && (
        <span class="clamped fix">
          <Prose>{shortFix(rule.fix)}</Prose>
        </span>
      )}
      <Meta scope={rule.scope}>
        <RuleStatus rule={rule} />
        {rule.riskyFix && <Badge tone="bad">Risky fix</Badge>}
        {hasCost && count(rule.failures, 'failure')}
        {count(rule.sessions, 'session')}
        <Time at={rule.lastAt} />
      </Meta>
    </Counted>
  )
}

/** A fix that waits for approval, as a row. */
export function RiskSummary({ rule }: { rule: Rule }): VNode {
  return (
    <>
      <span class="clamped">
        <Prose>{capital(rule.claim)}</Prose>
      </span>
      <Meta scope={rule.scope}>
        <Badge tone="bad">Risky fix</Badge>
        <Prose>{rule.riskyFix?.risk ?? ''}</Prose>
      </Meta>
    </>
  )
}

/** A fix in a few words, with backticks around its code. */
export function shortFix(fix: Fix): string {
  return capital(describeFix(fix, inBackticks))
}
