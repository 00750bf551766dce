import type { VNode } from 'preact'
import type { Item, KnowledgeExplanation, RuleTrial } from '../../api/types.js'
import type { Query } from '../../api/use-query.js'
import { useDraft } from '../../state/drafts.js'
import { linkTo, selecting } from '../../state/route.js'
import { useRole, useSession } from '../../state/session.js'
import { capital } from '../../ui/format.js'
import { Badge, Meta, Section, type Tone } from '../../ui/layout.js'
import { keyOf } from '../../ui/split.js'
import { Prose, Text } from '../../ui/text.js'
import { Editor, Sentences } from '../editor/editor.js'
import { draftOf, type RuleDraft, useDraftTrial } from '../editor/rule-draft.js'
import { decide } from '../review/decisions.js'
import { ReviewButtons } from '../review/review-buttons.js'
import { RuleSheet } from '../written/rule-sheet.js'
import { ItemContent } from './content.js'
import { Evidence } from './evidence.js'
import { History } from './history.js'
import { kindOf, warningBindings } from './summary.js'

const TONES: Record<KnowledgeExplanation['status'], Tone> = {
  candidate: 'warn',
  active: 'good',
  superseded: 'plain',
  rejected: 'plain',
  ended: 'plain',
}

/** A procedure, lesson or fact, beside the words that it came from. Below the reviewer's role, `trial` asks nothing. */
export function ItemDetails({ item, trial }: { item: KnowledgeExplanation; trial: Query<RuleTrial> }): VNode {
  const mayReview = useRole('reviewer')
  const { scope = item.scope } = useSession()
  const [draft, setDraft] = useDraft<RuleDraft>(keyOf(item))
  const drafted = useDraftTrial(trial.data ?? item, item, draft)
  const heading = (
    <>
      <header class="heading">
        <Meta scope={item.scope}>
          <Badge tone={TONES[item.status]}>{capital(item.status)}</Badge>
          {item.untrusted && <Badge tone="bad">Untrusted</Badge>}
          {kindOf(item)}
          {item.source !== 'local' && <Text>{`From ${item.source}`}</Text>}
          {item.edited && 'Edited'}
        </Meta>
        {draft ? (
          <Editor
            rule={item}
            wording={wordingField(item)}
            draft={draft}
            trials={{ saved: trial.data, drafted }}
            onChange={setDraft}
            save={async ({ text, ...rest }) => {
              // The bindings go too, since new words would otherwise bring their own.
              await decide(item, 'edit', { ...rest, text: text === item.text ? undefined : text })
              return 'Saved.'
            }}
          />
        ) : (
          <ItemContent item={item} />
        )}
        {mayReview && scope !== item.scope && (
          <p class="hint">It belongs to another scope, so a change applies wherever that scope does.</p>
        )}
        {mayReview && !draft && <ReviewButtons item={item} onEdit={() => setDraft(draftOf(item))} />}
      </header>
      <Conflicts item={item} />
      {!mayReview && Boolean(item.bindings?.length) && (
        <Section title="Its bindings" tone="plain">
          <Sentences bindings={item.bindings} />
        </Section>
      )}
    </>
  )
  return (
    <RuleSheet
      heading={heading}
      saved={trial}
      drafted={drafted}
      evidence={<Evidence item={item} />}
      hasBoundWarnings={warningBindings(item).length > 0}
    >
      <History item={item} />
    </RuleSheet>
  )
}

function wordingField(item: Item): { label: string; rows: number } {
  if (item.kind !== 'procedure') return { label: 'Wording', rows: 4 }
  return { label: 'Its name and a colon, then one step a line', rows: item.steps.length + 3 }
}

/** The items that promoting this one would replace, or that it stands against. */
function Conflicts({ item: { conflicts = [], scope, status } }: { item: Item }): VNode {
  const titleOf = (newer?: boolean): string =>
    status === 'active' ? 'Contradicts' : newer ? 'Contradicts something said later' : 'Would supersede'
  return (
    <>
      {conflicts.map(({ id, text, newer }) => (
        <Section key={id} title={titleOf(newer)} tone="warn">
          <a class="verbatim" href={linkTo('knowledge', selecting({ id, scope }))}>
            <Prose>{text}</Prose>
          </a>
        </Section>
      ))}
    </>
  )
}
