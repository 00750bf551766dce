import type { ComponentChildren, VNode } from 'preact'
import type { RuleTrial } from '../../api/types.js'
import type { Query } from '../../api/use-query.js'
import { Loaded } from '../../ui/loaded.js'
import { Backtest } from './backtest.js'
import { Effect, HoldRecord } from './effect.js'
import { Examples } from './examples.js'
import { BACKTESTING } from './summary.js'

interface RuleSheetProps {
  /** Its words and what can be done with it, or the editor. */
  heading: ComponentChildren
  saved: Query<RuleTrial>
  /** The rule as an open edit would leave it. */
  drafted?: Query<RuleTrial>
  /** Where its words come from. */
  evidence: ComponentChildren
  /** It is a procedure, and some of its lessons have bindings. */
  hasBoundWarnings?: boolean
  /** What else there is to say of it. */
  children?: ComponentChildren
}

/** A rule's words and effect, beside its evidence and its backtest. During an edit, these follow the draft. */
export function RuleSheet({ heading, saved, drafted, evidence, hasBoundWarnings, children }: RuleSheetProps): VNode {
  const draft = drafted?.error === undefined ? drafted?.data : undefined
  const rule = draft ?? saved.data
  const isDraft = draft !== undefined
  return (
    <article class="pair item">
      <div class="stack">
        {heading}
        <Loaded query={saved} progress={BACKTESTING}>
          {() => !isDraft && rule && <Effect rule={rule} hasBoundWarnings={hasBoundWarnings} />}
        </Loaded>
        {!isDraft && rule && <Examples rule={rule} />}
        {saved.data && <HoldRecord rule={saved.data} />}
        {children}
      </div>
      <div class="stack" aria-busy={drafted?.isLoading}>
        {draft && (
          <>
            <Effect rule={draft} hasBoundWarnings={hasBoundWarnings} isDraft />
            <Backtest rule={draft} isDraft />
            <Examples rule={draft} />
          </>
        )}
        {evidence}
        {!isDraft && rule && <Backtest rule={rule} isDraft={false} />}
      </div>
    </article>
  )
}
