import { extract, type SpokenTurn } from '../extract/index.js'
import type { Knowledge } from '../types.js'

/**
 * A model's candidates without those that the rules drew from the same words when the turn was stored. Worded anew,
 * they would be reviewed twice, and a rejected one would come back.
 */
export function withoutTwins(
  candidates: readonly Knowledge[],
  turn: SpokenTurn,
  before: readonly SpokenTurn[],
): Knowledge[] {
  const byRules = candidates.length > 0 ? extract([...before, turn]) : []
  const twinOf = (item: Knowledge | undefined): Knowledge | undefined =>
    item && byRules.find((rule) => covers(rule, item))
  return candidates.flatMap((item): Knowledge[] => {
    if (item.kind !== 'lesson' || !item.procedure) return twinOf(item) ? [] : [item]
    const home = candidates.find(({ id }) => id === item.procedure)
    const twinHome = twinOf(home)
    if (twinHome?.kind !== 'procedure') return [item]
    const step = twinHome.steps.find((each) => overlaps(each, item.step ?? '')) ?? item.step
    return twinOf(item) ? [] : [{ ...item, step, procedure: twinHome.id }]
  })
}

function covers(rule: Knowledge, item: Knowledge): boolean {
  const sharesWords = rule.evidence.some((one) =>
    item.evidence.some((other) => one.turn === other.turn && overlaps(one.quote, other.quote)),
  )
  if (!sharesWords || item.kind === 'fact') return sharesWords
  if (item.kind === 'procedure') return rule.kind === 'procedure'
  return rule.kind === 'lesson' && overlaps(rule.consequence ?? '', item.consequence ?? '')
}

function overlaps(a: string, b: string): boolean {
  const [one, other] = [a.toLowerCase(), b.toLowerCase()]
  return one !== '' && other !== '' && (one.includes(other) || other.includes(one))
}
