import type { KnownItem } from '../types.js'
import { queryTerms } from './terms.js'

export function relevanceOf(item: KnownItem, prompt: readonly string[]): number {
  const shared = queryTerms(item.text).filter((term) => prompt.includes(term)).length
  return shared >= 2 ? shared : 0
}
