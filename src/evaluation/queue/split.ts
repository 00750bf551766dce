// Which candidates a person is asked about, and which stay out of the way until they ask.

import type { KnownItem } from '../../learners/knowledge/items.js'
import { isWritten } from '../../learners/knowledge/sources.js'
import { timesSaid } from '../../learners/knowledge/times-said.js'
import { holdsSomething } from '../../learners/knowledge/written-rules.js'

export interface Queue {
  waiting: KnownItem[]
  /** They hold nothing, and were said once or only written in a file that the agent loads anyway. */
  minor: KnownItem[]
}

/** From here up, the extractor found an explicit rule or reason rather than a hint of one. */
const SURE = 0.7

/** Keeps their order. A procedure's lessons go where it goes, since promoting it settles them too. */
export function splitQueue(candidates: readonly KnownItem[]): Queue {
  const deserving = candidates.filter(deservesReview)
  const keys = new Set(
    deserving.flatMap((item) =>
      [item, ...(item.kind === 'procedure' ? item.lessons : [])].map(({ id }) => `${id} ${item.scope}`),
    ),
  )
  const waits = ({ id, scope }: KnownItem): boolean => keys.has(`${id} ${scope}`)
  return { waiting: candidates.filter(waits), minor: candidates.filter((item) => !waits(item)) }
}

function deservesReview(item: KnownItem): boolean {
  if (holdsSomething(item) || item.conflicts || item.edited || timesSaid(item).sessions > 1) return true
  const said = item.evidence.filter((each) => !isWritten(each))
  if (said.length === 0) return false
  // Words with no turn were proposed on purpose. Words that are in a file too had to be said in spite of it.
  if (said.some(({ event }) => event === undefined) || said.length < item.evidence.length) return true
  if (item.kind === 'procedure' || (item.kind === 'fact' && item.type === 'knowledge')) return true
  const isDescription = item.kind === 'fact' && !item.stance && item.type !== 'adaptation' && item.type !== 'preference'
  return !isDescription && item.confidence >= SURE
}
