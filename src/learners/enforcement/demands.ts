import type { ActionPattern } from '../../events/bindings.js'
import type { Demand } from '../../events/enforcement-events.js'
import { redactValue } from '../../events/redaction/redact.js'
import type { Breach } from './decide.js'

/** A hold's message names no more. */
const MAX_STEPS = 6

/** What a hold asks for, to be stored with it. A plain ban asks for nothing. */
export function demandsOf(holds: readonly Breach[]): Demand[] {
  return [...new Set(holds.map(({ rule }) => rule.id))].flatMap((id): Demand[] => {
    const own = holds.filter(({ rule }) => rule.id === id)
    const distinct = new Map(own.flatMap(stepsOf).map((step) => [JSON.stringify(step), step]))
    // A rules file has not been through intake.
    const steps = redactValue([...distinct.values()].slice(0, MAX_STEPS)) as ActionPattern[]
    const demand: Demand = { rule: id, steps }
    if (own.every(({ binding }) => binding.instead !== undefined)) demand.exact = true
    if (own.some(({ binding }) => binding.asked)) demand.asks = true
    return steps.length > 0 || demand.asks ? [demand] : []
  })
}

function stepsOf({ binding: { instead }, owed }: Breach): ActionPattern[] {
  return instead === undefined ? owed.map(({ step }) => step) : [{ run: instead }]
}
