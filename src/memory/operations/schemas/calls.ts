import { z } from 'zod'
import { CAUSES, type VerdictClass } from '../../../learners/failures/classify/causes.js'
import { FIX_KINDS } from '../../../learners/failures/fix/fix.js'
import { flag, integer, isoTime, model, strictModel, text } from './common.js'
import { CALLER_FIELDS, CallerQuestionSchema, ShadowSchema } from './enforcement.js'

export const CallSchema = strictModel('Call', 'One tool call, as the agent made it.', {
  tool: text,
  input: z
    .unknown()
    .default(null)
    .describe('As the agent sent it. Shell, SQL and file tools are recognised by name and shape.'),
  fingerprint: text.optional().describe('Set by a client that has dropped file contents: a hash of the whole request.'),
  session: text,
  id: text.optional().describe('The same call reported twice under one id counts once.'),
  agent: text.optional().describe('The subagent that made the call.'),
  scope: text.optional(),
  source: text.optional().describe("The token's, or `mcp` for what a model claims, which borrows none of its trust."),
  machine: text
    .optional()
    .describe("Where it ran. A missing program is missing only there. By default the store's own."),
  cwd: text.optional(),
  checkout: text.optional().describe('The top of the checkout that holds `cwd`.'),
  assumedCheckout: text.optional().describe("For a log's call whose folder is gone: the likely top of its checkout."),
  branch: text.optional().describe('The branch that is checked out.'),
  at: isoTime.optional(),
  shadow: ShadowSchema,
})

const BasisSchema = z
  .record(
    text,
    strictModel('ThingState', 'The state of one resource. `version` changes when its definition does.', {
      version: text,
      rows: z.number().optional(),
    }),
  )
  .meta({ id: 'Basis', description: 'The state of the things that a call touches, such as tables, by name.' })

export const ResultSchema = strictModel('Result', 'How a call ended.', {
  ok: flag,
  output: text.optional(),
  exitCode: z.number().optional(),
  code: text.optional().describe('An error code, such as a SQLSTATE.'),
  durationMs: z.number().optional(),
  inferred: flag.optional().describe('`ok` was guessed from the text.'),
  declined: flag.optional().describe('The call was refused or cancelled.'),
  basis: BasisSchema.optional(),
})

export const FixSchema = model('Fix', 'What worked after a failure.', {
  kind: z.enum(FIX_KINDS),
  use: text.optional().describe('What worked in place of the culprit, or before it.'),
  drop: text.optional(),
  argument: text.optional(),
  example: text.describe('The call that worked.'),
})

export const AdviceSchema = z
  .union([
    z.object({ action: z.literal('pass') }),
    z.object({ action: z.enum(['note', 'hold']), id: text, message: text, fix: FixSchema.optional() }),
  ])
  .meta({ id: 'Advice', description: 'A `hold` means that the call should not run. A `note` goes beside its result.' })

const CLASSES = new Set<VerdictClass>(['ok', 'work', 'declined', ...Object.values(CAUSES).map((cause) => cause.class)])
export const VerdictSchema = z.enum([...CLASSES]).meta({ id: 'VerdictClass' })

export const KeptOutSchema = z.enum(['untrusted', 'frozen']).optional().describe('Why it was kept out.')

export const RecordedSchema = model('Recorded', 'What was made of a result.', {
  verdict: model('Verdict', 'The class of a result.', { class: VerdictSchema }),
  advice: AdviceSchema,
  admitted: flag.optional().describe('Whether the trust gate let the outcome in, to be learned from.'),
  reason: KeptOutSchema,
})

const FindingsSchema = z.array(
  z.union([z.strictObject({ program: text, present: flag }), z.strictObject({ path: text, present: flag })]),
)

export const QuestionSchema = model('Question', 'Only for a request with `asks`. Nothing was stored.', {
  action: z.literal('ask'),
  sought: z
    .array(z.object({ program: text.optional(), path: text.optional(), cwd: text.optional() }))
    .optional()
    .describe('Look for these, and ask again with `findings`.'),
  names: z.array(text).optional().describe('Look up the state of these, and ask again with `basis`.'),
  questions: z.array(CallerQuestionSchema).optional().describe('Answer these, and ask again with `answers`.'),
})

export const COUNT_FIELDS = {
  sessions: integer,
  calls: integer,
  failures: integer,
  lasting: integer.describe('Failures that say something lasting about the call.'),
  repeats: integer,
  holds: integer,
  overridden: model('Overridden', 'Held calls that were run anyway, by how they ended.', {
    failed: integer,
    worked: integer,
  }),
  verdicts: z.partialRecord(VerdictSchema, integer),
}

export const CHECK_FIELDS = {
  call: CallSchema,
  ...CALLER_FIELDS,
  findings: FindingsSchema.optional(),
  basis: BasisSchema.optional(),
  remind: z.boolean().optional().describe("Give the call's reminders now, as a note, and not after `record`"),
}
