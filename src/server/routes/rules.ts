import { z } from 'zod'
import { ById, Extent, queryLimit, text } from '../../memory/operations/schemas/common.js'
import { Day, Report, Rule, RulePage, RuleStatus } from '../../memory/operations/schemas/rules.js'
import { type Operation, operation } from '../operation.js'

export const RULES: Operation[] = [
  operation({
    name: 'rules',
    method: 'get',
    path: '/v1/rules',
    role: 'agent',
    summary: 'A page of failure rules, those with the most failures first',
    input: z.strictObject({
      status: RuleStatus.optional(),
      search: text.optional().describe('Text in the claim, call, error or fix.'),
      since: text.optional().describe('Only rules that last failed at this ISO time or later.'),
      limit: queryLimit(50),
      after: text.optional(),
      ...Extent,
    }),
    output: RulePage,
    run: ({ memory }, query) => memory.rulePage(query),
  }),
  operation({
    name: 'report',
    method: 'get',
    path: '/v1/report',
    role: 'agent',
    summary: 'The costliest repeats, their fixes, and what deserves a real repair',
    input: z.strictObject({ limit: queryLimit(10), ...Extent }),
    output: Report,
    run: ({ memory }, query) => memory.report(query),
  }),
  operation({
    name: 'activity',
    method: 'get',
    path: '/v1/activity',
    role: 'agent',
    summary: 'Calls, failures, repeats and holds for each day that had any',
    input: z.strictObject(Extent),
    output: z.array(Day),
    run: ({ memory }, query) => memory.activity(query),
  }),
  operation({
    name: 'mute',
    method: 'post',
    path: '/v1/rules/{id}/mute',
    role: 'reviewer',
    summary: 'Silence a rule. It is still scored',
    input: ById,
    output: Rule,
    run: ({ memory }, { id }) => memory.mute(id),
  }),
  operation({
    name: 'unmute',
    method: 'post',
    path: '/v1/rules/{id}/unmute',
    role: 'reviewer',
    summary: 'Let a muted rule speak again',
    input: ById,
    output: Rule,
    run: ({ memory }, { id }) => memory.unmute(id),
  }),
  operation({
    name: 'approve',
    method: 'post',
    path: '/v1/rules/{id}/approve',
    role: 'reviewer',
    summary: 'Let a rule offer a fix that removes a safeguard',
    input: ById,
    output: Rule,
    run: ({ memory }, { id }) => memory.approve(id),
  }),
]
