import type { ReflexExplanation } from '../../reflexes/index.js'

export function renderReflexExplanation(_explanation: ReflexExplanation): string {
  return ''
}
