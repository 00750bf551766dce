import type { VNode } from 'preact'
import type { Instruction } from '../../api/types.js'
import { count, number, times } from '../../ui/format.js'
import { Badge, Counted, Meta, type Tone } from '../../ui/layout.js'
import { Prose, Text } from '../../ui/text.js'

/** The server parses a scope's calls when it is first asked. */
export const BACKTESTING = 'Trying the rules on past calls. The first time, a long history takes some seconds…'

export const EFFECTS: Record<Instruction['effect'], { name: string; tone: Tone }> = {
  enforced: { name: 'Enforced', tone: 'good' },
  reminder: { name: 'Reminder', tone: 'warn' },
  nothing: { name: 'Holds nothing', tone: 'plain' },
}

/** Why an instruction holds nothing, for a row and in full. */
export const REASONS: Record<NonNullable<Instruction['why']>, { short: string; long: string }> = {
  unreviewed: { short: 'Awaits review', long: 'It holds in no new session until it is promoted.' },
  unbound: { short: 'No binding', long: 'No binding says which calls it is about. An edit can add one.' },
  gone: { short: 'Its line is gone', long: 'Its line has been changed or removed, so it holds nothing.' },
  unfiled: {
    short: 'Its entry is gone',
    long: 'It was moved to .hardwon/rules.toml, which has no working entry for it.',
  },
  rejected: { short: 'Rejected', long: 'It was rejected, so it holds nothing.' },
  superseded: { short: 'Superseded', long: 'It was superseded, so it holds nothing.' },
}

export function EffectBadge({ of: { effect } }: { of: Instruction }): VNode {
  return <Badge tone={EFFECTS[effect].tone}>{EFFECTS[effect].name}</Badge>
}

/** A written rule as a row. It leads with the times that it was broken. */
export function InstructionSummary({ rule }: { rule: Instruction }): VNode {
  const { text, backtest, why, file, line } = rule
  return (
    <Counted amount={backtest?.broken || undefined} meaning={backtest?.broken === 1 ? 'time broken' : 'times broken'}>
      <span class="clamped">
        <Prose>{text}</Prose>
      </span>
      <Meta scope={rule.scope}>
        <EffectBadge of={rule} />
        {backtest?.tooBroad && <Badge tone="warn">Too broad?</Badge>}
        {why && REASONS[why].short}
        {file && <Text>{placeOf({ file, line })}</Text>}
      </Meta>
    </Counted>
  )
}

export function placeOf({ file, line }: { file: string; line?: number }): string {
  return line ? `${file}:${line}` : file
}

/** What a rule would have held: since it was written or said, and before that. */
export function backtestLine(backtest: NonNullable<Instruction['backtest']>): string {
  const { cameUp, broken, sessions, onlyReminds, earlier } = backtest
  // A reminder is shown once a session, so its count is of moments, and not of interruptions.
  if (onlyReminds)
    return `Its moment came ${times(cameUp + earlier.cameUp)}. It is shown only at the first in a session.`
  const outOf = (some: number, all: number): string => `${number(some)} of ${count(all, 'time')}`
  const since =
    broken > 0
      ? `Broken ${outOf(broken, cameUp)}, in ${count(sessions, 'session')}.`
      : cameUp > 0 && `Came up ${times(cameUp)}, and was never broken.`
  const before =
    earlier.cameUp > 0 && `Before it was a rule, it would have held ${outOf(earlier.held, earlier.cameUp)}.`
  return [since, before].filter(Boolean).join(' ') || 'Did not come up.'
}

/** Says that a list is not of every scope. */
export function LeftOut({ scopes }: { scopes: number }): VNode | null {
  if (scopes === 0) return null
  return (
    <p class="hint">This leaves out the {count(scopes, 'scope')} used least lately. Choose a scope to see its own.</p>
  )
}
