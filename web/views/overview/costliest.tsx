import type { VNode } from 'preact'
import type { Report } from '../../api/types.js'
import type { Query } from '../../api/use-query.js'
import { linkTo, selecting } from '../../state/route.js'
import { count } from '../../ui/format.js'
import { Card, Meta } from '../../ui/layout.js'
import { Loaded } from '../../ui/loaded.js'
import { keyOf } from '../../ui/rows.js'
import { Prose } from '../../ui/text.js'
import { RuleSummary } from '../rules/summary.js'

const SHOWN_REPAIRS = 4

export function Costliest({ query }: { query: Query<Report> }): VNode {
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
              <span class="clamped remedy">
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
