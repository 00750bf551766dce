// What the review page is sent. None has a name in the OpenAPI document, so no client gets a class for it.

import { z } from 'zod'
import type { KnownItem } from '../../../learners/knowledge/items.js'
import { BindingSchema, RuleExampleSchema } from './bindings.js'
import { AdviceSchema } from './calls.js'
import { flag, integer, isoTime, text } from './common.js'
import { WrittenRuleSchema } from './enforcement.js'
import { KnowledgeSchema } from './knowledge.js'

/** The schema also fits an item that was only extracted, and so has no scope or version. */
const StoredItemSchema = KnowledgeSchema as z.ZodType<KnownItem>
const OutcomeSchema = RuleExampleSchema.shape.expect
const scopesLeftOut = integer.describe('Scopes that have been used less lately, and were not looked at.')

const BacktestCountsSchema = z.object({
  cameUp: integer,
  broken: integer,
  sessions: integer.describe('In which it was broken.'),
  tooBroad: flag,
  onlyReminds: flag,
  earlier: z.object({ cameUp: integer, held: integer }).describe('Before `since`.'),
  since: z.object({ at: isoTime, by: z.enum(['commit', 'edit', 'said']) }).optional(),
})

const DaysSchema = z.array(z.object({ day: text, broken: integer }))

const BacktestSchema = BacktestCountsSchema.extend({
  id: text,
  text,
  skipped: z.array(z.object({ step: text, times: integer })),
  days: DaysSchema,
  breaches: z.array(
    z.object({
      at: isoTime,
      session: text,
      file: text.optional().describe('Its log, if it was read from one.'),
      line: integer.optional(),
      call: text.optional(),
      command: text.optional(),
      earlier: flag.optional(),
      refused: flag.optional(),
      owed: z.array(z.object({ step: text, why: z.enum(['missing', 'failed', 'stale', 'unawaited']) })),
    }),
  ),
  read: z.object({ sessions: integer, calls: integer, from: isoTime.optional(), to: isoTime.optional() }),
})

export const EffectSchema = z.enum(['enforced', 'reminder', 'nothing'])

const InstructionSchema = z.object({
  id: text,
  scope: text,
  text,
  effect: EffectSchema,
  why: z
    .enum(['unreviewed', 'unbound', 'gone', 'unfiled', 'rejected', 'superseded'])
    .optional()
    .describe('Why it holds nothing.'),
  origin: WrittenRuleSchema.shape.origin,
  file: text.optional().describe('The instruction file that has its words.'),
  line: integer.optional(),
  record: WrittenRuleSchema.shape.record.optional(),
  backtest: BacktestCountsSchema.optional(),
})

export const InstructionPageSchema = z.object({
  rules: z.array(InstructionSchema),
  counts: z.record(EffectSchema, integer).describe('Of all that match the search.'),
  fileProblems: z.array(text).describe('The first of each rules file that has any.'),
  scopesLeftOut,
})

export const RuleTrialSchema = InstructionSchema.extend({
  bindings: z.array(BindingSchema),
  strict: flag,
  version: text.optional().describe('Of its entry, if its rules file can be read from here.'),
  examples: z.array(z.object({ example: RuleExampleSchema, outcome: OutcomeSchema })),
  hasOwnExamples: flag.describe('If not, they were made from its bindings.'),
  backtest: BacktestSchema.optional().describe(
    'Absent if it has no binding, or needs file contents that are not here.',
  ),
  failing: z.object({ id: text, claim: text }).optional().describe('The learned rule about a call that it asks for.'),
  stated: z.array(BindingSchema).optional().describe('The bindings that new words state, if they are other ones.'),
})

const SaidSchema = z.object({ times: integer, sessions: integer })

export const QueuePageSchema = z.object({
  entries: z.array(
    z.object({
      item: StoredItemSchema,
      said: SaidSchema,
      wordings: z.array(z.object({ id: text, text })).describe('The other candidates that say the same.'),
      isWarning: flag.optional().describe('It is a lesson of the procedure before it.'),
      isCovered: flag.optional().describe('What is in force says the same already.'),
      isFailing: flag.optional().describe('What it asks for keeps failing.'),
      backtest: BacktestCountsSchema.optional(),
    }),
  ),
  total: integer.describe('The entries of this part.'),
  counts: z.object({ main: integer, minor: integer }).describe('Candidates, with their other wordings.'),
})

export const FindingsViewSchema = z.object({
  broken: z.array(InstructionSchema),
  brokenRules: integer,
  unbroken: integer,
  days: DaysSchema.describe('Over all the broken rules that are not too broad.'),
  lastAt: isoTime.optional().describe('Of the calls that they were tried on.'),
  repeated: z.array(z.object({ item: StoredItemSchema, said: SaidSchema })),
  repeatedItems: integer,
  scopesLeftOut,
})

export const CallTrialSchema = z.object({
  advice: AdviceSchema,
  cwd: text.optional().describe('The folder in which it was tried.'),
  seesMachine: flag.describe("If not, the project's rules file was not asked."),
  assumedMissing: z.array(text).describe('The programs and paths that could not be looked for.'),
})
