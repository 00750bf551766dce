import { customOperation, type Operation } from './operation.js'

/** What only the review page asks. Each answers for the scope that is named, else for the latest scopes in use. */
export const PAGE_OPERATIONS = [
  customOperation('page.findings', 'GET /v1/page/findings', {
    role: 'reviewer',
    summary: 'Get the written rules that were broken most, and what people keep having to say',
    input: (s) => ({ limit: s.queryLimit(5) }),
    output: (s) => s.FindingsViewSchema,
  }),
  customOperation('page.queue', 'GET /v1/page/queue', {
    role: 'reviewer',
    summary: 'List a page of candidates, those with the most evidence first',
    input: (s, z) => ({
      part: z.enum(['main', 'minor']).optional(),
      limit: s.queryLimit(50),
      offset: s.queryNumber.optional(),
    }),
    output: (s) => s.QueuePageSchema,
  }),
  customOperation('page.rules', 'GET /v1/page/rules', {
    role: 'reviewer',
    summary: 'List a page of instructions and written rules, each with whether it is enforced',
    input: (s) => ({
      effect: s.EffectSchema.optional(),
      search: s.text.optional(),
      limit: s.queryLimit(50),
      offset: s.queryNumber.optional(),
    }),
    output: (s) => s.InstructionPageSchema,
  }),
  customOperation('page.rule', 'POST /v1/page/rules/{id}/backtest', {
    role: 'reviewer',
    summary: 'Get what a rule holds, its examples and its backtest, as it is or as an edit would leave it',
    input: (s) => ({
      id: s.text,
      bindings: s.EDIT_FIELDS.bindings.describe('To try in place of its own. They are not stored.'),
      text: s.text.optional().describe('New words, for which to get the bindings that they state.'),
    }),
    output: (s) => s.RuleTrialSchema,
    repeatable: true,
  }),
  customOperation('page.editFile', 'POST /v1/page/rules/{id}/file', {
    role: 'owner',
    summary: "Change an entry of the scope's rules file. Only `hardwon ui` can reach one",
    input: (s) => ({
      id: s.text,
      version: s.text.describe('Of the entry, as it was when the edit began.'),
      bindings: s.EDIT_FIELDS.bindings.unwrap(),
      strict: s.flag,
    }),
    output: (s, z) => z.object({ file: s.text }),
  }),
  customOperation('page.tryCall', 'POST /v1/page/try', {
    role: 'agent',
    summary: 'Get what `hardwon check` would say of a call, as it is typed there',
    input: (s) => ({ tool: s.text, text: s.text, cwd: s.text.optional(), branch: s.text.optional() }),
    output: (s) => s.CallTrialSchema,
    repeatable: true,
  }),
] satisfies Operation[]
