import { z } from 'zod'
import { ROLES } from '../../../events/control-events.js'
import { CountFields } from './calls.js'
import { count, text, time } from './common.js'

const share = z.number()

export const State = z.enum(['running', 'frozen'])
export const Trust = z
  .object({ positive: share, negative: share, uncertainty: share, score: share })
  .meta({ id: 'Trust' })
export const Policy = z.strictObject({ alpha: share, beta: share, threshold: share })

export const Source = z
  .object({
    ...Trust.shape,
    source: text,
    standing: z.enum(['pinned', 'trusted', 'unknown', 'mixed', 'distrusted']),
    good: count,
    bad: count,
    admitted: count,
    untrusted: count,
    frozen: count,
  })
  .meta({ id: 'Source' })

export const SourceDetail = Source.extend({
  evidence: z.array(z.object({ at: time, by: text, good: z.boolean(), claim: text.optional() })),
})

export const Checkpoint = z.object({ id: text, name: text, at: time, eventsSince: count }).meta({ id: 'Checkpoint' })

const Known = z.array(z.object({ id: text, kind: text, text }))

export const Rollback = z
  .object({ scopes: z.array(text), checkpoint: text, applied: z.boolean(), removed: Known, restored: Known })
  .meta({ id: 'Rollback' })

export const Grant = z.object({
  source: text,
  role: z.enum(ROLES),
  scopes: z.array(text).optional().describe('Absent for every scope.'),
})

export const Token = Grant.extend({
  id: text,
  issuedAt: time,
  expiresAt: time.optional(),
  revokedAt: time.optional(),
}).meta({ id: 'Token' })

export const Status = z
  .object({
    ...CountFields,
    state: State,
    compiledRules: count,
    rules: z.object({ active: count, watching: count, retired: count }),
    reflexes: count,
    knowledge: count,
    pendingReviews: count,
    admitted: count,
    rejected: count,
    events: count,
    scopes: z.array(text),
    store: z.object({ location: text.describe('Empty but for an owner of every scope.'), bytes: count }),
  })
  .meta({ id: 'Status' })
