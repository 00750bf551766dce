import { z } from 'zod'
import { RULE_STATUSES } from '../../../learners/failures/rules/status.js'
import { COUNT_FIELDS, FixSchema, VerdictSchema } from './calls.js'
import { flag, integer, isoTime, model, text } from './common.js'
import { HOLD_SUMMARY_FIELDS } from './holds.js'

export const RuleStatusSchema = z.enum(RULE_STATUSES).meta({ id: 'RuleStatus' })

export const RuleSchema = model('Rule', 'A claim that some calls fail.', {
  id: text,
  scope: text,
  status: RuleStatusSchema,
  reason: text.describe('Why it has that status.'),
  muted: flag,
  class: VerdictSchema,
  claim: text,
  culprit: model('Culprit', 'The part of a call that a rule blames.', { kind: text, name: text }),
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
  record: model('RuleRecord', "How a rule's predictions have turned out.", {
    predicted: integer,
    right: integer,
    wrong: integer,
  }),
  confidence: z.number(),
  fix: FixSchema.optional(),
  riskyFix: FixSchema.extend({ risk: text })
    .meta({ id: 'RiskyFix', description: 'A fix that removes a safeguard, and waits for approval.' })
    .optional(),
})

export const RulePageSchema = model('RulePage', 'Some rules, and how many there are in all.', {
  rules: z.array(RuleSchema),
  total: integer,
  next: text.optional().describe('For `after`. Absent on the last page.'),
})

export const ReportSchema = model('Report', 'What came of the holds, and the costliest repeated failures.', {
  ...HOLD_SUMMARY_FIELDS,
  ...COUNT_FIELDS,
  scopes: z.array(text),
  costliest: z.array(RuleSchema),
  fixed: z.array(RuleSchema),
  defects: model('Defect', 'A rule whose cause should be repaired in the project.', {
    rule: RuleSchema,
    repair: text,
  }).array(),
  awaitingApproval: z.array(RuleSchema),
})

export const DaySchema = model('Day', "One day's counts.", {
  day: text.describe('In UTC.'),
  calls: integer,
  failures: integer,
  repeats: integer,
  holds: integer,
})

const CallEvidenceSchema = z.object({
  id: text,
  at: isoTime,
  source: text,
  session: text.optional(),
  text,
  output: text.optional(),
  exitCode: z.number().optional(),
})

export const RuleExplanationSchema = model('RuleExplanation', 'A rule, with its evidence and fixes.', {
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

export const CallExplanationSchema = CallEvidenceSchema.extend({
  kind: z.literal('call'),
  scope: text,
  class: VerdictSchema.optional(),
}).meta({ id: 'CallExplanation', description: 'A recorded call.' })
