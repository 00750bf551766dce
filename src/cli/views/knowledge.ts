import type { KnowledgeExplanation } from '../../knowledge/index.js'

export function renderKnowledgeExplanation(_explanation: KnowledgeExplanation): string {
  return ''
}
