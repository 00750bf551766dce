import type { VNode } from 'preact'
import { describeBinding } from '../../../src/calls/bindings/describe.js'
import type { Background, Item } from '../../api/types.js'
import { linkTo, selecting } from '../../state/route.js'
import { times } from '../../ui/format.js'
import { Meta, Section } from '../../ui/layout.js'
import { Prose, Text, Time } from '../../ui/text.js'

/** The active items that promoting a candidate would replace, or would stand against. */
export function Conflicts({ item: { conflicts = [], scope } }: { item: Item }): VNode {
  return (
    <>
      {conflicts.map(({ id, text, newer }) => (
        <Section key={id} title={newer ? 'Contradicts something said later' : 'Would supersede'} tone="warn">
          <a class="verbatim" href={linkTo('knowledge', selecting({ id, scope }))}>
            <Prose>{text}</Prose>
          </a>
        </Section>
      ))}
    </>
  )
}

/** What an item means for calls, and the recent ones that it matches. */
export function WouldHold({ item, calls }: { item: Item; calls: Background['wouldHold'] | undefined }): VNode {
  const parts = [item, ...(item.kind === 'procedure' ? item.lessons : [])]
  const sentences = new Set(parts.flatMap(({ bindings = [] }) => bindings.map(describeBinding)))
  if (sentences.size === 0)
    return <p class="quiet">It holds no call, and is only recalled when a prompt is about it.</p>
  return (
    <Section title={item.status === 'active' ? 'Holds' : 'Would hold'} tone="plain">
      {[...sentences].map((sentence) => (
        <p key={sentence}>
          <Prose>{sentence}</Prose>
        </p>
      ))}
      {item.strict && <p>It is strict: repeating the call does not let it through.</p>}
      {calls?.length === 0 && <p class="quiet">No recent call matches.</p>}
      <ul class="ruled">
        {calls?.map(({ call, times: runs, lastAt }) => (
          <li key={call}>
            <span class="clamped mono">
              <Text>{call}</Text>
            </span>
            <Meta>
              {`Run ${times(runs)}`}
              <Time at={lastAt} />
            </Meta>
          </li>
        ))}
      </ul>
    </Section>
  )
}
