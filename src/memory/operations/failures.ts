import { customOperation, type Operation, operation } from './operation.js'

export const FAILURE_OPERATIONS = [
  // Calls
  customOperation('check', 'POST /v1/check', {
    role: 'agent',
    summary: 'Ask whether a call should run. Asking again about a held call, with a new id, lets it through',
    input: (s) => s.CHECK_FIELDS,
    output: (s, z) => z.union([s.AdviceSchema, s.QuestionSchema]),
    timeout: 'quick',
    repeatable: true,
  }),
  customOperation('preview', 'POST /v1/preview', {
    role: 'agent',
    summary: 'Get what check would say of a first attempt, without storing anything',
    input: (s) => s.CHECK_FIELDS,
    output: (s, z) => z.union([s.AdviceSchema, s.QuestionSchema]),
    timeout: 'quick',
    repeatable: true,
  }),
  customOperation('record', 'POST /v1/record', {
    role: 'agent',
    summary: 'Report how a call ended',
    input: (s) => ({
      call: s.CallSchema,
      result: s.ResultSchema,
      fileRules: s.FileRulesSchema.optional(),
      delivery: s.text
        .optional()
        .describe('Names this report, such as with a UUID, so that sending it again counts once.'),
    }),
    output: (s) => s.RecordedSchema,
    timeout: 'quick',
    repeatable: true,
  }),

  // Rules
  operation('rulePage', 'GET /v1/rules', {
    role: 'agent',
    summary: 'List a page of failure rules, those with the most failures first',
    options: ['status', 'muted', 'search', 'since', 'limit', 'after', 'all', 'scopes'],
    input: (s) => ({
      status: s.RuleStatusSchema.optional(),
      muted: s.queryFlag.describe('Only the rules that are muted, or only those that are not.'),
      search: s.text.optional().describe('Text in the id, claim, call, error or fix.'),
      since: s.text.optional().describe('Only rules that last failed at this ISO time or later.'),
      limit: s.queryLimit(50),
      after: s.text.optional(),
      ...s.SCOPE_FIELDS,
    }),
    output: (s) => s.RulePageSchema,
  }),
  operation('report', 'GET /v1/report', {
    role: 'agent',
    summary: 'Get what came of the holds, the costliest repeated failures, and what should be repaired in the project',
    options: ['limit', 'all', 'scopes'],
    input: (s) => ({ limit: s.queryLimit(10), ...s.SCOPE_FIELDS }),
    output: (s) => s.ReportSchema,
  }),
  operation('log', 'GET /v1/log', {
    role: 'agent',
    summary:
      "List a page of holds, each with what the agent did next. Below the reviewer's role, only the caller's own",
    options: ['session', 'rule', 'outcome', 'since', 'limit', 'after', 'all', 'scopes'],
    names: { session: 'session' },
    input: (s) => ({
      session: s.text.optional(),
      rule: s.text.optional().describe('Only holds by the rule with this id.'),
      outcome: s.OutcomeKindSchema.optional(),
      since: s.text.optional().describe('Only holds at this ISO time or later.'),
      limit: s.queryLimit(50),
      after: s.text.optional(),
      ...s.SCOPE_FIELDS,
    }),
    output: (s) => s.HoldLogSchema,
  }),
  operation('activity', 'GET /v1/activity', {
    role: 'agent',
    summary: 'Count calls, failures, repeats and holds for each day that had any',
    options: ['all', 'scopes'],
    input: (s) => s.SCOPE_FIELDS,
    output: (s) => s.DaySchema.array(),
  }),
  operation('mute', 'POST /v1/rules/{id}/mute', {
    role: 'reviewer',
    summary: 'Stop a rule from holding calls or adding notes. It is still scored',
    args: ['id'],
    input: (s) => ({ id: s.text }),
    output: (s) => s.RuleSchema,
  }),
  operation('unmute', 'POST /v1/rules/{id}/unmute', {
    role: 'reviewer',
    summary: 'Let a muted rule hold calls and add notes again',
    args: ['id'],
    input: (s) => ({ id: s.text }),
    output: (s) => s.RuleSchema,
  }),
  operation('approve', 'POST /v1/rules/{id}/approve', {
    role: 'reviewer',
    summary: 'Let a rule offer a fix that removes a safeguard',
    args: ['id'],
    input: (s) => ({ id: s.text }),
    output: (s) => s.RuleSchema,
  }),
  operation('keep', 'POST /v1/rules/{id}/keep', {
    role: 'reviewer',
    summary: 'Leave a rule of either kind as it is, and stop putting it up for review',
    args: ['id'],
    input: (s) => ({ id: s.text }),
    output: (s) => s.KeptSchema,
  }),

  // Logs, which `hardwon learn` and the hooks read into a remote store
  customOperation('logs.cursor', 'GET /v1/logs/cursor', {
    role: 'agent',
    summary: "Get where this source's last reading of a log stopped",
    input: (s) => ({ log: s.logName }),
    output: (s) => s.LogCursorSchema.nullable(),
  }),
  operation('logs.found', 'GET /v1/logs/found', {
    role: 'agent',
    summary: 'List the calls and scopes that earlier readings of a log found',
    args: ['log'],
    input: (s) => ({ log: s.logName }),
    output: (s) => s.LogFindingsSchema,
  }),
  customOperation('logs.add', 'POST /v1/logs', {
    role: 'agent',
    summary: 'Store entries of a log, and then its cursor. An entry that is sent again counts once',
    input: (s) => ({
      log: s.logName,
      entries: s.LogEntrySchema.array(),
      cursor: s.LogCursorSchema.optional(),
      restarted: s.flag.optional(),
    }),
    output: (s) => s.LogAddedSchema,
    timeout: 'bulk',
  }),
] satisfies Operation[]
