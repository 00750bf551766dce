import type { Fold } from '../governance/journal.js'
import type { Core } from '../governance/learner.js'
import type { ScopeData } from '../store/scope-data.js'

export type ReflexMethods = {}
export type ReflexExplanation = never
export const foldReflexes: Fold = async () => {}
export function reflexMethods(_core: Core): ReflexMethods {
  return {}
}
export async function explainReflex(_data: ScopeData, _id: string): Promise<ReflexExplanation | undefined> {
  return undefined
}
export async function countReflexes(_data: ScopeData): Promise<{ reflexes: number }> {
  return { reflexes: 0 }
}
