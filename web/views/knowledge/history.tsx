import type { VNode } from 'preact'
import type { KnowledgeExplanation } from '../../api/types.js'
import { linkWith, selecting } from '../../state/route.js'
import { Meta, Section, type Tone } from '../../ui/layout.js'
import { Text, Time } from '../../ui/text.js'

type Decision = KnowledgeExplanation['history'][number]

const DECISIONS: Record<Decision['action'], { name: string; tone: Tone }> = {
  promote: { name: 'Promoted', tone: 'good' },
  reject: { name: 'Rejected', tone: 'bad' },
  supersede: { name: 'Superseded', tone: 'warn' },
  restate: { name: 'Said again', tone: 'plain' },
  edit: { name: 'Edited', tone: 'plain' },
}

/** Who decided what about an item, the latest first. */
export function History({ item: { history, scope } }: { item: KnowledgeExplanation }): VNode | null {
  if (history.length === 0) return null
  return (
    <Section title="History">
      <ol class="timeline">
        {history.toReversed().map(({ action, event, at, by, source, undoneAt, undoneBy }) => (
          <li key={`${event} ${action}`} class={undoneAt ? 'plain' : DECISIONS[action].tone}>
            <Meta>
              <span>
                <strong>{DECISIONS[action].name}</strong> <Text>{byWhom(source)}</Text>
              </span>
              <Time at={at} isExact />
              {by && (
                <a href={linkWith(selecting({ id: by, scope }))}>
                  {action === 'supersede' ? 'For another item' : 'With another item'}
                </a>
              )}
              {undoneAt && <Text>{`Undone ${byWhom(undoneBy)}`}</Text>}
            </Meta>
          </li>
        ))}
      </ol>
    </Section>
  )
}

export function byWhom(source: string | undefined): string {
  return source === undefined ? '' : `by ${source === 'local' ? 'the owner' : source}`
}
