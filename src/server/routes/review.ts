import { z } from 'zod'
import { REVIEW_ACTIONS } from '../../learners/knowledge/review/review.js'
import { ById, count, queryLimit, text } from '../../memory/operations/schemas/common.js'
import { Background, Candidates, EditFields, Knowledge, Turn } from '../../memory/operations/schemas/knowledge.js'
import { type Operation, operation } from '../operation.js'

const Forgotten = z.object({ ids: z.array(text), events: count })

export const REVIEW: Operation[] = [
  operation({
    name: 'background',
    method: 'get',
    path: '/v1/knowledge/{id}/background',
    role: 'reviewer',
    summary: "The conversation around an item's quotes, and the recent calls that it would hold",
    input: ById,
    output: Background,
    run: ({ memory }, { id }) => memory.background(id),
  }),
  operation({
    name: 'review',
    method: 'post',
    path: '/v1/knowledge/{id}/review',
    role: 'reviewer',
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
    role: 'owner',
    summary: 'Erase an item, a rule, a reflex or a call, with the words that it came from',
    input: ById,
    output: Forgotten,
    run: ({ memory }, { id }) => memory.forget(id),
  }),
  operation({
    name: 'forgetSession',
    method: 'post',
    path: '/v1/forget/session',
    role: 'owner',
    summary: 'Erase a session, with all that rests on it: from the scope if one is named, else from all within reach',
    input: z.strictObject({
      session: text,
      source: text.optional().describe("Whose session. By default every source's."),
    }),
    output: Forgotten,
    run: ({ memory }, { session, source }) => memory.forgetSession(session, { source }),
  }),
  operation({
    name: 'forgetScope',
    method: 'post',
    path: '/v1/forget/scope',
    role: 'owner',
    summary: 'Erase a scope, with everything in it',
    input: z.strictObject({ name: text }),
    output: Forgotten,
    run: ({ memory }, { name }) => memory.forgetScope(name),
  }),
  operation({
    name: 'pendingTurns',
    method: 'get',
    path: '/v1/extraction/pending',
    role: 'reviewer',
    summary: "The user's turns that an extractor has not finished",
    input: z.strictObject({ extractor: text, limit: queryLimit(1000) }),
    output: z.array(z.object({ id: text, turn: Turn, before: z.array(Turn) })),
    run: ({ memory }, { extractor, limit }) => memory.extraction.pending(extractor, { limit }),
  }),
  operation({
    name: 'completeTurn',
    method: 'post',
    path: '/v1/extraction/complete',
    role: 'reviewer',
    summary: 'Mark a turn as read, and propose those candidates whose quotes are in it',
    input: ById.extend({ extractor: text, candidates: z.array(Knowledge) }),
    output: Candidates,
    run: ({ memory }, { id, extractor, candidates }) => memory.extraction.complete(id, extractor, candidates),
  }),
]
