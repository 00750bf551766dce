import { customOperation, type Operation, operation } from './operation.js'

export const ENFORCEMENT_OPERATIONS = [
  customOperation('finish', 'POST /v1/finish', {
    role: 'agent',
    summary: 'Ask whether a turn may end. A hold is given at most once a turn',
    input: (s) => ({ ...s.SESSION_FIELDS, shadow: s.ShadowSchema, ...s.CALLER_FIELDS }),
    output: (s, z) => z.union([s.AdviceSchema, s.QuestionSchema]),
    timeout: 'quick',
  }),
  customOperation('compacted', 'POST /v1/compacted', {
    role: 'agent',
    summary: "Report that a session's context was summarised, so that its holds and reminders are given again",
    input: (s) => s.SESSION_FIELDS,
    output: (_s, z) => z.null(),
    timeout: 'quick',
    repeatable: true,
  }),
  operation('corrections', 'POST /v1/corrections', {
    role: 'agent',
    summary: 'List the candidates that hold calls in one session, because the user said them there',
    args: ['session'],
    names: { session: 'session' },
    input: (_s, z) => ({ session: z.string() }),
    output: (s) => s.CorrectionSchema.array(),
    repeatable: true,
  }),
  customOperation('writtenRules', 'POST /v1/written-rules', {
    role: 'agent',
    summary: 'List the written rules that are in force, each with its record',
    input: (s) => s.CALLER_FIELDS,
    output: (s, z) => z.union([s.WrittenRuleSchema.array(), s.QuestionSchema]),
    repeatable: true,
  }),
] satisfies Operation[]
