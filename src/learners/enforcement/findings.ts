// Sorts the breaches of a moment into what is held, what is only shown, and what is let be. Pure.

import type { WrittenRule } from '../../events/bindings.js'
import type { Activity } from './activity.js'
import { isAskedFor } from './asked.js'
import type { Breach } from './decide.js'
import { MAX_RULES } from './message.js'
import type { Ask } from './questions.js'

/** The user's latest message, and the reply that it answers. */
export interface Exchange {
  prompt: string
  reply?: string
}

export interface Findings {
  /** Strict rules come first, so that none is left out of a long list. */
  holds: Breach[]
  reminders: Breach[]
  /** The rules that would have come up, but whose lines are gone. */
  gone: WrittenRule[]
}

export function sortBreaches(
  breaches: readonly Breach[],
  { shown }: Activity,
  ask: Ask,
  exchange?: Exchange,
): Findings {
  const isNew = ({ id }: WrittenRule): boolean => !shown.includes(id)
  const due = breaches.filter((breach) => (breach.binding.remind ? isNew(breach.rule) : !wasAskedFor(breach, exchange)))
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

function wasAskedFor({ binding: { asked }, at }: Breach, exchange: Exchange | undefined): boolean {
  return Boolean(asked && at && exchange && isAskedFor(exchange, at.action, at.pattern, asked === true ? [] : asked))
}
