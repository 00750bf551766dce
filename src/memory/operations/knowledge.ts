import { API_LIMITS } from './limits.js'
import { customOperation, type Operation, operation } from './operation.js'

export const KNOWLEDGE_OPERATIONS = [
  // Adding and finding
  customOperation('extract', 'POST /v1/extract', {
    role: 'agent',
    summary: 'Find the lessons, procedures and facts in some turns, without storing anything',
    input: (s) => ({ turns: s.TurnSchema.array() }),
    output: (s) => s.KnowledgeSchema.array(),
  }),
  customOperation('ingest', 'POST /v1/ingest', {
    role: 'agent',
    summary: 'Store the turns of a conversation, and get the new candidates that are found in them',
    input: (s) => ({ turns: s.TurnSchema.array() }),
    output: (s) =>
      s.CandidatesSchema.extend({ keptOut: s.KeptOutSchema, corrections: s.CorrectionSchema.array().optional() }),
    timeout: 'bulk',
  }),
  operation('ingestInstructions', 'POST /v1/instructions', {
    role: 'agent',
    summary: 'Make candidates from an instruction file, such as AGENTS.md, and end the items that have gone from it',
    options: ['file', 'text', 'covers', 'global', 'disk'],
    names: { file: 'file' },
    input: (s) => s.INSTRUCTIONS_FIELDS,
    output: (s) => s.InstructionsReadSchema,
    timeout: 'bulk',
  }),
  operation('proposeRules', 'POST /v1/instructions/rules', {
    role: 'agent',
    summary: "Verify bindings for an instruction file's sentences by their examples, and make all or none candidates",
    options: ['file', 'text', 'covers', 'global', 'disk', 'rules', 'model'],
    names: { file: 'file', model: 'model' },
    input: (s) => ({
      ...s.INSTRUCTIONS_FIELDS,
      rules: s.ProposedRuleSchema.array(),
      model: s.text.optional().describe('The model that wrote them.'),
    }),
    output: (s, z) => z.object({ rules: s.ProposalOutcomeSchema.array() }),
    timeout: 'bulk',
  }),
  operation('remember', 'POST /v1/remember', {
    role: 'agent',
    summary: 'Store a statement word for word: active at once for an owner, and as a candidate for anyone else',
    options: ['text', 'session', 'bindings', 'strict'],
    names: { session: 'session' },
    input: (s) => ({
      text: s.text,
      session: s.text.optional(),
      bindings: s.EDIT_FIELDS.bindings,
      strict: s.EDIT_FIELDS.strict,
    }),
    output: (s) => s.KnowledgeSchema,
  }),
  operation('propose', 'POST /v1/propose', {
    role: 'agent',
    summary: 'Store a statement word for word, as a candidate',
    options: ['text', 'session'],
    names: { session: 'session' },
    input: (s) => ({ text: s.text, session: s.text.optional() }),
    output: (s) => s.KnowledgeSchema,
  }),
  operation('recall', 'POST /v1/recall', {
    role: 'agent',
    summary: 'Search the active items and the remedies, best match first',
    args: ['query'],
    options: ['limit', 'embeddings'],
    input: (s) => ({
      query: s.text,
      limit: s.integer.min(0).max(API_LIMITS.pageRows).optional(),
      embeddings: s.flag.optional().describe('With false, full text alone.'),
    }),
    output: (s) => s.RecalledSchema.array(),
  }),
  operation('context', 'POST /v1/context', {
    role: 'agent',
    summary: 'Get the items and remedies that a prompt calls for, and the rules about some tools and tables',
    args: ['prompt'],
    options: ['tools', 'tables'],
    input: (s) => ({
      prompt: s.text,
      tools: s.text.array().optional().describe("The names of the agent's tools."),
      tables: s.text.array().optional(),
    }),
    output: (s, z) => z.union([s.ContextSchema, z.null()]),
    timeout: 'quick',
    repeatable: true,
  }),
  operation('knowledge', 'GET /v1/knowledge', {
    role: 'agent',
    summary: 'List a page of items, those with the highest confidence first',
    options: ['status', 'kind', 'search', 'limit', 'offset', 'all'],
    input: (s, z) => ({
      status: s.ItemStatusSchema.optional(),
      kind: z.enum(['lesson', 'procedure', 'fact']).optional(),
      search: s.text.optional().describe("Text in the item's words, id, reason, files or bindings."),
      limit: s.queryLimit(100),
      offset: s.queryNumber.optional(),
      all: s.SCOPE_FIELDS.all,
    }),
    output: (s) => s.KnowledgeSchema.array(),
  }),
  operation('embed', 'POST /v1/embed', {
    role: 'administrator',
    summary: 'Have the server fetch the embedding model, and embed every active item',
    output: (s, z) => z.object({ model: s.text, embedded: s.integer }),
    timeout: 'long',
  }),

  // Reviewing
  operation('background', 'GET /v1/knowledge/{id}/background', {
    role: 'reviewer',
    summary: "Get the conversation around an item's quotes",
    args: ['id'],
    options: ['turn'],
    input: (s) => ({
      id: s.text,
      turn: s.queryNumber.optional().describe('Only around the quotes with this `event`.'),
    }),
    output: (s) => s.BackgroundSchema,
  }),
  operation('review', 'POST /v1/knowledge/{id}/review', {
    role: 'reviewer',
    summary: 'Promote, reject or edit an item, or undo its last review',
    args: ['id', 'action'],
    options: ['supersedes', 'text', 'bindings', 'strict', 'inRulesFile', 'name', 'steps', 'criticalStep', 'version'],
    input: (s) => ({
      id: s.text,
      action: s.ReviewActionSchema,
      supersedes: s.text.array().optional().describe('What it replaces. A promotion defaults to its conflicts.'),
      ...s.EDIT_FIELDS,
      version: s.text
        .optional()
        .describe('The version that the reviewer saw. If the item has changed, nothing is done.'),
    }),
    output: (s) => s.KnowledgeSchema,
  }),

  // Forgetting
  operation('forget', 'POST /v1/forget', {
    role: 'owner',
    summary: 'Erase an item, a rule, a reflex or a call, with the words that it came from',
    args: ['id'],
    input: (s) => ({ id: s.text }),
    output: (s) => s.ForgottenSchema,
    timeout: 'long',
  }),
  operation('forgetSession', 'POST /v1/forget/session', {
    role: 'owner',
    summary:
      'Erase a session and all that was learned from it: in the scope if one is named, else in every allowed scope',
    args: ['session'],
    options: ['source'],
    names: { session: 'session', source: 'source' },
    input: (s) => ({
      session: s.text,
      source: s.text.optional().describe("Whose session. By default every source's."),
    }),
    output: (s) => s.ForgottenSchema,
    timeout: 'long',
  }),
  operation('forgetScope', 'POST /v1/forget/scope', {
    role: 'owner',
    summary: 'Erase a scope, with everything in it',
    args: ['name'],
    names: { name: 'scope' },
    input: (s) => ({ name: s.text }),
    output: (s) => s.ForgottenSchema,
    timeout: 'long',
  }),

  // Extraction by a model
  operation('extraction.pending', 'GET /v1/extraction/pending', {
    role: 'reviewer',
    summary: "List the user's turns that an extractor has not finished",
    args: ['extractor'],
    options: ['limit'],
    names: { extractor: 'extractor' },
    input: (s) => ({ extractor: s.text, limit: s.queryLimit(1000) }),
    output: (s, z) => z.object({ id: s.text, turn: s.TurnSchema, before: s.TurnSchema.array() }).array(),
  }),
  operation('extraction.complete', 'POST /v1/extraction/complete', {
    role: 'reviewer',
    summary: 'Mark a turn as read, and propose those candidates whose quotes are in it',
    args: ['id', 'extractor', 'candidates'],
    names: { extractor: 'extractor' },
    input: (s) => ({ id: s.text, extractor: s.text, candidates: s.KnowledgeSchema.array() }),
    output: (s) => s.CandidatesSchema,
  }),
  operation('extraction.groups', 'GET /v1/extraction/groups', {
    role: 'agent',
    summary: 'List the unreviewed candidates that were said in several sessions, with their tellings',
    options: ['extractor'],
    names: { extractor: 'extractor' },
    input: (s) => ({ extractor: s.text.optional().describe('The groups that it has skipped are left out.') }),
    output: (s) => s.GroupSchema.array(),
    timeout: 'bulk',
  }),
  operation('extraction.skipGroup', 'POST /v1/extraction/skip', {
    role: 'reviewer',
    summary: 'Note that an extractor has no wording for a group',
    args: ['id', 'extractor'],
    names: { extractor: 'extractor' },
    input: (s) => ({ id: s.text, extractor: s.text }),
    output: (s, z) => z.object({ id: s.text }),
  }),
  operation('proposeWording', 'POST /v1/extraction/wordings', {
    role: 'agent',
    summary: "Verify a model's wording of some groups, and put it in their place as one candidate",
    options: ['groups', 'drop', 'text', 'bindings', 'examples', 'model', 'dryRun'],
    names: { model: 'model' },
    input: (s) => s.WORDING_FIELDS,
    output: (s) => s.WordingOutcomeSchema,
    timeout: 'bulk',
  }),

  // Runs of a procedure
  operation('runs.start', 'POST /v1/runs', {
    role: 'agent',
    summary: 'Begin a run of an active procedure',
    args: ['procedure'],
    input: (s) => ({ procedure: s.text }),
    output: (s) => s.RunSchema,
  }),
  operation('runs.get', 'GET /v1/runs/{id}', {
    role: 'agent',
    summary: "Get a run's steps, and which of them are done",
    args: ['id'],
    input: (s) => ({ id: s.text }),
    output: (s) => s.RunSchema,
  }),
  operation('runs.step', 'POST /v1/runs/{id}/steps', {
    role: 'agent',
    summary:
      'Mark a step as done, in a run that this source began. A step that skips others is accepted only if forced',
    args: ['id', 'step'],
    options: ['force'],
    input: (s) => ({ id: s.text, step: s.integer, force: s.flag.optional() }),
    output: (s) => s.SteppedSchema,
  }),
] satisfies Operation[]
