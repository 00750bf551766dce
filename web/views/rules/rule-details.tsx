import type { VNode } from 'preact'
import { api } from '../../api/index.js'
import type { RuleExplanation } from '../../api/types.js'
import { useAction } from '../../api/use-action.js'
import { useRank } from '../../state/session.js'
import { Button } from '../../ui/button.js'
import { Forget } from '../../ui/forget.js'
import { capital, count, number, percent } from '../../ui/format.js'
import { Figure, Figures, Meta, Part } from '../../ui/layout.js'
import { Failure } from '../../ui/loaded.js'
import { Code, Prose } from '../../ui/text.js'
import { OtherFixes, Remedy } from './fixes.js'
import { costOf, RuleStatus } from './summary.js'
import { Timeline } from './timeline.js'
import { STATUSES } from './wording.js'

export function RuleDetails({ rule }: { rule: RuleExplanation }): VNode {
  const { status, record } = rule
  const mayMute = useRank('reviewer')
  const toggle = useAction(async () => {
    const { muted } = await api(rule.muted ? 'unmute' : 'mute', { id: rule.id }, rule.scope).send()
    return muted ? 'Muted. It is still scored.' : 'Unmuted.'
  })
  return (
    <article class="stack">
      <header class="heading">
        <Meta scope={rule.scope}>
          <RuleStatus rule={rule} />
          {capital(rule.class.replace('_', ' '))}
          <code>{rule.id}</code>
        </Meta>
        <h2>
          <Prose>{capital(rule.claim)}</Prose>
        </h2>
        <p class="quiet">
          {capital(status)}, because {rule.reason}. {!rule.muted && STATUSES[status].effect}
        </p>
        {mayMute && (
          <div class="actions">
            <Button shortcut="m" onPress={toggle.run} isOff={toggle.isBusy}>
              {rule.muted ? 'Unmute' : 'Mute'}
            </Button>
            <Forget target={rule} noun="rule" words={rule.claim} />
          </div>
        )}
        <Failure of={toggle} />
      </header>
      <div class="pair">
        <Part title="What failed" tone="bad">
          <Code>{rule.call}</Code>
          {rule.error && <Code isQuiet>{rule.error}</Code>}
        </Part>
        <Remedy rule={rule} />
      </div>
      <Figures>
        <Figure name="Failures" value={number(rule.failures)} note={`in ${count(rule.sessions, 'session')}`} />
        <Figure name="Calls lost" value={number(costOf(rule))} note={`${number(rule.lostCalls)} on the way to a fix`} />
        <Figure
          name="Predictions right"
          value={record.predicted > 0 ? `${number(record.right)} of ${number(record.predicted)}` : '–'}
          note={record.predicted > 0 ? `${number(record.wrong)} wrong` : 'none made yet'}
        />
        <Figure name="Confidence" value={percent(rule.confidence)} note="in a new session" />
      </Figures>
      <Timeline evidence={rule.evidence} scope={rule.scope} />
      <OtherFixes rule={rule} />
    </article>
  )
}
