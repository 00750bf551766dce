import type { VNode } from 'preact'
import type { ReflexExplanation } from '../../api/types.js'
import { Forget } from '../../ui/forget.js'
import { capital, count, number } from '../../ui/format.js'
import { Badge, Figure, Figures, Meta, Section } from '../../ui/layout.js'
import { Text, Time } from '../../ui/text.js'

export function ReflexTitle({ reflex }: { reflex: Pick<ReflexExplanation, 'pattern' | 'intent'> }): VNode {
  return (
    <>
      <strong>
        <Text>{reflex.pattern}</Text>
      </strong>{' '}
      <span class="quiet">means</span>{' '}
      <code>
        <Text>{reflex.intent}</Text>
      </code>
    </>
  )
}

export function ReflexDetails({ reflex }: { reflex: ReflexExplanation }): VNode {
  const { status, record, response } = reflex
  return (
    <article class="stack">
      <header class="heading">
        <Meta scope={reflex.scope}>
          <Badge tone={status === 'active' ? 'good' : 'plain'}>{capital(status)}</Badge>
          Reflex
          <code>{reflex.id}</code>
        </Meta>
        <h2>
          <ReflexTitle reflex={reflex} />
        </h2>
        <div class="actions">
          <Forget target={reflex} noun="reflex" words={`${reflex.pattern} → ${reflex.intent}`} />
        </div>
      </header>
      {response && (
        <Section title="It answers" tone="plain">
          <p class="verbatim">
            <Text>{response}</Text>
          </p>
        </Section>
      )}
      <Figures>
        <Figure name="Examples for" value={number(reflex.support)} />
        <Figure name="Examples against" value={number(reflex.against)} />
        <Figure name="Judged right" value={number(record.right)} />
        <Figure name="Judged wrong" value={number(record.wrong)} />
      </Figures>
      <Examples title="Learned from" examples={reflex.examples} />
      <Examples title="Against it" examples={reflex.counterExamples} />
    </article>
  )
}

function Examples({ title, examples }: { title: string; examples: ReflexExplanation['examples'] }): VNode | null {
  if (examples.length === 0) return null
  return (
    <Section title={title}>
      <ul class="ruled">
        {examples.map(({ id, text, intent, source, at, times }) => (
          <li key={id}>
            <Text>{text}</Text>
            <Meta>
              <Text>{intent}</Text>
              {source !== 'local' && <Text>{`From ${source}`}</Text>}
              {times > 1 && count(times, 'time')}
              <Time at={at} />
            </Meta>
          </li>
        ))}
      </ul>
    </Section>
  )
}
