import type { VNode } from 'preact'
import { onlyReminds } from '../../../src/calls/bindings/expand.js'
import { NOT_YET_RULE } from '../../../src/learners/enforcement/built-in.js'
import { RULES_FILE } from '../../../src/learners/enforcement/file/format.js'
import type { RuleTrial } from '../../api/types.js'
import { linkTo, selecting } from '../../state/route.js'
import { number, times } from '../../ui/format.js'
import { Section } from '../../ui/layout.js'
import { Prose } from '../../ui/text.js'
import { Sentences } from '../editor/editor.js'
import { EFFECTS, REASONS } from './summary.js'

interface EffectProps {
  rule: RuleTrial
  /** The rule is as an edit would leave it. */
  isDraft?: boolean
  hasBoundWarnings?: boolean
}

/** What a rule does to calls. */
export function Effect({ rule, isDraft, hasBoundWarnings }: EffectProps): VNode {
  const { id, bindings, effect, why, strict, origin, version, failing, scope } = rule
  if (bindings.length === 0) {
    const title = isDraft ? 'Would hold nothing' : 'Holds nothing'
    return (
      <Section title={hasBoundWarnings ? 'Only its warnings have bindings' : title} tone="plain">
        <p>{hasBoundWarnings ? 'Each is a lesson, with a backtest of its own.' : REASONS.unbound.long}</p>
      </Section>
    )
  }
  const reminds = onlyReminds(bindings)
  const isInForce = !isDraft && effect !== 'nothing'
  const title = isInForce ? (reminds ? 'Only reminds' : 'Enforced') : reminds ? 'Would only remind' : 'Would hold'
  return (
    <>
      <Section title={title} tone={isInForce ? EFFECTS[effect].tone : 'plain'}>
        {id === NOT_YET_RULE.id && <p>Only in a session where the user has asked to wait:</p>}
        <Sentences bindings={bindings} />
        {strict && !isDraft && <p>It is strict: repeating the call does not let it through.</p>}
        {why && why !== 'unbound' && <p class="hint">{REASONS[why].long}</p>}
        {origin === 'file' && !why && (
          <p class="hint">
            It is kept in {RULES_FILE}, which decides what is held.{' '}
            {version
              ? 'To end it, delete its entry there.'
              : 'This server cannot see that file, which may differ by now.'}
          </p>
        )}
      </Section>
      {failing && (
        <Section title="What it asks for keeps failing" tone="bad">
          <a href={linkTo('rules', selecting({ id: failing.id, scope }))}>
            <Prose>{failing.claim}</Prose>
          </a>
        </Section>
      )}
    </>
  )
}

/** What has come of a rule since it took effect. */
export function HoldRecord({ rule: { id, scope, record } }: { rule: RuleTrial }): VNode | null {
  if (!record) return null
  const { held, obeyed, diverted, overridden, broken, reminded } = record
  const outcomes = Object.entries({ obeyed, 'went another way': diverted, overridden })
    .filter(([, amount]) => amount > 0)
    .map(([what, amount]) => `${number(amount)} ${what}`)
  const sentences = [
    held > 0 && `Held ${times(held)}${outcomes.length > 0 ? `: ${outcomes.join(', ')}` : ''}.`,
    broken > 0 && `Broken ${times(broken)}.`,
    reminded > 0 && `Shown as a reminder ${times(reminded)}.`,
  ]
  return (
    <Section title="Since it took effect">
      <p>{sentences.filter(Boolean).join(' ') || 'It has held nothing, and has not been shown.'}</p>
      {held > 0 && <a href={linkTo('overview', { scope, rule: id })}>See its holds</a>}
    </Section>
  )
}
