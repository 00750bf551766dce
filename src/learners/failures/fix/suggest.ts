// Where no call has shown what works in place of a missing path, table or column, a like name that has worked may.

import type { Part, Step } from '../../../calls/part.js'
import type { ScopeStore } from '../../../store/transaction.js'
import type { Rule } from '../rules/rule.js'
import type { Suggestion } from './fix.js'
import { findSimilarPath } from './similar-paths.js'
import { suggestInSchema } from './similar-schema.js'

/** `part` is the one in `step` that the rule is about. A write gets no guess, since a wrong one could cost it its data. */
export async function suggestFor(data: ScopeStore, { cause }: Rule, part: Part, step: Step): Promise<Suggestion> {
  if (step.destructive || step.writes) return {}
  if (cause === 'no-table' || cause === 'no-column') {
    const named = part.kind === 'lookalike' ? step.parts.find(({ key }) => key === part.owner) : part
    return named ? suggestInSchema(data, named, step) : {}
  }
  const isSought = cause === 'no-path' && step.readOnly && part.kind === 'path' && !part.local
  const use = isSought ? await findSimilarPath(data, part, step) : undefined
  return use === undefined ? {} : { fix: { kind: 'similar', use, example: use } }
}
