import type { VNode } from 'preact'
import type { KnowledgeExplanation } from '../../api/types.js'
import { linkWith, selecting } from '../../state/route.js'
import { Meta, Part, type Tone } from '../../ui/layout.js'
import { Time } from '../../ui/text.js'

type Decision = KnowledgeExplanation['history'][number]

const DECISIONS: Record<Decision['action'], { name: string; tone: Tone }> = {
  promote: { name: 'Promoted', tone: 'good' },
  reject: { name: 'Rejected', tone: 'bad' },
  supersede: { name: 'Superseded', tone: 'warn' },
  restate: { name: 'Said again', tone: 'plain' },
  edit: { name: 'Edited', tone: 'plain' },
}

export function History({ item: { history, scope } }: { item: KnowledgeExplanation }): VNode | null {
  if (history.length === 0) return null
  return (
    <Part title="History">
      <ol class="timeline">
        {history.toReversed().map(({ action, event, at, by, undoneAt }) => (
          <li key={`${event} ${action}`} class={undoneAt ? 'plain' : DECISIONS[action].tone}>
            <Meta>
              <strong>{DECISIONS[action].name}</strong>
              <Time at={at} isExact />
              {by && (
                <a href={linkWith(selecting({ id: by, scope }))}>
                  {action === 'supersede' ? 'By another item' : 'With another item'}
                </a>
              )}
              {undoneAt && 'Undone'}
            </Meta>
          </li>
        ))}
      </ol>
    </Part>
  )
}
