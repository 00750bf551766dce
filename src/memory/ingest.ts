// The knowledge learner stores turns and finds their candidates. The enforcer then says which of those hold already.

import type { CorrectionView } from '../learners/enforcement/corrections/list.js'
import type { Enforcer } from '../learners/enforcement/enforcer.js'
import type { KnowledgeMethods } from '../learners/knowledge/index.js'

type Ingest = KnowledgeMethods['ingest']

export type Ingested = Awaited<ReturnType<Ingest>> & {
  /** Those that now hold in the sessions of the turns, whenever they were given. Absent if there are none. */
  corrections?: CorrectionView[]
}

export function ingestMethod(ingest: Ingest, enforcer: Enforcer): (turns: Parameters<Ingest>[0]) => Promise<Ingested> {
  return async (turns) => {
    const ingested = await ingest(turns)
    const corrections = await enforcer.corrections([...new Set(turns.map(({ session }) => session))])
    return corrections.length > 0 ? { ...ingested, corrections } : ingested
  }
}
