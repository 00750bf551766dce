import { customOperation, type Operation, operation } from './operation.js'

export const CONTROL_OPERATIONS = [
  // Trust
  operation('trust.get', 'GET /v1/trust', {
    role: 'reviewer',
    summary: "Get a source's trust",
    args: ['source'],
    names: { source: 'source' },
    input: (s) => ({ source: s.text }),
    output: (s) => s.TrustSchema,
  }),
  operation('trust.list', 'GET /v1/trust/sources', {
    role: 'reviewer',
    summary: 'List every source, with its trust and how many of its events were admitted',
    output: (s) => s.SourceSchema.array(),
  }),
  operation('trust.show', 'GET /v1/trust/evidence', {
    role: 'reviewer',
    summary: 'Get a source, with the latest evidence about it',
    args: ['source'],
    names: { source: 'source' },
    input: (s) => ({ source: s.text }),
    output: (s) => s.SourceDetailSchema,
  }),
  operation('trust.report', 'POST /v1/trust/report', {
    role: 'administrator',
    summary: 'Report a source as good or bad, which raises or lowers its trust',
    args: ['source', 'verdict'],
    names: { source: 'source' },
    input: (s, z) => ({ source: s.text, verdict: z.enum(['good', 'bad']) }),
    output: (s) => s.TrustSchema,
    timeout: 'long',
  }),
  operation('trust.admit', 'POST /v1/trust/admit', {
    role: 'administrator',
    summary: 'Learn from what a source has reported so far while it was below the trust gate',
    args: ['source'],
    names: { source: 'source' },
    input: (s) => ({ source: s.text }),
    output: (s, z) => z.object({ admitted: s.integer }),
    timeout: 'long',
  }),
  customOperation('trust.policy', 'GET /v1/trust/policy', {
    role: 'reviewer',
    summary: 'Get the trust policy: how far evidence moves trust, and the score that admits a source',
    output: (s) => s.PolicySchema,
  }),
  customOperation('trust.setPolicy', 'POST /v1/trust/policy', {
    role: 'administrator',
    summary: 'Change the given numbers of the trust policy',
    input: (s) => s.PolicySchema.partial().shape,
    output: (s) => s.PolicySchema,
  }),

  // Freezing and rolling back
  customOperation('freeze', 'POST /v1/freeze', {
    role: 'administrator',
    summary: 'Stop all learning. Answering, retiring and forgetting go on',
    output: (s, z) => z.object({ state: s.StateSchema }),
  }),
  customOperation('resume', 'POST /v1/resume', {
    role: 'administrator',
    summary: 'Start learning again. What arrived during the freeze stays out',
    output: (s, z) => z.object({ state: s.StateSchema }),
  }),
  operation('checkpoints', 'GET /v1/checkpoints', {
    role: 'reviewer',
    summary: 'List every checkpoint, oldest first',
    output: (s) => s.CheckpointSchema.array(),
  }),
  operation('checkpoint', 'POST /v1/checkpoints', {
    role: 'owner',
    summary: 'Name the present state: of the scope if one is named, else of every allowed scope',
    args: ['name'],
    names: { name: "checkpoint's name" },
    input: (s) => ({ name: s.text }),
    output: (s) => s.CheckpointSchema,
  }),
  operation('rollback', 'POST /v1/rollback', {
    role: 'owner',
    summary: 'Return to a checkpoint',
    args: ['name'],
    options: ['preview'],
    names: { name: "checkpoint's name" },
    input: (s) => ({ name: s.text.describe('Its name or its id.'), preview: s.PreviewSchema }),
    output: (s) => s.RollbackSchema,
    timeout: 'long',
  }),
  operation('undoRollback', 'POST /v1/rollback/undo', {
    role: 'owner',
    summary: 'Bring back what the latest rollback removed',
    options: ['preview'],
    input: (s) => ({ preview: s.PreviewSchema }),
    output: (s) => s.RollbackSchema,
    timeout: 'long',
  }),
  operation('rebuild', 'POST /v1/rebuild', {
    role: 'owner',
    summary: 'Derive everything afresh from the ledger',
    output: (s) => s.RebuiltSchema,
    timeout: 'long',
  }),

  // Tokens
  operation('tokens.list', 'GET /v1/tokens', {
    role: 'administrator',
    summary: 'List every token that has been issued',
    output: (s) => s.TokenSchema.array(),
  }),
  operation('tokens.issue', 'POST /v1/tokens', {
    role: 'administrator',
    summary: 'Issue a token. It is shown only this once',
    options: ['source', 'role', 'scopes', 'expiresAt', 'vouch'],
    input: (s) => ({
      ...s.GrantSchema.shape,
      role: s.GrantSchema.shape.role.optional(),
      expiresAt: s.isoTime.optional(),
      vouch: s.flag.optional().describe("Raise the source's trust until what it reports is compiled."),
    }),
    output: (s) => s.IssuedTokenSchema,
  }),
  operation('tokens.revoke', 'DELETE /v1/tokens/{id}', {
    role: 'administrator',
    summary: 'Revoke a token, at once and on every replica',
    args: ['id'],
    input: (s) => ({ id: s.text }),
    output: (s) => s.TokenSchema,
  }),

  // Scopes
  operation('scopes.list', 'GET /v1/scopes', {
    role: 'reviewer',
    summary: 'List the scopes that have events, the latest in use first',
    output: (s) => s.ScopeSchema.array(),
  }),
  operation('scopes.names', 'GET /v1/scopes/names', {
    role: 'agent',
    summary: "Get the request's scope, and then the names that were merged into it",
    output: (s) => s.text.array(),
  }),
  operation('scopes.merge', 'POST /v1/scopes/merge', {
    // It changes what other tokens reach.
    role: 'administrator',
    summary: 'Move everything in some scopes into another, to which their names lead from then on',
    args: ['scopes', 'into'],
    options: ['preview'],
    names: { into: 'scope' },
    input: (s) => ({ scopes: s.text.array().describe('The scopes to merge.'), into: s.text, preview: s.PreviewSchema }),
    output: (s) => s.MergedSchema,
    timeout: 'long',
  }),

  // Maintenance
  customOperation('export', 'GET /v1/export', {
    role: 'owner',
    summary: 'Export the ledger as JSON Lines: of the scope if one is named, else of every allowed scope',
    gives: 'application/x-ndjson',
    timeout: 'bulk',
  }),
  customOperation('import', 'POST /v1/import', {
    // It names a source, which no other token may.
    role: 'administrator',
    summary: "Restore an export into an empty store, or take in someone else's behind the trust gate",
    input: (s) => ({ source: s.text.optional().describe('Whose export it is.') }),
    takes: 'application/x-ndjson',
    output: (s) => s.ImportedSchema,
    timeout: 'long',
  }),
  operation('prune', 'POST /v1/prune', {
    role: 'owner',
    summary: 'Drop old payloads that nothing cites',
    options: ['days', 'preview'],
    input: (s) => ({ days: s.integer.optional(), preview: s.flag.optional() }),
    output: (s) => s.PrunedSchema,
    timeout: 'long',
  }),
  customOperation('retention', 'GET /v1/retention', {
    role: 'agent',
    summary: 'Get how long a payload that nothing cites is kept',
    output: (s) => s.RetentionSchema,
  }),
  customOperation('setRetention', 'POST /v1/retention', {
    role: 'administrator',
    summary: 'Change how long a payload that nothing cites is kept',
    input: (s) => s.RetentionSchema.shape,
    output: (s) => s.RetentionSchema,
  }),
] satisfies Operation[]
