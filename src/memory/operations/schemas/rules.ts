import { z } from 'zod'
import { RULE_STATUSES } from '../../../learners/failures/confidence.js'
import { CountFields, Fix, Verdict } from './calls.js'
import { count, text, time } from './common.js'

export const RuleStatus = z.enum(RULE_STATUSES)

export const Rule = z
  .object({
    id: text,
    scope: text,
    status: RuleStatus,
    reason: text.describe('Why it has that status.'),
    muted: z.boolean(),
    class: Verdict,
    claim: text,
    culprit: z.object({ kind: text, name: text }),
    machine: text.describe('Where it last failed.'),
    role: text.optional().describe("The database role that it holds for, if it rests on one's rows or rights."),
    failures: count,
    sessions: count,
    lostCalls: count,
    lostMs: z.number(),
    firstAt: time,
    lastAt: time,
    call: text.describe("The latest failed call. Below the reviewer's role, another source's has no values."),
    error: text,
    record: z.object({ predicted: count, right: count, wrong: count }),
    confidence: z.number(),
    fix: Fix.optional(),
    riskyFix: Fix.extend({ risk: text }).optional().describe('A fix that removes a safeguard, and waits for approval.'),
  })
  .meta({ id: 'Rule' })

export const RulePage = z
  .object({
    rules: z.array(Rule),
    total: count,
    next: text.optional().describe('For `after`. Absent on the last page.'),
  })
  .meta({ id: 'RulePage' })

export const Report = z
  .object({
    ...CountFields,
    scopes: z.array(text),
    costliest: z.array(Rule),
    fixed: z.array(Rule),
    defects: z.array(z.object({ rule: Rule, repair: text })),
    awaitingApproval: z.array(Rule),
  })
  .meta({ id: 'Report' })

export const Day = z
  .object({ day: text.describe('In UTC.'), calls: count, failures: count, repeats: count, holds: count })
  .meta({ id: 'Day' })

const CallEvidence = z.object({
  id: text,
  at: time,
  source: text,
  session: text.optional(),
  text,
  output: text.optional(),
  exitCode: z.number().optional(),
})

export const RuleExplanation = z
  .object({
    ...Rule.shape,
    kind: z.literal('rule'),
    evidence: z.array(
      CallEvidence.extend({
        what: z.enum(['failed', 'worked', 'changed', 'found']),
        prediction: z.enum(['right', 'wrong']).optional(),
      }),
    ),
    fixes: z.array(Fix.extend({ worked: count, failed: count, risk: text.optional(), evidence: text })),
  })
  .meta({ id: 'RuleExplanation' })

export const CallExplanation = CallEvidence.extend({
  kind: z.literal('call'),
  scope: text,
  class: Verdict.optional(),
}).meta({
  id: 'CallExplanation',
})
