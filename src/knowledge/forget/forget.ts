import { NotFoundError } from '../../errors.js'
import { requireRank } from '../../governance/authority.js'
import { type Core, scopesInReach } from '../../governance/learner.js'
import { acceptTime } from '../../ledger/intake.js'
import type { CandidateEvent, ReviewEvent } from '../../ledger/knowledge-events.js'
import type { ScopeData } from '../../store/scope-data.js'
import { erased } from './erase.js'
import { GRAVEYARD } from './graveyard.js'
import { planOf } from './plan.js'

export interface Forgotten {
  /** The item, and whatever rested on its words alone. */
  ids: string[]
  /** How many events were erased or had words blanked out. */
  events: number
}

/** Forgets an item in every scope within reach. Forgetting it twice only scrubs the store again. */
export async function forget(core: Core, id: string): Promise<Forgotten> {
  requireRank(core, 'owner', 'forget')
  const forgotten = await core.store.write(async (access) => {
    const found: Forgotten[] = []
    for (const scope of await scopesInReach(core, access)) {
      const inScope = await forgetIn(core, await access.scope(scope), String(id))
      if (inScope) found.push(inScope)
    }
    if (found.length === 0) throw new NotFoundError(`There is no lesson, procedure or fact with the id ${id}.`)
    return {
      ids: [...new Set(found.flatMap(({ ids }) => ids))],
      events: found.reduce((sum, { events }) => sum + events, 0),
    }
  })
  await core.store.scrub()
  return forgotten
}

async function forgetIn(core: Core, data: ScopeData, id: string): Promise<Forgotten | undefined> {
  const candidates = (await data.knowledge.eventsOfType('candidate')) as CandidateEvent[]
  const plan = planOf(id, candidates, (await data.knowledge.eventsOfType('review')) as ReviewEvent[])
  if (!plan) return (await data.documents.get(GRAVEYARD)).ids.includes(id) ? { ids: [id], events: 0 } : undefined
  let events = 0
  for await (const page of data.events.pages()) {
    for (const event of page) {
      const left = erased(event, plan)
      if (JSON.stringify(left) === JSON.stringify(event)) continue
      await data.events.rewrite(event.seq, left)
      events++
    }
  }
  const { ids, gists, tombstones } = plan
  const header = { at: acceptTime(undefined), source: core.source }
  await core.journal.append(data, { type: 'forget', ...header, ids: [...ids, ...gists], tombstones })
  // Any learner may have derived something from the words.
  await core.journal.rebuild(data)
  return { ids: [...ids], events }
}
