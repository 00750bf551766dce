import type { VNode } from 'preact'
import { api } from '../../api/index.js'
import type { Status } from '../../api/types.js'
import { useQuery } from '../../api/use-query.js'
import { linkTo } from '../../state/route.js'
import { useRole, useSession } from '../../state/session.js'
import { Card } from '../../ui/layout.js'
import { Loaded } from '../../ui/loaded.js'
import { Code } from '../../ui/text.js'
import { Costliest, Failures, Repairs } from './failures.js'
import { BrokenRules, RepeatedRequests } from './findings.js'
import { Holds } from './holds.js'

const FIRST_STEPS = {
  'hardwon learn': 'Learn from the logs that your agents have already written.',
  'hardwon init': 'Connect your agents, so that they hear what was learned. It asks before it changes anything.',
  'hardwon remember "Use pnpm, not npm."': 'Tell it something yourself.',
}
const SHOWN_REPEATS = 5

export function Overview(): VNode {
  return (
    <div class="page">
      <Loaded query={useSession().status}>
        {(counts) => (isBlank(counts) ? <FirstSteps /> : <Cards counts={counts} />)}
      </Loaded>
    </div>
  )
}

/** What people wrote and said comes before what failed, since it costs them more when it is ignored. */
function Cards({ counts }: { counts: Status }): VNode {
  const { scope } = useSession()
  const mayReview = useRole('reviewer')
  const findings = useQuery(mayReview ? api('page.findings', {}, scope) : undefined, { background: true })
  const report = useQuery(api('report', { all: true, limit: SHOWN_REPEATS }, scope))
  const { broken = [], repeated = [] } = findings.data ?? {}
  const hasUnreviewed = repeated.length > 0 || broken.some(({ why }) => why === 'unreviewed')
  return (
    <>
      {mayReview ? (
        <div class="columns">
          <div class="stack">
            <BrokenRules query={findings} />
            <RepeatedRequests query={findings} />
          </div>
          <div class="stack">
            {hasUnreviewed && (
              <Card title="Not yet in force">
                <p>Some of what you wrote or keep saying does nothing until you promote it.</p>
                <a href={linkTo('review')}>Start a review</a>
              </Card>
            )}
            <Holds />
          </div>
        </div>
      ) : (
        <Holds />
      )}
      <div class="columns">
        <div class="stack">
          <Failures counts={counts} />
          <Repairs defects={report.data?.defects ?? []} />
        </div>
        <Costliest query={report} />
      </div>
    </>
  )
}

function isBlank({ calls, holds, knowledge, reflexes, pendingReviews }: Status): boolean {
  return calls + holds + knowledge + reflexes + pendingReviews === 0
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
