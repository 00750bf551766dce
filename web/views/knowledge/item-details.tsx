import type { VNode } from 'preact'
import { warningText } from '../../../src/learners/knowledge/render.js'
import { api } from '../../api/index.js'
import type { Item, KnowledgeExplanation, Lesson, Procedure } from '../../api/types.js'
import { useQuery } from '../../api/use-query.js'
import { useDraft } from '../../state/drafts.js'
import { linkWith, selecting } from '../../state/route.js'
import { useRole } from '../../state/session.js'
import { capital } from '../../ui/format.js'
import { Badge, Meta, Section, type Tone } from '../../ui/layout.js'
import { Loaded } from '../../ui/loaded.js'
import { keyOf } from '../../ui/split.js'
import { Prose, Text, Time } from '../../ui/text.js'
import { Conflicts, WouldHold } from '../review/consequences.js'
import { ReviewButtons } from '../review/decisions.js'
import { draftOf, Editor, type ItemDraft } from '../review/editor.js'
import { Quotes, Transcript } from '../review/transcript.js'
import { kindOf } from './summary.js'

const TONES: Record<KnowledgeExplanation['status'], Tone> = {
  candidate: 'warn',
  active: 'good',
  superseded: 'plain',
  rejected: 'plain',
  ended: 'plain',
}
/** Longer words than these are read, not scanned, and are set as a paragraph. */
const HEADLINE_CHARS = 180
const DECISIONS: Record<Decision['action'], { name: string; tone: Tone }> = {
  promote: { name: 'Promoted', tone: 'good' },
  reject: { name: 'Rejected', tone: 'bad' },
  supersede: { name: 'Superseded', tone: 'warn' },
  restate: { name: 'Said again', tone: 'plain' },
  edit: { name: 'Edited', tone: 'plain' },
}

/** A procedure, lesson or fact, beside the words that it came from. */
export function ItemDetails({ item }: { item: KnowledgeExplanation }): VNode {
  const mayReview = useRole('reviewer')
  const background = useQuery(mayReview ? api('background', { id: item.id }, item.scope) : undefined)
  const [draft, setDraft] = useDraft<ItemDraft>(keyOf(item))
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
          {draft ? <Editor item={item} draft={draft} onChange={setDraft} /> : <ItemContent item={item} />}
          {mayReview && !draft && <ReviewButtons item={item} onEdit={() => setDraft(draftOf(item))} />}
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

/** What an item says. */
function ItemContent({ item }: { item: Item }): VNode {
  if (item.kind === 'procedure') return <Steps procedure={item} />
  const { step, consequence } = item.kind === 'lesson' ? item : ({} as Partial<Lesson>)
  return (
    <>
      <h2 class={item.text.length > HEADLINE_CHARS ? 'verbatim long' : 'verbatim'}>
        <Prose>{item.text}</Prose>
      </h2>
      {(step || consequence) && (
        <dl class="terms">
          <Term name="About" words={step} />
          <Term name="Reason" words={consequence} />
        </dl>
      )}
    </>
  )
}

function Term({ name, words }: { name: string; words: string | undefined }): VNode | null {
  if (!words) return null
  return (
    <>
      <dt>{name}</dt>
      <dd>
        <Prose>{words}</Prose>
      </dd>
    </>
  )
}

function Steps({ procedure }: { procedure: Procedure }): VNode {
  const { name, steps, criticalStep, lessons, notes } = procedure
  const warnings = (wanted: (lesson: Lesson) => boolean): VNode[] =>
    lessons.filter(wanted).map((lesson) => (
      <p key={lesson.id} class="warning warn">
        <strong>Warning </strong>
        <Prose>{warningText(lesson, procedure)}</Prose>
      </p>
    ))
  return (
    <>
      <h2>
        <Prose>{capital(name ?? 'A procedure with no name')}</Prose>
      </h2>
      <ol class="steps">
        {steps.map((step, at) => (
          <li key={at}>
            <p>
              <Prose>{step}</Prose> {step === criticalStep && <Badge tone="bad">Critical</Badge>}
            </p>
            {warnings((lesson) => lesson.step === step)}
          </li>
        ))}
      </ol>
      {warnings(({ step }) => !steps.includes(step ?? ''))}
      {notes && (
        <p class="verbatim quiet">
          <Prose>{notes}</Prose>
        </p>
      )}
    </>
  )
}

type Decision = KnowledgeExplanation['history'][number]

function History({ item: { history, scope } }: { item: KnowledgeExplanation }): VNode | null {
  if (history.length === 0) return null
  return (
    <Section title="History">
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
    </Section>
  )
}
