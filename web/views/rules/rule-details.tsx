import type { VNode } from 'preact'
import { api } from '../../api/index.js'
import type { Rule, RuleExplanation } from '../../api/types.js'
import { useAction } from '../../api/use-action.js'
import { useRole } from '../../state/session.js'
import { Button } from '../../ui/button.js'
import { Confirm, Opener } from '../../ui/dialog.js'
import { Forget } from '../../ui/forget.js'
import { capital, count, number, percent, times } from '../../ui/format.js'
import { Figure, Figures, Meta, Section, type Tone } from '../../ui/layout.js'
import { Failure } from '../../ui/loaded.js'
import { Code, Prose, Text, Time } from '../../ui/text.js'
import { costOf, RuleStatus, STATUSES, shortFix } from './summary.js'

const EVENTS: Record<Observation['what'], { name: string; tone: Tone }> = {
  failed: { name: 'Failed', tone: 'bad' },
  worked: { name: 'Worked', tone: 'good' },
  found: { name: 'Found', tone: 'good' },
  changed: { name: 'Changed', tone: 'warn' },
}
const PREDICTIONS = { right: 'As the rule predicted', wrong: 'Against the rule’s prediction' }

export function RuleDetails({ rule }: { rule: RuleExplanation }): VNode {
  const { status, record } = rule
  const mayMute = useRole('reviewer')
  // The act is an argument, so that trying again after a lost answer does not reverse it.
  const toggle = useAction(async (act: 'mute' | 'unmute') => {
    const { muted } = await api(act, { id: rule.id }, rule.scope).send()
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
            <Button shortcut="m" onPress={() => toggle.run(rule.muted ? 'unmute' : 'mute')} isOff={toggle.isBusy}>
              {rule.muted ? 'Unmute' : 'Mute'}
            </Button>
            <Forget target={rule} noun="rule" words={rule.claim} />
          </div>
        )}
        <Failure of={toggle} />
      </header>
      <div class="pair">
        <Section title="What failed" tone="bad">
          <Code>{rule.call}</Code>
          {rule.error && <Code isQuiet>{rule.error}</Code>}
        </Section>
        <OfferedFix rule={rule} />
      </div>
      <Figures>
        <Figure name="Failures" value={number(rule.failures)} note={`in ${count(rule.sessions, 'session')}`} />
        <Figure name="Calls lost" value={number(costOf(rule))} note={`${number(rule.lostCalls)} on the way to a fix`} />
        {rule.culprit.kind !== 'error' && (
          <>
            <Figure
              name="Predictions right"
              value={record.predicted > 0 ? `${number(record.right)} of ${number(record.predicted)}` : '–'}
              note={record.predicted > 0 ? `${number(record.wrong)} wrong` : 'none made yet'}
            />
            <Figure name="Confidence" value={percent(rule.confidence)} note="in a new session" />
          </>
        )}
      </Figures>
      <Timeline evidence={rule.evidence} scope={rule.scope} />
      <OtherFixes rule={rule} />
    </article>
  )
}

/** The fix that the rule offers, the one that it withholds, or why there is neither. */
function OfferedFix({ rule }: { rule: RuleExplanation }): VNode {
  const { fix, riskyFix, fixes } = rule
  const mayApprove = useRole('reviewer')
  const shown = fix ?? riskyFix
  if (!shown) {
    return (
      <Section title="No fix is offered" tone="plain">
        <p class="quiet">
          {fixes.length > 0
            ? 'The fixes that have been seen disagree, or have since failed.'
            : 'No change to the call has been seen to fix it.'}
        </p>
      </Section>
    )
  }
  return (
    <Section title={fix ? 'What worked' : 'What worked, but is withheld'} tone={fix ? 'good' : 'warn'}>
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
    </Section>
  )
}

function Approve({ rule, example }: { rule: Rule; example: string }): VNode {
  async function approve(): Promise<string> {
    await api('approve', { id: rule.id }, rule.scope).send()
    return 'The fix was approved.'
  }
  return (
    <Opener name="Approve the fix…">
      <Confirm title="Offer this fix to agents?" verb="Approve" act={approve}>
        <Code>{example}</Code>
        <p>It removes a safeguard. Agents that meet this failure will be told that it worked.</p>
      </Confirm>
    </Opener>
  )
}

/** Every fix that has been seen, unless the only one is already shown. */
function OtherFixes({ rule: { fix, riskyFix, fixes } }: { rule: RuleExplanation }): VNode | null {
  if (fixes.length <= (fix || riskyFix ? 1 : 0)) return null
  return (
    <Section title="Every fix seen">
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
    </Section>
  )
}

type Observation = RuleExplanation['evidence'][number]

/** A rule's latest evidence, newest first. Each entry opens to the whole call and its output. */
function Timeline({ evidence, scope }: Pick<RuleExplanation, 'evidence' | 'scope'>): VNode {
  return (
    <Section title="Record">
      <ol class="timeline">
        {evidence.toReversed().map(({ id, at, what, prediction, source, text, output, exitCode }) => (
          <li key={`${id} ${what}`} class={EVENTS[what].tone}>
            <details>
              <summary>
                <Meta>
                  <strong>{EVENTS[what].name}</strong>
                  <Time at={at} isExact />
                  {prediction && PREDICTIONS[prediction]}
                  {source !== 'local' && <Text>{`From ${source}`}</Text>}
                </Meta>
                <span class="call mono">
                  <Text>{text}</Text>
                </span>
              </summary>
              <Code isQuiet>
                {[output?.trimEnd() || 'No output.', exitCode ? `\nExit code ${exitCode}` : ''].join('')}
              </Code>
              {(what === 'failed' || what === 'worked') && (
                <Forget target={{ id, scope }} noun="call" words={text} name="Forget this call…" />
              )}
            </details>
          </li>
        ))}
      </ol>
    </Section>
  )
}
