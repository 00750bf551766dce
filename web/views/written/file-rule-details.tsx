import type { ComponentChildren, VNode } from 'preact'
import { RULES_FILE } from '../../../src/learners/enforcement/file/format.js'
import { api } from '../../api/index.js'
import type { RuleTrial } from '../../api/types.js'
import type { Query } from '../../api/use-query.js'
import { useDraft } from '../../state/drafts.js'
import { useRole } from '../../state/session.js'
import { Button } from '../../ui/button.js'
import { Meta } from '../../ui/layout.js'
import { keyOf } from '../../ui/split.js'
import { Editor } from '../editor/editor.js'
import { draftOf, type RuleDraft, useDraftTrial } from '../editor/rule-draft.js'
import { Headline } from '../knowledge/content.js'
import { RuleSheet } from './rule-sheet.js'
import { EffectBadge } from './summary.js'

interface FileRuleDetailsProps {
  rule: RuleTrial
  query: Query<RuleTrial>
  evidence: ComponentChildren
}

/** A rule that no review can change: an entry of a rules file, which an edit rewrites, or one of Hardwon's own. */
export function FileRuleDetails({ rule, query, evidence }: FileRuleDetailsProps): VNode {
  const { id, scope, origin, version = '' } = rule
  const [draft, setDraft] = useDraft<RuleDraft>(`file ${keyOf(rule)}`)
  const drafted = useDraftTrial(rule, rule, draft)
  const mayEdit = useRole('owner') && version !== ''
  const heading = (
    <header class="heading">
      <Meta scope={scope}>
        <EffectBadge of={rule} />
        {origin === 'file' ? RULES_FILE : 'Hardwon’s own rule'}
        <code>{id}</code>
      </Meta>
      <Headline text={rule.text} />
      {draft ? (
        <Editor
          rule={rule}
          draft={draft}
          trials={{ saved: rule, drafted }}
          onChange={setDraft}
          save={async ({ bindings, strict }) => {
            await api('page.editFile', { id, bindings, strict, version }, scope).send()
            return `Saved in ${RULES_FILE}. Commit it to share it.`
          }}
        />
      ) : (
        <div class="actions">
          {mayEdit && (
            <Button shortcut="e" onPress={() => setDraft(draftOf(rule))}>
              Edit
            </Button>
          )}
        </div>
      )}
    </header>
  )
  return <RuleSheet heading={heading} saved={query} drafted={drafted} evidence={evidence} />
}
