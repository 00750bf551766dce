import type { ActionPattern } from '../../events/bindings.js'
import type { Remedy } from '../../events/enforcement-events.js'
import { redactValue } from '../../events/redaction/redact.js'
import type { Breach } from './decide.js'

/** A hold's message names no more. */
const MAX_STEPS = 6

/** What a hold asks for, to be stored with it. A plain ban asks for nothing. */
export function remediesOf(holds: readonly Breach[]): Remedy[] {
  return [...new Set(holds.map(({ rule }) => rule.id))].flatMap((id): Remedy[] => {
    const own = holds.filter(({ rule }) => rule.id === id)
    const distinct = new Map(own.flatMap(stepsOf).map((step) => [JSON.stringify(step), step]))
    // A rules file has not been through intake.
    const steps = redactValue([...distinct.values()].slice(0, MAX_STEPS)) as ActionPattern[]
    const remedy: Remedy = { rule: id, steps }
    if (own.every(({ binding }) => binding.instead !== undefined)) remedy.exact = true
    if (own.some(({ binding }) => binding.asked)) remedy.asks = true
    return steps.length > 0 || remedy.asks ? [remedy] : []
  })
}

function stepsOf({ binding: { instead }, owed }: Breach): ActionPattern[] {
  return instead === undefined ? owed.map(({ step }) => step) : [{ run: instead }]
}
