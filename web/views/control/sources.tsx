import type { VNode } from 'preact'
import { api } from '../../api/index.js'
import type { Source } from '../../api/types.js'
import { useAction } from '../../api/use-action.js'
import { useQuery } from '../../api/use-query.js'
import { useRole, useSession } from '../../state/session.js'
import { Button } from '../../ui/button.js'
import { Confirm, Opener } from '../../ui/dialog.js'
import { capital, count, number } from '../../ui/format.js'
import { Badge, Card, Meta, Shares, type Tone } from '../../ui/layout.js'
import { Failure, Loaded } from '../../ui/loaded.js'
import { legible, Text } from '../../ui/text.js'

const TONES: Record<Source['standing'], Tone> = {
  pinned: 'good',
  trusted: 'good',
  unknown: 'plain',
  mixed: 'warn',
  distrusted: 'bad',
}

export function Sources(): VNode {
  const sources = useQuery(api('trust.list', {}, useSession().scope))
  const policy = useQuery(api('trust.policy', {}))
  return (
    <Card title="Sources">
      <p class="quiet">
        A source’s score is the positive part of its trust, less the negative.
        {policy.data && ` Below ${policy.data.threshold}, what it reports is kept but teaches nothing.`}
      </p>
      <Failure of={policy} />
      <Loaded query={sources}>
        {(all) =>
          all.length === 0 ? (
            <p>No source has reported anything yet.</p>
          ) : (
            <ul class="sources">
              {all.map((source) => (
                <SourceRow key={source.source} source={source} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  )
}

function SourceRow({ source }: { source: Source }): VNode {
  const { standing, score, positive, negative, uncertainty, admitted, untrusted, frozen } = source
  const mayJudge = useRole('administrator') && standing !== 'pinned'
  return (
    <li>
      <div class="who">
        <h3>
          <Text>{source.source}</Text>
        </h3>
        <Meta>
          <Badge tone={TONES[standing]}>{capital(standing)}</Badge>
          {`Score ${score.toFixed(2).replace('-', '−')}`}
          {`${count(admitted, 'event')} admitted`}
          {untrusted + frozen > 0 && `${number(untrusted + frozen)} kept out`}
        </Meta>
      </div>
      <div class="trust">
        <Shares parts={{ good: positive, bad: negative, plain: uncertainty }} />
        <p class="legend">
          <span class="swatch good">{positive.toFixed(2)} positive</span>
          <span class="swatch bad">{negative.toFixed(2)} negative</span>
          <span class="swatch plain">{uncertainty.toFixed(2)} uncertain</span>
        </p>
      </div>
      {mayJudge && <SourceActions source={source} />}
    </li>
  )
}

/** What an owner can do about a source. */
function SourceActions({ source: { source, untrusted } }: { source: Source }): VNode {
  const { scope } = useSession()
  const name = legible(source)
  async function report(verdict: 'good' | 'bad'): Promise<string> {
    const { score } = await api('trust.report', { source, verdict }).send()
    return `The score of ${name} is now ${score.toFixed(2)}.`
  }
  async function admit(): Promise<string> {
    return `Admitted ${count((await api('trust.admit', { source }, scope).send()).admitted, 'event')}.`
  }
  const praise = useAction(() => report('good'))
  return (
    <>
      <div class="actions">
        <Button label={`Report good: ${name}`} onPress={praise.run} isOff={praise.isBusy}>
          Report good
        </Button>
        <Opener name="Report bad…" label={`Report bad: ${name}`}>
          <Confirm title={`Report ${name} as bad?`} verb="Report bad" act={() => report('bad')}>
            <p>If its score falls below the gate, all that rests on this source alone is unlearned, in every scope.</p>
          </Confirm>
        </Opener>
        {untrusted > 0 && (
          <Opener name="Admit…" label={`Admit: ${name}`}>
            <Confirm title={`Learn from what ${name} has said?`} verb="Admit" act={admit}>
              <p>
                This admits {count(untrusted, 'event')} from below the gate. The source’s trust, and so what it says
                next, is unchanged.
              </p>
            </Confirm>
          </Opener>
        )}
      </div>
      <Failure of={praise} />
    </>
  )
}
