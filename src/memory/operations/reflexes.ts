import { customOperation, type Operation, operation } from './operation.js'

export const REFLEX_OPERATIONS = [
  customOperation('teach', 'POST /v1/teach', {
    role: 'agent',
    summary: 'Add an example of what a request means',
    input: (s) => s.TeachingSchema.shape,
    output: (s) => s.TaughtSchema,
  }),
  customOperation('teachAll', 'POST /v1/teach-all', {
    role: 'agent',
    summary: 'Add many examples. If one is invalid, none is stored',
    input: (s) => ({ examples: s.TeachingSchema.array() }),
    output: (s) => s.TaughtSchema.array(),
    timeout: 'bulk',
  }),
  operation('bootstrap', 'POST /v1/bootstrap', {
    // The source `bootstrap` is always trusted, so its examples could raise the trust of the caller's own source.
    role: 'administrator',
    summary: 'Load curated examples, each of which answers at once',
    args: ['examples'],
    input: (s) => ({ examples: s.SeedSchema.array() }),
    output: (s) => s.TaughtSchema.array(),
    timeout: 'bulk',
  }),
  operation('respond', 'POST /v1/respond', {
    role: 'agent',
    summary: 'Get what a request means, if a reflex is sure',
    args: ['text'],
    input: (s) => ({ text: s.text }),
    output: (s, z) => z.union([s.AnswerSchema, z.null()]),
    timeout: 'quick',
    repeatable: true,
  }),
  customOperation('feedback', 'POST /v1/feedback', {
    role: 'agent',
    summary: "Report whether a reflex's answer was right",
    input: (s) => ({ text: s.text, intent: s.text, good: s.flag, source: s.OwnSourceSchema }),
    output: (s) => s.JudgedSchema,
  }),
  customOperation('perceive', 'POST /v1/perceive', {
    role: 'agent',
    summary: 'Offer a live turn to the reflexes. If one answers, its draft is published and returned',
    input: (s) => ({ text: s.text, session: s.text, source: s.OwnSourceSchema }),
    output: (s, z) => s.AnswerSchema.extend({ by: z.literal('reflex'), text: s.text, session: s.text }).nullable(),
  }),
  operation('reflexes', 'GET /v1/reflexes', {
    role: 'agent',
    summary: 'List a page of active reflexes, the best supported first',
    options: ['intent', 'search', 'limit', 'offset', 'all'],
    input: (s) => ({
      intent: s.text.optional(),
      search: s.text.optional().describe('Text in the id, the pattern or the intent.'),
      limit: s.queryLimit(50),
      offset: s.queryNumber.optional(),
      all: s.SCOPE_FIELDS.all,
    }),
    output: (s) => s.ReflexSchema.array(),
  }),
  customOperation('drafts.subscribe', 'GET /v1/drafts', {
    role: 'agent',
    summary: "Stream the scope's new drafts, as server-sent events named draft. An agent gets only its own source's",
    gives: 'text/event-stream',
  }),
  customOperation('drafts.publish', 'POST /v1/drafts', {
    role: 'agent',
    summary: "Publish a planner's draft, which may carry fields of its own",
    input: (s, z) => ({
      draft: z.looseObject({ by: s.text.optional(), text: s.text.optional(), session: s.text.optional() }),
    }),
    output: (_, z) => z.object({}),
    timeout: 'quick',
  }),
] satisfies Operation[]
