// The overview's cards about what people have written and said.

import type { VNode } from 'preact'
import type { Findings } from '../../api/types.js'
import type { Query } from '../../api/use-query.js'
import { linkTo, selecting } from '../../state/route.js'
import { count, number, times } from '../../ui/format.js'
import { Card, Counted, Meta } from '../../ui/layout.js'
import { Loaded } from '../../ui/loaded.js'
import { keyOf } from '../../ui/split.js'
import { Prose } from '../../ui/text.js'
import { titleOf } from '../knowledge/summary.js'
import { effectOf } from '../review/summary.js'
import { BACKTESTING, InstructionSummary, LeftOut } from '../written/summary.js'
import { Plot, SpanChoices } from './plot.js'

export function BrokenRules({ query }: { query: Query<Findings> }): VNode {
  const hasPlot = Boolean(query.data?.days.length)
  return (
    <Card title="Written rules that your agents broke" aside={hasPlot && <SpanChoices of="broken rules" />}>
      <Loaded query={query} progress={BACKTESTING}>
        {({ broken, brokenRules, unbroken, days, lastAt = '', scopesLeftOut }) => (
          <>
            {hasPlot && (
              <Plot
                // The plot goes on to the latest call, so that it shows when a rule stopped being broken.
                days={[...days, { day: lastAt.slice(0, 10), broken: 0 }]}
                columns={['broken']}
                bars={[{ name: 'broken', tone: 'bad', say: (amount) => `Broken ${times(amount)}` }]}
              />
            )}
            <p class="quiet">
              {summaryOf(brokenRules, unbroken)} <a href={linkTo('written')}>See all written rules</a>
            </p>
            <LeftOut scopes={scopesLeftOut} />
            {broken.length > 0 && (
              <ol class="rows">
                {broken.map((rule) => (
                  <li key={keyOf(rule)}>
                    <a href={linkTo(rule.why === 'unreviewed' ? 'review' : 'written', selecting(rule))}>
                      <InstructionSummary rule={rule} />
                    </a>
                  </li>
                ))}
              </ol>
            )}
          </>
        )}
      </Loaded>
    </Card>
  )
}

function summaryOf(broken: number, unbroken: number): string {
  const tried = count(broken + unbroken, 'rule')
  if (broken > 0)
    return `${number(broken)} of the ${tried} that could be tried on past calls ${broken === 1 ? 'was' : 'were'} broken.`
  return unbroken > 0
    ? `${tried} could be tried on past calls, and none was broken.`
    : 'No written rule that holds calls could be tried.'
}

export function RepeatedRequests({ query }: { query: Query<Findings> }): VNode {
  const { repeated = [], repeatedItems = 0 } = query.data ?? {}
  const more = repeatedItems > repeated.length && (
    <a href={linkTo('review')}>{number(repeatedItems - repeated.length)} more</a>
  )
  return (
    <Card title="What you keep having to say" aside={more}>
      <Loaded query={query}>
        {() =>
          repeated.length === 0 ? (
            <p class="quiet">Nothing that awaits review was said in more than one session.</p>
          ) : (
            <ol class="rows">
              {repeated.map(({ item, said }) => (
                <li key={keyOf(item)}>
                  <a href={linkTo('review', selecting(item))}>
                    <Counted amount={said.times} meaning="times said">
                      <span class="clamped">
                        <Prose>{titleOf(item)}</Prose>
                      </span>
                      <Meta scope={item.scope}>
                        {effectOf(item)}
                        {`Said in ${count(said.sessions, 'session')}`}
                      </Meta>
                    </Counted>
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
