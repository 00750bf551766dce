import { z } from 'zod'
import { ROLES } from '../../../events/control-events.js'
import { COUNT_FIELDS } from './calls.js'
import { integer, isoTime, text } from './common.js'

const share = z.number()

export const StateSchema = z.enum(['running', 'frozen'])
export const TrustSchema = z
  .object({ positive: share, negative: share, uncertainty: share, score: share })
  .meta({ id: 'Trust' })
export const PolicySchema = z.strictObject({ alpha: share, beta: share, threshold: share })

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
  .meta({ id: 'Source' })

export const SourceDetailSchema = SourceSchema.extend({
  evidence: z.array(z.object({ at: isoTime, by: text, good: z.boolean(), claim: text.optional() })),
})

export const CheckpointSchema = z
  .object({ id: text, name: text, at: isoTime, eventsSince: integer })
  .meta({ id: 'Checkpoint' })

const ChangesSchema = z.array(z.object({ id: text, kind: text, text }))

export const RollbackSchema = z
  .object({
    scopes: z.array(text),
    checkpoint: text,
    applied: z.boolean(),
    removed: ChangesSchema,
    restored: ChangesSchema,
  })
  .meta({ id: 'Rollback' })

export const GrantSchema = z.object({
  source: text,
  role: z.enum(ROLES),
  scopes: z.array(text).optional().describe('Absent for every scope.'),
})

export const TokenSchema = GrantSchema.extend({
  id: text,
  issuedAt: isoTime,
  expiresAt: isoTime.optional(),
  revokedAt: isoTime.optional(),
}).meta({ id: 'Token' })

export const StatusSchema = z
  .object({
    ...COUNT_FIELDS,
    state: StateSchema,
    compiledRules: integer,
    rules: z.object({ active: integer, watching: integer, retired: integer }),
    reflexes: integer,
    knowledge: integer,
    pendingReviews: integer,
    admitted: integer,
    rejected: integer,
    events: integer,
    scopes: z.array(text),
    store: z.object({ location: text.describe('Empty but for an owner of every scope.'), bytes: integer }),
  })
  .meta({ id: 'Status' })

export const BySourceSchema = z.strictObject({ source: text })
export const PreviewSchema = z.boolean().optional().describe('Only tell what would change.')
export const ForgottenSchema = z.object({ ids: z.array(text), events: integer })
export const RetentionSchema = z.strictObject({
  days: integer.nullable().describe('With null, payloads are kept until a prune.'),
})
