import type { VNode } from 'preact'
import { api } from '../../api/index.js'
import type { KnowledgeExplanation } from '../../api/types.js'
import { useQuery } from '../../api/use-query.js'
import { useDraft } from '../../state/drafts.js'
import { useRank } from '../../state/session.js'
import { capital } from '../../ui/format.js'
import { Badge, Meta, type Tone } from '../../ui/layout.js'
import { Loaded } from '../../ui/loaded.js'
import { keyOf } from '../../ui/rows.js'
import { Text } from '../../ui/text.js'
import { Conflicts, WouldHold } from '../review/consequences.js'
import { type Draft, draftOf } from '../review/draft.js'
import { Editor } from '../review/editor.js'
import { Quotes, Transcript } from '../review/transcript.js'
import { Verdicts } from '../review/verdicts.js'
import { History } from './history.js'
import { kindOf } from './summary.js'
import { Teaching } from './teaching.js'

const TONES: Record<KnowledgeExplanation['status'], Tone> = {
  candidate: 'warn',
  active: 'good',
  superseded: 'plain',
  rejected: 'plain',
}

/** A procedure, lesson or fact, beside the words that it came from. */
export function ItemDetails({ item }: { item: KnowledgeExplanation }): VNode {
  const mayReview = useRank('reviewer')
  const background = useQuery(mayReview ? api('background', { id: item.id }, item.scope) : undefined)
  const [draft, setDraft] = useDraft<Draft>(keyOf(item))
  return (
    <article class="pair item">
      <div class="stack">
        <header class="heading">
          <Meta scope={item.scope}>
            <Badge tone={TONES[item.status]}>{capital(item.status)}</Badge>
            {item.untrusted && <Badge tone="bad">Untrusted</Badge>}
            {kindOf(item)}
            {item.source !== 'local' && <Text>{`From ${item.source}`}</Text>}
            {item.edited && 'Edited'}
          </Meta>
          {draft ? <Editor item={item} draft={draft} onChange={setDraft} /> : <Teaching item={item} />}
          {mayReview && !draft && <Verdicts item={item} onEdit={() => setDraft(draftOf(item))} />}
        </header>
        <Conflicts item={item} />
        <WouldHold item={item} calls={background.data?.wouldHold} />
        <History item={item} />
      </div>
      <div class="stack">
        {!mayReview && <Quotes evidence={item.evidence} />}
        <Loaded query={background}>
          {({ passages }) =>
            passages.length > 0 ? <Transcript passages={passages} /> : <Quotes evidence={item.evidence} />
          }
        </Loaded>
      </div>
    </article>
  )
}
