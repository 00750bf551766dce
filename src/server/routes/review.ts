import { z } from 'zod'
import { REVIEW_ACTIONS } from '../../knowledge/review/review.js'
import { type Operation, operation } from '../operation.js'
import { ById, count, queryLimit, text } from '../schemas/common.js'
import { Background, Candidates, EditFields, Knowledge, Turn } from '../schemas/knowledge.js'

export const REVIEW: Operation[] = [
  operation({
    name: 'background',
    method: 'get',
    path: '/v1/knowledge/{id}/background',
    rank: 'reviewer',
    summary: "The conversation around an item's quotes, and the recent calls that it would hold",
    input: ById,
    output: Background,
    run: ({ memory }, { id }) => memory.background(id),
  }),
  operation({
    name: 'review',
    method: 'post',
    path: '/v1/knowledge/{id}/review',
    rank: 'reviewer',
    summary: 'Promote, reject or edit an item, or undo its last review',
    input: ById.extend({
      action: z.enum(REVIEW_ACTIONS),
      supersedes: z.array(text).optional().describe('What it replaces. A promotion defaults to its conflicts.'),
      ...EditFields,
    }),
    output: Knowledge,
    run: ({ memory }, { id, action, ...options }) => memory.review(id, action, options),
  }),
  operation({
    name: 'forget',
    method: 'post',
    path: '/v1/forget',
    rank: 'owner',
    summary: 'Erase an item, a rule or a reflex, with the words that it came from',
    input: ById,
    output: z.object({ ids: z.array(text), events: count }),
    run: ({ memory }, { id }) => memory.forget(id),
  }),
  operation({
    name: 'pendingTurns',
    method: 'get',
    path: '/v1/extraction/pending',
    rank: 'reviewer',
    summary: "The user's turns that an extractor has not finished",
    input: z.strictObject({ extractor: text, limit: queryLimit(1000) }),
    output: z.array(z.object({ id: text, turn: Turn, before: z.array(Turn) })),
    run: ({ memory }, { extractor, limit }) => memory.extraction.pending(extractor, { limit }),
  }),
  operation({
    name: 'completeTurn',
    method: 'post',
    path: '/v1/extraction/complete',
    rank: 'reviewer',
    summary: 'Mark a turn as read, and propose those candidates whose quotes are in it',
    input: ById.extend({ extractor: text, candidates: z.array(Knowledge) }),
    output: Candidates,
    run: ({ memory }, { id, extractor, candidates }) => memory.extraction.complete(id, extractor, candidates),
  }),
]
