import { z } from 'zod'
import { RULE_STATUSES } from '../../../learners/failures/rules/status.js'
import { COUNT_FIELDS, FixSchema, VerdictSchema } from './calls.js'
import { integer, isoTime, text } from './common.js'

export const RuleStatusSchema = z.enum(RULE_STATUSES).meta({ id: 'RuleStatus' })

export const RuleSchema = z
  .object({
    id: text,
    scope: text,
    status: RuleStatusSchema,
    reason: text.describe('Why it has that status.'),
    muted: z.boolean(),
    class: VerdictSchema,
    claim: text,
    culprit: z
      .object({ kind: text, name: text })
      .meta({ id: 'Culprit', description: 'The part of a call that a rule blames.' }),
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
    record: z
      .object({ predicted: integer, right: integer, wrong: integer })
      .meta({ id: 'RuleRecord', description: "How a rule's predictions have turned out." }),
    confidence: z.number(),
    fix: FixSchema.optional(),
    riskyFix: FixSchema.extend({ risk: text })
      .meta({ id: 'RiskyFix', description: 'A fix that removes a safeguard, and waits for approval.' })
      .optional(),
  })
  .meta({ id: 'Rule', description: 'A claim that some calls fail.' })

export const RulePageSchema = z
  .object({
    rules: z.array(RuleSchema),
    total: integer,
    next: text.optional().describe('For `after`. Absent on the last page.'),
  })
  .meta({ id: 'RulePage', description: 'Some rules, and how many there are in all.' })

export const ReportSchema = z
  .object({
    ...COUNT_FIELDS,
    scopes: z.array(text),
    costliest: z.array(RuleSchema),
    fixed: z.array(RuleSchema),
    defects: z.array(
      z
        .object({ rule: RuleSchema, repair: text })
        .meta({ id: 'Defect', description: 'A rule whose cause should be repaired in the project.' }),
    ),
    awaitingApproval: z.array(RuleSchema),
  })
  .meta({ id: 'Report', description: 'The costliest repeated failures, and their fixes.' })

export const DaySchema = z
  .object({ day: text.describe('In UTC.'), calls: integer, failures: integer, repeats: integer, holds: integer })
  .meta({ id: 'Day', description: "One day's counts." })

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
      }).meta({ id: 'RuleEvidence', description: 'A call or a finding that bears on a rule.' }),
    ),
    fixes: z.array(
      FixSchema.extend({ worked: integer, failed: integer, risk: text.optional(), evidence: text }).meta({
        id: 'ScoredFix',
        description: 'A fix, with its record and the id of the call that showed it.',
      }),
    ),
  })
  .meta({ id: 'RuleExplanation', description: 'A rule, with its evidence and fixes.' })

export const CallExplanationSchema = CallEvidenceSchema.extend({
  kind: z.literal('call'),
  scope: text,
  class: VerdictSchema.optional(),
}).meta({ id: 'CallExplanation', description: 'A recorded call.' })
