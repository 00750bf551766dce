// A rule may meet calls that never passed through its fold: its failure arrived late, or it belongs to a scope above.

import { parseCall } from '../../calls/parse.js'
import { CHANGES } from '../../calls/part.js'
import { constructOf } from '../../calls/shell/constructs.js'
import type { CallEvent } from '../../events/events.js'
import { loadMask } from '../../ledger/rebuild/mask.js'
import type { UnparsedEvent } from '../../store/tables/events.js'
import type { ScopeStore } from '../../store/transaction.js'
import { loadAnalysedCall } from './analyse.js'
import type { LearnerConfig } from './features.js'
import { applySuccess, type RuleUpdate } from './learn.js'
import type { Rule } from './rules/rule.js'

/** The calls are sought among this many of the newest events. */
const SEARCHED_EVENTS = 5000
/** Bounds the work that a late failure or an inherited rule costs. */
const MAX_CALLS_PER_WORD = 25
/** The words that most calls with such a change have in them. */
const WORDS_FOR_CHANGE: Record<string, string[]> = {
  [CHANGES.packages]: ['install', 'activate'],
  [CHANGES.programs]: ['install', 'activate'],
  [CHANGES.scripts]: ['package.json'],
}

/** What a scope's calls, up to the event `until`, do to a rule whose latest failure came before them. */
export async function applyLaterCalls(
  data: ScopeStore,
  rule: Rule,
  until: number,
  config: LearnerConfig,
): Promise<RuleUpdate[]> {
  const later = callsToCompare(
    rule,
    await data.events.laterCalls({ seq: until + 1, at: rule.last.at }, SEARCHED_EVENTS),
  )
  if (later.length === 0) return []
  const mask = await loadMask(data)
  const updates: RuleUpdate[] = []
  for (const seq of later) {
    const stored = await data.events.get(seq)
    const event = stored && mask(stored)
    if (event?.type !== 'call' || event.barred === 'untrusted') continue
    const update = applySuccess(updates.at(-1)?.rule ?? rule, await loadAnalysedCall(data, event, config))
    if (update) updates.push(update)
  }
  return updates
}

/** Of the calls after a failure, given newest first, the `seq`s of those that may bear on its rule, oldest first. */
function callsToCompare({ part }: Rule, later: UnparsedEvent[]): number[] {
  const [longest = ''] = (part.name.match(/[\p{L}\p{N}]+/gu) ?? []).toSorted((a, b) => b.length - a.length)
  const own = constructOf(part)?.marks ?? [longest]
  const words = new Set([...own, ...(part.restsOn ?? []).flatMap((change) => WORDS_FOR_CHANGE[change] ?? [])])
  const searches = [...words].map((word) => ({ word, left: MAX_CALLS_PER_WORD }))
  const found: number[] = []
  for (const { seq, body } of later) {
    const hits = searches.filter(({ word, left }) => left > 0 && hasWord(body, word))
    for (const search of hits) search.left--
    if (hits.length > 0) found.unshift(seq)
  }
  return found
}

/** Only the words that a call is parsed into count, since pruning may drop any others. */
function hasWord(body: string, word: string): boolean {
  // These two tests only spare most calls the parsing that follows each.
  if (!body.includes(word)) return false
  const { call }: CallEvent = JSON.parse(body)
  if (!JSON.stringify([call.tool, call.input]).includes(word)) return false
  const { text, steps } = parseCall(call, { checkouts: [] })
  return text.includes(word) || steps.some(({ words }) => words.some((each) => each.includes(word)))
}
