import { z } from 'zod'
import { ROLES } from '../../../events/control-events.js'
import { COUNT_FIELDS } from './calls.js'
import { flag, integer, isoTime, model, strictModel, text } from './common.js'
import { WrittenRuleSchema } from './enforcement.js'
import { KnowledgeExplanationSchema } from './knowledge.js'
import { ReflexExplanationSchema } from './reflexes.js'
import { CallExplanationSchema, RuleExplanationSchema } from './rules.js'

const share = z.number()

export const StateSchema = z.enum(['running', 'frozen']).meta({ id: 'State' })
export const TrustSchema = model('Trust', 'Three shares that sum to 1. `score` is `positive` less `negative`.', {
  positive: share,
  negative: share,
  uncertainty: share,
  score: share,
})
export const PolicySchema = strictModel(
  'Policy',
  'How far good (`alpha`) and bad (`beta`) evidence move trust, and the score that admits a source.',
  { alpha: share, beta: share, threshold: share },
)

export const SourceSchema = model('Source', "A source's trust, and how many of its events were admitted.", {
  ...TrustSchema.shape,
  source: text,
  standing: z.enum(['pinned', 'trusted', 'unknown', 'mixed', 'distrusted']),
  good: integer,
  bad: integer,
  admitted: integer,
  untrusted: integer,
  frozen: integer,
})

export const SourceDetailSchema = SourceSchema.extend({
  evidence: model('TrustEvidence', 'One piece of evidence about a source.', {
    at: isoTime,
    by: text,
    good: flag,
    claim: text.optional(),
  }).array(),
}).meta({ id: 'SourceDetail', description: 'A source, with the latest evidence about it.' })

export const CheckpointSchema = model('Checkpoint', 'A named state to roll back to.', {
  id: text,
  name: text,
  at: isoTime,
  eventsSince: integer,
  scopes: text.array().optional().describe('The scopes in view that it covers. Absent for the whole store.'),
  rolledBackAt: isoTime.optional().describe('When it was last rolled back to, if that can still be undone.'),
})

const ChangeSchema = model('Change', 'A rule, a reflex or an item that a rollback removes or restores.', {
  id: text,
  kind: text,
  text,
  scope: text,
})

export const RollbackSchema = model('Rollback', 'What a rollback changed, or would change.', {
  scopes: z.array(text),
  checkpoint: text,
  applied: flag,
  removed: ChangeSchema.array(),
  restored: ChangeSchema.array(),
  changed: model('Alteration', 'A rule, a reflex or an item that a rollback leaves in another form.', {
    ...ChangeSchema.shape,
    how: text.describe('In a few words, such as `unmuted; now active`.'),
  }).array(),
})

export const GrantSchema = z.object({
  source: text,
  role: z.enum(ROLES).meta({ id: 'Role' }),
  scopes: z.array(text).optional().describe('Absent for every scope. `support/*` stands for all below `support`.'),
})

export const TokenSchema = GrantSchema.extend({
  id: text,
  issuedAt: isoTime,
  expiresAt: isoTime.optional(),
  revokedAt: isoTime.optional(),
}).meta({ id: 'Token', description: 'What is stored of a token.' })

export const StatusSchema = model('Status', 'What the memory holds.', {
  ...COUNT_FIELDS,
  state: StateSchema,
  compiledRules: integer,
  rules: model('RuleCounts', 'Rules by status.', { active: integer, watching: integer, retired: integer }),
  mutedRules: integer.describe('Each is also counted under its status.'),
  reflexes: integer,
  knowledge: integer,
  pendingReviews: integer,
  admitted: integer,
  rejected: integer,
  events: integer,
  scopes: z.array(text),
  store: model('Store', 'Where the store is, and its size.', {
    location: text.describe('Empty but for an owner of every scope.'),
    bytes: integer,
  }),
})

export const PreviewSchema = flag.optional().describe('Only tell what would change.')
export const ForgottenSchema = model('Forgotten', 'What was erased.', { ids: z.array(text), events: integer })
export const RetentionSchema = z.strictObject({
  days: integer.nullable().describe('With null, payloads are kept until a prune.'),
})

export const IdentitySchema = GrantSchema.extend({
  id: text,
  scope: text.describe('Where things go that name no scope.'),
  trusted: flag,
  state: StateSchema,
}).meta({ id: 'Identity', description: "A token's source, role and scopes, and whether its reports are learned from." })

export const IssuedTokenSchema = TokenSchema.extend({
  token: text.meta({ format: 'password' }),
  trusted: flag,
}).meta({ id: 'IssuedToken', description: 'A new token with its secret, which is shown only this once.' })

export const ScopeSchema = model('Scope', 'A scope that has events.', {
  name: text,
  events: integer,
  lastAt: text.describe('When its latest event happened.'),
  checkouts: text.array().describe("The latest in which its calls ran on the store's own machine."),
  formerNames: text.array().describe('The scopes that were merged into it.'),
})

export const MergedSchema = model('Merged', 'What a merge of scopes did, or would do.', {
  into: text,
  applied: flag,
  scopes: model('MergedScope', 'A scope that is merged into another.', { name: text, events: integer }).array(),
  duplicates: integer.optional().describe('Calls and turns that were in two of the scopes. Absent in a preview.'),
  tokens: text.array().describe('The ids of the tokens that reached or inherited from only some of the scopes.'),
  orphans: text.array().describe('The scopes that inherited from a merged one, and no longer do.'),
})

export const RebuiltSchema = model('Rebuilt', 'How much was derived afresh.', { scopes: integer, events: integer })

export const ImportedSchema = model('Imported', 'Counts of the events that were new, `known` already, and `skipped`.', {
  source: text.optional(),
  trusted: flag.optional(),
  scopes: text.array(),
  events: integer,
  known: integer,
  skipped: integer,
})

export const PrunedSchema = model('Pruned', 'The payloads older than `days` that were dropped, or would be.', {
  days: integer,
  applied: flag,
  calls: integer,
  turns: integer,
  sessions: integer,
  bytes: integer,
})

export const ExplanationSchema = z
  .union([
    RuleExplanationSchema,
    CallExplanationSchema,
    KnowledgeExplanationSchema,
    ReflexExplanationSchema,
    WrittenRuleSchema,
  ])
  .meta({ id: 'Explanation' })
