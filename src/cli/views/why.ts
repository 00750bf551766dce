import type { Explanation } from '../../memory/overview.js'
import { renderKnowledgeExplanation } from './knowledge.js'
import { renderReflexExplanation } from './reflexes.js'
import { renderCall, renderRule } from './rules.js'

export function renderExplanation(explanation: Explanation): string {
  if (explanation.kind === 'rule') return renderRule(explanation)
  if (explanation.kind === 'call') return renderCall(explanation)
  return explanation.kind === 'reflex' ? renderReflexExplanation(explanation) : renderKnowledgeExplanation(explanation)
}
