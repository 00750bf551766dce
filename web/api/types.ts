import type { Grant } from '../../src/ledger/trust/tokens.js'

export type { TrustPolicy } from '../../src/events/control-events.js'
export type { Day } from '../../src/learners/failures/activity.js'
export type { Advice } from '../../src/learners/failures/advice.js'
export type { RuleExplanation } from '../../src/learners/failures/explain.js'
export type { Fix } from '../../src/learners/failures/fix/fix.js'
export type { RulePage } from '../../src/learners/failures/listing.js'
export type { Counts, Report } from '../../src/learners/failures/report.js'
export type { RuleView as Rule } from '../../src/learners/failures/views.js'
export type { KnowledgeExplanation } from '../../src/learners/knowledge/queries.js'
export type { Background, Passage, PassageTurn } from '../../src/learners/knowledge/review/background.js'
export type { ReviewAction, ReviewOptions } from '../../src/learners/knowledge/review/review.js'
export type { Binding, Evidence, KnownItem as Item, Lesson, Procedure } from '../../src/learners/knowledge/types.js'
export type { Answer, Example, ReflexView as Reflex } from '../../src/learners/reflexes/public.js'
export type { RequiredRole } from '../../src/ledger/authority.js'
export type { Checkpoint, LearnedSummary, RollbackResult } from '../../src/ledger/rebuild/checkpoints.js'
export type { SourceView as Source } from '../../src/ledger/trust/sources.js'
export type { Trust } from '../../src/ledger/trust/vector.js'
export type { Explanation, MemoryStatus as Status } from '../../src/memory/overview.js'

export interface Me extends Grant {
  /** Where things go that name no scope. */
  scope: string
  state: 'running' | 'frozen'
}

/** The same id may be in several scopes, so a thing is named by both. */
export interface Ref {
  id: string
  scope?: string
}
