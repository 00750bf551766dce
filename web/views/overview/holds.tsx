// What `hardwon log` shows: each hold, why it was given, and what the agent did next.

import type { VNode } from 'preact'
import { describeOutcome, outcomeRows, shadowEndings, UNKNOWN_RULE } from '../../../src/memory/holds/describe.js'
import { api } from '../../api/index.js'
import type { HoldLog } from '../../api/types.js'
import { useAction } from '../../api/use-action.js'
import { useQuery } from '../../api/use-query.js'
import { linkTo, linkWith, route, selecting } from '../../state/route.js'
import { useRole, useSession } from '../../state/session.js'
import { Button } from '../../ui/button.js'
import { capital, count, number } from '../../ui/format.js'
import { Card, Meta, Section, Shares, type Tone } from '../../ui/layout.js'
import { Failure, Loaded } from '../../ui/loaded.js'
import { keyOf } from '../../ui/split.js'
import { Prose, Text, Time } from '../../ui/text.js'

type Hold = HoldLog['holds'][number]
type NamedRule = Pick<Hold['rules'][number], 'id' | 'origin' | 'text'>

const PAGE_HOLDS = 5
const TONES: Record<Hold['outcome']['kind'], Tone> = {
  obeyed: 'good',
  diverted: 'good',
  repeated: 'warn',
  pending: 'plain',
  shadow: 'plain',
}

export function Holds(): VNode {
  const { after, rule } = route.value.params
  const query = useQuery(api('log', { all: true, limit: PAGE_HOLDS, after, rule }, useSession().scope), { keep: true })
  // Below the reviewer's role, the log has only the holds of the token's own source.
  const mayReview = useRole('reviewer')
  const aside = rule ? (
    <a href={linkWith({ rule: undefined, after: undefined })}>Show every rule’s</a>
  ) : (
    query.data && <span class="quiet">{count(query.data.outcomes.held, 'hold')}</span>
  )
  return (
    <Card title={`${mayReview ? 'Holds' : 'Your holds'}${rule ? ' by one rule' : ''}`} aside={aside}>
      <Loaded query={query}>
        {({ holds, next, outcomes, oftenOverridden }) =>
          holds.length === 0 && !after ? (
            <p class="quiet">
              {rule ? (
                'It has none here.'
              ) : (
                <>
                  None so far. Once <code>hardwon init</code> has connected an agent, each hold is shown here with what
                  the agent did next.
                </>
              )}
            </p>
          ) : (
            <>
              <Outcomes counts={outcomes} />
              {oftenOverridden.map((each) => (
                <OftenOverridden key={keyOf(each)} rule={each} />
              ))}
              <ol class="ruled holds" aria-label="Holds, the latest first">
                {holds.map((hold, at) => (
                  <HoldEntry key={at} hold={hold} />
                ))}
              </ol>
              <div class="actions">
                {after && <a href={linkWith({ after: undefined })}>Latest holds</a>}
                {next && <a href={linkWith({ after: next })}>Older holds</a>}
              </div>
            </>
          )
        }
      </Loaded>
    </Card>
  )
}

function Outcomes({ counts }: { counts: HoldLog['outcomes'] }): VNode {
  const { obeyed, diverted, repeated, pending, shadow } = counts
  const inShadow = {
    kind: 'shadow',
    amount: shadow.held,
    what: 'only logged, in shadow mode',
    details: shadowEndings(counts),
  } as const
  return (
    <>
      {counts.held > 0 && <Shares parts={{ good: obeyed + diverted, warn: repeated, plain: pending }} />}
      <dl class="outcomes">
        {[...outcomeRows(counts), ...(shadow.held > 0 ? [inShadow] : [])].map(({ kind, amount, what, details }) => (
          <div key={kind}>
            <dt class={`swatch ${TONES[kind]}`}>
              {capital(what)} <small>{details.map(([part, how]) => `${number(part)} ${how}`).join(', ')}</small>
            </dt>
            <dd>{number(amount)}</dd>
          </div>
        ))}
      </dl>
    </>
  )
}

function HoldEntry({ hold: { at, scope, source, agent, call, rules, outcome, untrusted } }: { hold: Hold }): VNode {
  return (
    <li>
      <Meta scope={scope}>
        <strong>{outcome.kind === 'shadow' ? 'Would have held' : 'Held'}</strong>
        <Time at={at} isExact />
        {agent && 'Subagent'}
        {source !== 'local' && (
          <Text>{`From ${source}${untrusted ? ', which is not trusted, so not counted' : ''}`}</Text>
        )}
      </Meta>
      {call === undefined ? (
        'The end of a turn'
      ) : (
        <span class="clamped mono">
          <Text>{call}</Text>
        </span>
      )}
      {rules.map((rule) => (
        <dl key={rule.id} class="terms">
          <dt>Why</dt>
          <dd class="clamped">
            <RuleLink rule={rule} scope={scope} />
          </dd>
          <dt>Then</dt>
          <dd class="clamped">
            <span class={`toned ${TONES[rule.outcome.kind]}`}>
              {capital(describeOutcome(rule.outcome, call === undefined))}
            </span>{' '}
            {rule.outcome.call && (
              <code>
                <Text>{rule.outcome.call.text}</Text>
              </code>
            )}
          </dd>
        </dl>
      ))}
    </li>
  )
}

function RuleLink({ rule: { id, origin, text }, scope }: { rule: NamedRule; scope: string }): VNode {
  const mayReview = useRole('reviewer')
  if (text === undefined) return <>{capital(UNKNOWN_RULE)}</>
  const view =
    origin === 'failures' ? 'rules' : !mayReview ? 'knowledge' : origin === 'correction' ? 'review' : 'written'
  return (
    <a href={linkTo(view, selecting({ id, scope }))}>
      <Prose>{capital(text)}</Prose>
    </a>
  )
}

function OftenOverridden({ rule }: { rule: HoldLog['oftenOverridden'][number] }): VNode {
  const mayKeep = useRole('reviewer')
  const keep = useAction(async () => {
    await api('keep', { id: rule.id }, rule.scope).send()
    return 'The rule stays as it is.'
  })
  return (
    <Section title="Nearly always overridden" tone="warn">
      <RuleLink rule={rule} scope={rule.scope} />
      <p>
        {rule.overridden} of its last {rule.held} holds were overridden. It still holds.
      </p>
      <Failure of={keep} />
      {mayKeep && (
        <Button onPress={keep.run} isOff={keep.isBusy}>
          Keep it as it is
        </Button>
      )}
    </Section>
  )
}
