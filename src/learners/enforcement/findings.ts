// Sorts the breaches of a moment into what is held, what is only shown, and what is let be. Pure.

import type { WrittenRule } from '../../events/bindings.js'
import type { Activity } from './activity.js'
import { type Exchange, isAskedFor, isRequested } from './asked.js'
import { RULES_FILE_RULE, WAYS_TO_ASK } from './built-in.js'
import { agreesToBreach } from './corrections/lifting.js'
import type { Breach } from './decide.js'
import { MAX_RULES } from './message.js'
import type { Ask } from './questions.js'

export interface Findings {
  /** Strict rules come first, so that none is left out of a long list. */
  holds: Breach[]
  reminders: Breach[]
  /** The rules that would have come up, but whose lines are gone. */
  gone: WrittenRule[]
}

export function sortBreaches(
  breaches: readonly Breach[],
  { shown, prompt }: Activity,
  ask: Ask,
  exchange?: Exchange,
): Findings {
  const isNew = ({ id }: WrittenRule): boolean => !shown.includes(id)
  const isAskedOf = (breach: Breach): boolean =>
    Boolean(breach.rule.correction?.isSuspended) ||
    (exchange !== undefined &&
      wasAskedFor(breach, { ...exchange, followsHold: prompt?.held?.includes(breach.rule.id) }))
  const due = breaches.filter((breach) => (breach.binding.remind ? isNew(breach.rule) : !isAskedOf(breach)))
  const rules = [...new Set(due.map(({ rule }) => rule))].sort((a, b) => Number(!a.strict) - Number(!b.strict))
  const gone = rules.filter((rule) => isGone(rule, ask))
  const standing = rules.filter((rule) => !gone.includes(rule))
  const pick = (isReminder: boolean): Breach[] =>
    standing
      .map((rule) => due.filter((breach) => breach.rule === rule && Boolean(breach.binding.remind) === isReminder))
      .filter((own) => own.length > 0)
      .slice(0, MAX_RULES)
      .flat()
  return { holds: pick(false), reminders: pick(true), gone: gone.filter(isNew) }
}

/** Where the caller cannot look, a rule is taken to be still written. */
export function isGone({ sources = [] }: WrittenRule, ask: Ask): boolean {
  const answers = sources.map((source) => ask({ about: 'source', ...source }, true))
  return answers.length > 0 && answers.every((answer) => answer === false)
}

function wasAskedFor({ rule, binding, at }: Breach, exchange: Exchange): boolean {
  const { asked } = binding
  // A request that came before the correction, as when the user then refused the call, no longer stands.
  if (rule.correction && !rule.correction.isEarlier) return false
  if (rule.correction && !asked) return agreesToBreach(binding, exchange)
  if (!asked || !at) return false
  if (rule === RULES_FILE_RULE) return isRequested(exchange, WAYS_TO_ASK)
  return isAskedFor(exchange, at.action, at.pattern, asked === true ? [] : asked)
}
