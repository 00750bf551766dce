import { InputError } from '../../errors.js'
import type { Core } from '../../governance/learner.js'
import { wholeItems } from '../dossier.js'
import { acceptLimit } from '../queries.js'
import type { KnownItem } from '../types.js'
import { queryTerms } from './terms.js'

export interface RecallOptions {
  limit?: number
}

export async function recall(core: Core, query: string, options: RecallOptions = {}): Promise<KnownItem[]> {
  if (typeof query !== 'string') throw new InputError('The query must be a string.')
  return core.store.read(async (access) => {
    const data = await access.scope(core.locate().scope)
    const hits = await data.knowledge.search.matching(queryTerms(query), acceptLimit(options.limit) ?? 10)
    return wholeItems(
      data,
      hits.map(({ id }) => id),
    )
  })
}
