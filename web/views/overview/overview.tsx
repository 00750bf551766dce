import type { VNode } from 'preact'
import { api } from '../../api/index.js'
import type { Status } from '../../api/types.js'
import { useQuery } from '../../api/use-query.js'
import { useSession } from '../../state/session.js'
import { count, number, percent } from '../../ui/format.js'
import { Figure, Figures } from '../../ui/layout.js'
import { Loaded } from '../../ui/loaded.js'
import { Activity } from './activity.js'
import { Costliest, Repairs } from './costliest.js'
import { FirstSteps } from './first-steps.js'
import { Holds } from './holds.js'
import { Waiting } from './waiting.js'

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
