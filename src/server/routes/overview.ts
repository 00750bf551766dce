import { z } from 'zod'
import { ById, Nothing, text } from '../../memory/operations/schemas/common.js'
import { Grant, State, Status } from '../../memory/operations/schemas/control.js'
import { KnowledgeExplanation } from '../../memory/operations/schemas/knowledge.js'
import { ReflexExplanation } from '../../memory/operations/schemas/reflexes.js'
import { CallExplanation, RuleExplanation } from '../../memory/operations/schemas/rules.js'
import { isAdministrator } from '../callers.js'
import { type Operation, operation } from '../operation.js'

export const OVERVIEW: Operation[] = [
  operation({
    name: 'me',
    method: 'get',
    path: '/v1/me',
    role: 'agent',
    summary: 'Who the token speaks as, and whether it is being learned from',
    input: Nothing,
    output: Grant.extend({
      id: text,
      scope: text.describe('Where things go that name no scope.'),
      trusted: z.boolean(),
      state: State,
    }),
    run: async ({ memory, caller: { id, source, role, scopes } }) => ({
      id,
      source,
      role,
      scopes,
      scope: memory.scope,
      trusted: (await memory.trust.get(source)).score >= (await memory.trust.policy()).threshold,
      state: (await memory.logs.isFrozen()) ? ('frozen' as const) : ('running' as const),
    }),
  }),
  operation({
    name: 'status',
    method: 'get',
    path: '/v1/status',
    role: 'agent',
    summary: 'What the scope holds if one is named, else all within reach',
    input: Nothing,
    output: Status,
    run: async ({ memory, caller }) => {
      const status = await memory.status()
      return isAdministrator(caller) ? status : { ...status, store: { ...status.store, location: '' } }
    },
  }),
  operation({
    name: 'why',
    method: 'get',
    path: '/v1/why/{id}',
    role: 'agent',
    summary: 'The evidence behind any id that Hardwon has shown',
    input: ById.extend({ session: text.optional().describe("Show the values of this session's calls alone.") }),
    output: z.union([RuleExplanation, CallExplanation, KnowledgeExplanation, ReflexExplanation]),
    run: ({ memory }, { id, session }) => memory.why(id, { session }),
  }),
]
