import { z } from 'zod'
import { RULE_STATUSES } from '../../../learners/failures/confidence.js'
import { COUNT_FIELDS, FixSchema, VerdictSchema } from './calls.js'
import { integer, isoTime, text } from './common.js'

export const RuleStatusSchema = z.enum(RULE_STATUSES)

export const RuleSchema = z
  .object({
    id: text,
    scope: text,
    status: RuleStatusSchema,
    reason: text.describe('Why it has that status.'),
    muted: z.boolean(),
    class: VerdictSchema,
    claim: text,
    culprit: z.object({ kind: text, name: text }),
    machine: text.describe('Where it last failed.'),
    role: text.optional().describe("The database role that it holds for, if it rests on one's rows or rights."),
    failures: integer,
    sessions: integer,
    lostCalls: integer,
    lostMs: z.number(),
    firstAt: isoTime,
    lastAt: isoTime,
    call: text.describe("The latest failed call. Below the reviewer's role, another source's has no values."),
    error: text,
    record: z.object({ predicted: integer, right: integer, wrong: integer }),
    confidence: z.number(),
    fix: FixSchema.optional(),
    riskyFix: FixSchema.extend({ risk: text })
      .optional()
      .describe('A fix that removes a safeguard, and waits for approval.'),
  })
  .meta({ id: 'Rule' })

export const RulePageSchema = z
  .object({
    rules: z.array(RuleSchema),
    total: integer,
    next: text.optional().describe('For `after`. Absent on the last page.'),
  })
  .meta({ id: 'RulePage' })

export const ReportSchema = z
  .object({
    ...COUNT_FIELDS,
    scopes: z.array(text),
    costliest: z.array(RuleSchema),
    fixed: z.array(RuleSchema),
    defects: z.array(z.object({ rule: RuleSchema, repair: text })),
    awaitingApproval: z.array(RuleSchema),
  })
  .meta({ id: 'Report' })

export const DaySchema = z
  .object({ day: text.describe('In UTC.'), calls: integer, failures: integer, repeats: integer, holds: integer })
  .meta({ id: 'Day' })

const CallEvidenceSchema = z.object({
  id: text,
  at: isoTime,
  source: text,
  session: text.optional(),
  text,
  output: text.optional(),
  exitCode: z.number().optional(),
})

export const RuleExplanationSchema = z
  .object({
    ...RuleSchema.shape,
    kind: z.literal('rule'),
    evidence: z.array(
      CallEvidenceSchema.extend({
        what: z.enum(['failed', 'worked', 'changed', 'found']),
        prediction: z.enum(['right', 'wrong']).optional(),
      }),
    ),
    fixes: z.array(FixSchema.extend({ worked: integer, failed: integer, risk: text.optional(), evidence: text })),
  })
  .meta({ id: 'RuleExplanation' })

export const CallExplanationSchema = CallEvidenceSchema.extend({
  kind: z.literal('call'),
  scope: text,
  class: VerdictSchema.optional(),
}).meta({
  id: 'CallExplanation',
})
