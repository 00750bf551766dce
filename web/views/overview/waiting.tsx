import type { VNode } from 'preact'
import { api } from '../../api/index.js'
import type { Rule } from '../../api/types.js'
import { useQuery } from '../../api/use-query.js'
import { linkTo, selecting } from '../../state/route.js'
import { useRank, useSession } from '../../state/session.js'
import { number } from '../../ui/format.js'
import { Card } from '../../ui/layout.js'
import { Failure } from '../../ui/loaded.js'
import { keyOf } from '../../ui/rows.js'
import { ItemSummary } from '../knowledge/summary.js'
import { RiskSummary } from '../rules/summary.js'

const SHOWN = 3

export function Waiting({ total, risky }: { total: number; risky: Rule[] }): VNode {
  const candidates = useQuery(api('knowledge', { all: true, status: 'candidate', limit: SHOWN }, useSession().scope))
  const mayReview = useRank('reviewer')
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
