import type { Fold } from '../../ledger/ledger.js'
import { noteCall } from './enforce/prerequisites.js'
import { foldForget } from './forget/tombstones.js'
import { foldCandidate } from './intake/fold-candidate.js'
import { foldTurn } from './intake/turns.js'
import { foldReview } from './review/fold-review.js'
import { foldRun } from './runs.js'

/** The knowledge learner: how each event changes what a scope knows. Any earlier event may have been masked. */
export const foldKnowledge: Fold = async (data, event) => {
  switch (event.type) {
    case 'call':
      return noteCall(data, event)
    case 'turn':
      return foldTurn(data, event)
    case 'candidate':
      return foldCandidate(data, event)
    case 'review':
      return foldReview(data, event)
    case 'extraction':
      return data.knowledge.turns.finish(event.extractor, event.turn)
    case 'run':
      return foldRun(data, event)
    case 'forget':
      return foldForget(data, event)
  }
}
