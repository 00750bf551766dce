import { z } from 'zod'
import { ROLES } from '../../../events/control-events.js'
import { COUNT_FIELDS } from './calls.js'
import { integer, isoTime, text } from './common.js'
import { KnowledgeExplanationSchema } from './knowledge.js'
import { ReflexExplanationSchema } from './reflexes.js'
import { CallExplanationSchema, RuleExplanationSchema } from './rules.js'

const share = z.number()

export const StateSchema = z.enum(['running', 'frozen']).meta({ id: 'State' })
export const TrustSchema = z
  .object({ positive: share, negative: share, uncertainty: share, score: share })
  .meta({ id: 'Trust', description: 'Three shares that sum to 1. `score` is `positive` less `negative`.' })
export const PolicySchema = z.strictObject({ alpha: share, beta: share, threshold: share }).meta({
  id: 'Policy',
  description: 'How far good (`alpha`) and bad (`beta`) evidence move trust, and the score that admits a source.',
})

export const SourceSchema = z
  .object({
    ...TrustSchema.shape,
    source: text,
    standing: z.enum(['pinned', 'trusted', 'unknown', 'mixed', 'distrusted']),
    good: integer,
    bad: integer,
    admitted: integer,
    untrusted: integer,
    frozen: integer,
  })
  .meta({ id: 'Source', description: "A source's trust, and how many of its events were admitted." })

export const SourceDetailSchema = SourceSchema.extend({
  evidence: z.array(
    z
      .object({ at: isoTime, by: text, good: z.boolean(), claim: text.optional() })
      .meta({ id: 'TrustEvidence', description: 'One piece of evidence about a source.' }),
  ),
}).meta({ id: 'SourceDetail', description: 'A source, with the latest evidence about it.' })

export const CheckpointSchema = z
  .object({ id: text, name: text, at: isoTime, eventsSince: integer })
  .meta({ id: 'Checkpoint', description: 'A named state to roll back to.' })

const ChangesSchema = z.array(
  z
    .object({ id: text, kind: text, text })
    .meta({ id: 'Change', description: 'A rule, a reflex or an item that a rollback removes or restores.' }),
)

export const RollbackSchema = z
  .object({
    scopes: z.array(text),
    checkpoint: text,
    applied: z.boolean(),
    removed: ChangesSchema,
    restored: ChangesSchema,
  })
  .meta({ id: 'Rollback', description: 'What a rollback changed, or would change.' })

export const GrantSchema = z.object({
  source: text,
  role: z.enum(ROLES).meta({ id: 'Role' }),
  scopes: z.array(text).optional().describe('Absent for every scope.'),
})

export const TokenSchema = GrantSchema.extend({
  id: text,
  issuedAt: isoTime,
  expiresAt: isoTime.optional(),
  revokedAt: isoTime.optional(),
}).meta({ id: 'Token', description: 'What is stored of a token.' })

export const StatusSchema = z
  .object({
    ...COUNT_FIELDS,
    state: StateSchema,
    compiledRules: integer,
    rules: z
      .object({ active: integer, watching: integer, retired: integer })
      .meta({ id: 'RuleCounts', description: 'Rules by status.' }),
    reflexes: integer,
    knowledge: integer,
    pendingReviews: integer,
    admitted: integer,
    rejected: integer,
    events: integer,
    scopes: z.array(text),
    store: z
      .object({ location: text.describe('Empty but for an owner of every scope.'), bytes: integer })
      .meta({ id: 'Store', description: 'Where the store is, and its size.' }),
  })
  .meta({ id: 'Status', description: 'What the memory holds.' })

export const BySourceSchema = z.strictObject({ source: text })
export const PreviewSchema = z.boolean().optional().describe('Only tell what would change.')
export const ForgottenSchema = z
  .object({ ids: z.array(text), events: integer })
  .meta({ id: 'Forgotten', description: 'What was erased.' })
export const RetentionSchema = z.strictObject({
  days: integer.nullable().describe('With null, payloads are kept until a prune.'),
})

export const IdentitySchema = GrantSchema.extend({
  id: text,
  scope: text.describe('Where things go that name no scope.'),
  trusted: z.boolean(),
  state: StateSchema,
}).meta({ id: 'Identity', description: "A token's source, role and scopes, and whether its reports are learned from." })

export const IssuedTokenSchema = TokenSchema.extend({
  token: text.meta({ format: 'password' }),
  trusted: z.boolean(),
}).meta({ id: 'IssuedToken', description: 'A new token with its secret, which is shown only this once.' })

export const RebuiltSchema = z
  .object({ scopes: integer, events: integer })
  .meta({ id: 'Rebuilt', description: 'How much was derived afresh.' })

export const ImportedSchema = z
  .object({
    source: text.optional(),
    trusted: z.boolean().optional(),
    scopes: text.array(),
    events: integer,
    known: integer,
    skipped: integer,
  })
  .meta({ id: 'Imported', description: 'Counts of the events that were new, `known` already, and `skipped`.' })

export const PrunedSchema = z
  .object({
    days: integer,
    applied: z.boolean(),
    calls: integer,
    turns: integer,
    sessions: integer,
    bytes: integer,
  })
  .meta({ id: 'Pruned', description: 'The payloads older than `days` that were dropped, or would be.' })

export const ExplanationSchema = z
  .union([RuleExplanationSchema, CallExplanationSchema, KnowledgeExplanationSchema, ReflexExplanationSchema])
  .meta({ id: 'Explanation' })
