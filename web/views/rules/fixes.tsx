import type { VNode } from 'preact'
import { api } from '../../api/index.js'
import type { Rule, RuleExplanation } from '../../api/types.js'
import { useRank } from '../../state/session.js'
import { Confirm, Opener } from '../../ui/dialog.js'
import { times } from '../../ui/format.js'
import { Meta, Part } from '../../ui/layout.js'
import { Code, Prose } from '../../ui/text.js'
import { shortFix } from './wording.js'

/** The fix that the rule offers, the one that it withholds, or why there is neither. */
export function Remedy({ rule }: { rule: RuleExplanation }): VNode {
  const { fix, riskyFix, fixes } = rule
  const mayApprove = useRank('reviewer')
  const shown = fix ?? riskyFix
  if (!shown) {
    return (
      <Part title="No fix is offered" tone="plain">
        <p class="quiet">
          {fixes.length > 0
            ? 'The fixes that have been seen disagree, or have since failed.'
            : 'No change to the call has been seen to fix it.'}
        </p>
      </Part>
    )
  }
  return (
    <Part title={fix ? 'What worked' : 'What worked, but is withheld'} tone={fix ? 'good' : 'warn'}>
      <Code>{shown.example}</Code>
      {shown.kind !== 'rewrite' && (
        <p>
          <Prose>{shortFix(shown)}</Prose>
        </p>
      )}
      {riskyFix && (
        <p>
          This fix <Prose>{riskyFix.risk}</Prose>, so no agent hears of it until it is approved.
        </p>
      )}
      {riskyFix && mayApprove && <Approve rule={rule} example={riskyFix.example} />}
    </Part>
  )
}

function Approve({ rule, example }: { rule: Rule; example: string }): VNode {
  async function approve(): Promise<string> {
    await api('approve', { id: rule.id }, rule.scope).send()
    return 'The fix was approved.'
  }
  return (
    <Opener name="Approve the fix…">
      {(close) => (
        <Confirm title="Offer this fix to agents?" verb="Approve" act={approve} onClose={close}>
          <Code>{example}</Code>
          <p>It removes a safeguard. Agents that meet this failure will be told that it worked.</p>
        </Confirm>
      )}
    </Opener>
  )
}

/** Every fix that has been seen, unless the only one is already shown. */
export function OtherFixes({ rule: { fix, riskyFix, fixes } }: { rule: RuleExplanation }): VNode | null {
  if (fixes.length <= (fix || riskyFix ? 1 : 0)) return null
  return (
    <Part title="Every fix seen">
      <ul class="ruled">
        {fixes.map((each) => (
          <li key={shortFix(each)}>
            <span class="clamped">
              <Prose>{shortFix(each)}</Prose>
            </span>
            <Meta>
              {`Worked ${times(each.worked)}`}
              {each.failed > 0 && `Failed ${times(each.failed)}`}
            </Meta>
          </li>
        ))}
      </ul>
    </Part>
  )
}
