import { z } from 'zod'
import { OUTCOME_KINDS, OUTCOME_RESULTS } from '../../../ledger/holds/outcome.js'
import { RULE_ORIGINS } from '../../holds/rules.js'
import { flag, integer, isoTime, model, text } from './common.js'

export const OutcomeKindSchema = z.enum(OUTCOME_KINDS).meta({ id: 'OutcomeKind' })

const OutcomeSchema = model(
  'HoldOutcome',
  'What came of a hold. `diverted`: the agent went another way. `shadow`: it was only logged.',
  {
    kind: OutcomeKindSchema,
    result: z
      .enum(OUTCOME_RESULTS)
      .optional()
      .describe('`predicted` is the failure that a learned rule foretold, and `held` is another hold.'),
    call: model('NextCall', 'The call that shows an outcome.', { id: text, at: isoTime, text }).optional(),
  },
)

const RULE_FIELDS = {
  id: text,
  origin: z.enum(RULE_ORIGINS).optional(),
  text: text.optional().describe('Absent if the rule has been forgotten, or is only in a rules file.'),
}

const ENDING_FIELDS = {
  worked: integer,
  failed: integer,
  predicted: integer.describe('Of those that failed: they proved a learned rule right.'),
}

export const HOLD_SUMMARY_FIELDS = {
  outcomes: model('HoldCounts', 'Holds by what the agent did next. Strangers are not counted.', {
    held: integer,
    obeyed: integer,
    passed: integer.describe('Of those obeyed: the fix or the step then passed.'),
    repeated: integer,
    overridden: integer.describe('Of those repeated: the call ran, or the turn ended.'),
    repeats: model('RepeatCounts', 'Overridden calls by how they ended.', ENDING_FIELDS),
    diverted: integer,
    pending: integer,
    shadow: model('ShadowCounts', 'What shadow mode would have held, by how it ended. It is in no other count.', {
      held: integer,
      ...ENDING_FIELDS,
    }),
  }),
  oftenOverridden: model('OverriddenRule', 'A rule that is put up for review, with the counts of its latest holds.', {
    ...RULE_FIELDS,
    scope: text,
    held: integer,
    overridden: integer,
  }).array(),
}

export const HoldLogSchema = model('HoldLog', 'Some holds, and the counts of all that match.', {
  holds: model('LoggedHold', 'A hold, and what came of it.', {
    at: isoTime,
    scope: text,
    source: text,
    session: text,
    agent: text.optional(),
    call: text.optional().describe('Absent for the end of a turn.'),
    rules: model('LoggedRule', 'One of the rules that gave a hold.', {
      ...RULE_FIELDS,
      advice: text.optional(),
      outcome: OutcomeSchema,
    }).array(),
    outcome: OutcomeSchema,
    untrusted: flag.optional(),
  }).array(),
  next: text.optional().describe('For `after`. Absent on the last page.'),
  ...HOLD_SUMMARY_FIELDS,
})

export const KeptSchema = model('Kept', 'A rule that is no longer put up for review.', {
  id: text,
  at: isoTime,
})
