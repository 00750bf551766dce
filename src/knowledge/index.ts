import type { Fold } from '../governance/journal.js'
import type { Core, Objector } from '../governance/learner.js'
import type { TurnEntry } from '../ledger/entry.js'
import type { ScopeData } from '../store/scope-data.js'

export type KnowledgeMethods = {}
export type KnowledgeExplanation = never
export const foldKnowledge: Fold = async () => {}
export const knowledgeObjection: Objector = async () => undefined
export function knowledgeMethods(_core: Core): KnowledgeMethods {
  return {}
}
/** Takes the turns of one batch of a log, all of one scope, and returns the number of new candidates. */
export async function absorbTurns(_core: Core, _data: ScopeData, _turns: TurnEntry[]): Promise<number> {
  return 0
}
export async function explainKnowledge(_data: ScopeData, _id: string): Promise<KnowledgeExplanation | undefined> {
  return undefined
}
export async function countKnowledge(_data: ScopeData): Promise<{ knowledge: number; pendingReviews: number }> {
  return { knowledge: 0, pendingReviews: 0 }
}
