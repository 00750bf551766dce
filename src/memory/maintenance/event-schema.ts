import { z } from 'zod'
import { CONTROL_SCOPE, ROLES } from '../../events/control-events.js'
import type { EventBody, LedgerEvent } from '../../events/events.js'
import { MAX_DEPTH } from '../../events/json.js'
import { FACT_TYPES, ITEM_STATUSES } from '../../events/knowledge-items.js'
import { LIMITS } from '../../events/limits.js'
import type { EventRow } from '../../store/tables/ledger-rows.js'
import { ActionPatternSchema, BindingSchema, RuleExampleSchema } from '../operations/schemas/bindings.js'

// What an event must be before it may enter a ledger from an import or a recovery. Nothing here may be stricter than what a
// live caller meets, or one odd report would make a whole backup useless.

/** A name that held a secret has grown by a hash. */
const name = z
  .string()
  .min(1)
  .max(2 * LIMITS.nameChars)
  .regex(/^[^\0]*$/, 'must not contain a NUL character')
const text = z.string()
/** An offset can carry a time past the years of four digits. */
const time = text.refine((at) => new Date(at).toJSON() === at, 'must be a time such as 2026-01-31T09:30:00.000Z')
const whole = z.int().min(0)
const seq = z.int32().min(1)
const share = z.number().gt(0).max(1)
const names = z.array(name)
/** Any data that a request can hold. */
export const shallow = z.unknown().refine((value) => isShallow(value, MAX_DEPTH), 'is nested too deeply')

const call = z.object({
  tool: name,
  input: z.unknown(),
  fingerprint: name.optional(),
  misdated: z.literal(true).optional(),
  session: name,
  id: name.optional(),
  agent: name.optional(),
  machine: name.optional(),
  cwd: name.optional(),
  checkout: name.optional(),
  assumedCheckout: name.optional(),
  branch: name.optional(),
})
const result = z.object({
  ok: z.boolean(),
  output: text.optional(),
  exitCode: z.number().optional(),
  code: name.optional(),
  durationMs: z.number().optional(),
  inferred: z.boolean().optional(),
  declined: z.boolean().optional(),
  basis: z.record(name, z.object({ version: name, rows: z.number().optional() })).optional(),
})
const bindings = z.array(BindingSchema)
const disk = z.object({ how: z.enum(['found', 'named']), repository: name.optional() })
const evidence = z
  .object({ session: text, turn: whole, start: whole, end: whole, event: seq, at: time, file: text, line: whole })
  .extend({ lead: text, disk, endsLine: z.boolean(), goneAt: time })
  .partial()
  .extend({ quote: text })
const known = z.object({
  id: name,
  text,
  status: z.enum(ITEM_STATUSES),
  evidence: z.array(evidence),
  confidence: z.number().min(0).max(1),
  extractor: name,
  within: z.array(text).optional(),
  bindings: bindings.optional(),
  examples: z.array(RuleExampleSchema).optional(),
})
const lesson = known.extend({
  kind: z.literal('lesson'),
  trigger: text,
  consequence: text.optional(),
  step: text.optional(),
  procedure: name.optional(),
})
const item = z.discriminatedUnion('kind', [
  lesson,
  known.extend({
    kind: z.literal('procedure'),
    name: text.optional(),
    steps: z.array(text),
    criticalStep: text.optional(),
    lessons: z.array(lesson),
    notes: text.optional(),
  }),
  known.extend({
    kind: z.literal('fact'),
    type: z.enum(FACT_TYPES),
    stance: z.enum(['decision', 'constraint', 'requirement', 'preference', 'recommendation']).optional(),
  }),
])
const edit = z.object({
  text,
  bindings,
  strict: z.boolean(),
  inRulesFile: z.boolean(),
  name: text,
  steps: z.array(text),
  criticalStep: text,
  lesson: z.object({ trigger: text, consequence: text.optional(), step: text.optional() }),
  stepChanges: z.array(z.object({ step: text, text: text.optional() })),
})
const fix: z.ZodType<object> = z.record(text, text)
const flag = z.literal(true).optional()
const demands = z
  .array(z.object({ rule: name, steps: z.array(ActionPatternSchema), exact: flag, asks: flag }))
  .optional()
const inSession = { session: name, agent: name.optional() }
const phrase = { text, intent: text, erased: flag }

const STORE_EVENTS = {
  trust: { subject: name, good: z.boolean(), claim: text.optional() },
  'undo-trust': { subject: name, undoes: seq },
  token: {
    id: name,
    hash: z.hash('sha256'),
    subject: name,
    role: z.enum(ROLES),
    scopes: names.optional(),
    families: flag,
    expiresAt: time.optional(),
  },
  revoke: { id: name },
  merge: { from: name, into: name },
  erasure: { hashes: names },
  freeze: {},
  resume: {},
  policy: { policy: z.object({ alpha: share, beta: share, threshold: share }) },
  retention: { days: whole.nullable() },
  erased: {},
}
const SCOPE_EVENTS = {
  call: { call, result, amends: seq.optional(), delivery: name.optional() },
  hold: {
    call,
    advice: z.object({ id: name, message: text, fix: fix.optional() }),
    written: z.object({ rules: names, state: name, demands }).optional(),
    confirmed: flag,
    inherited: z
      .object({ culprit: name, fix: z.object({ kind: name, words: whole, hash: name }).optional() })
      .optional(),
    shadow: flag,
  },
  breach: { ...inSession, rules: names },
  reminder: { ...inSession, rules: names },
  finish: { ...inSession, rules: names, demands, shadow: flag },
  compaction: inSession,
  probe: { rule: name, saw: text, found: z.boolean() },
  mute: { rule: name },
  unmute: { rule: name },
  approve: { rule: name },
  keep: { rule: name },
  checkpoint: { id: name, name, wholeStore: z.boolean(), after: whole.optional() },
  rollback: {
    id: name,
    checkpoint: name,
    to: whole,
    keeps: z.array(z.object({ after: whole, until: seq })).optional(),
  },
  'undo-rollback': { rollback: seq },
  withdraw: { subject: name, after: whole.optional() },
  admit: { subject: name, after: whole.optional() },
  expire: { sessions: z.array(z.tuple([name, name])) },
  erased: {},
  turn: {
    role: z.enum(['user', 'assistant']),
    text,
    session: name,
    refused: z.object({ tool: text, input: z.unknown() }).optional(),
    file: text.optional(),
    line: whole.optional(),
  },
  candidate: {
    item,
    lessons: names.optional(),
    gist: text.optional(),
    verbatim: z.boolean().optional(),
    replaces: names.optional(),
    revises: z.boolean().optional(),
    rewords: names.optional(),
  },
  reading: {
    file: text,
    formerly: text.optional(),
    disk: disk.optional(),
    places: z.array(z.object({ id: name, quote: name, line: whole.optional(), endsLine: z.boolean().optional() })),
  },
  review: {
    id: name,
    action: z.enum(['promote', 'reject', 'edit', 'undo']),
    lessons: names.optional(),
    supersedes: names.optional(),
    edit: edit.partial().optional(),
    undoes: seq.optional(),
  },
  forget: { ids: names, tombstones: z.array(z.object({ words: seq.max(1e6), sum: z.int(), digest: name })) },
  extraction: { extractor: name, turn: seq },
  run: { run: name, procedure: name, step: seq.optional() },
  example: { ...phrase, response: text.optional(), procedure: name.optional() },
  feedback: { ...phrase, good: z.boolean() },
  'forget-example': { tombstones: names },
}

const EVENTS = { ...STORE_EVENTS, ...SCOPE_EVENTS }

/** Does not compile if an event has no schema, or if a schema and its type differ in any field, at any depth. */
export const EVENT_TYPES = Object.keys(EVENTS satisfies { [Type in EventBody['type']]: Agreement<Type> })

type Agreement<Type extends keyof typeof EVENTS> =
  Same<Filled<Parsed<Type>>, Filled<Declared<Type>>> extends true
    ? Parsed<Type> extends Declared<Type>
      ? unknown
      : 'The schema lets a required field be missing.'
    : 'The schema and the type have different fields.'
type Parsed<Type extends keyof typeof EVENTS> = z.output<z.ZodObject<(typeof EVENTS)[Type]>>
type Declared<Type, Body = EventBody> = Body extends { type: infer Types }
  ? Type extends Types
    ? Omit<Body, 'type'>
    : never
  : never
/** With every optional field made required, since a missing optional field makes no type unassignable. */
type Filled<T> = T extends object ? { [Key in keyof T]-?: Filled<Exclude<T[Key], undefined>> } : T
type Same<A, B> = [A, B] extends [B, A] ? true : false

const BODIES = { store: bodiesOf(STORE_EVENTS), scope: bodiesOf(SCOPE_EVENTS) }
const HEADER = z.strictObject({
  scope: name.or(z.literal(CONTROL_SCOPE)),
  seq,
  at: time,
  source: name,
  type: text,
  key: name.nullable(),
  body: shallow,
})

/** A row whose body has been parsed. */
export type EventRecord = Omit<EventRow, 'body'> & { body: object }

/** The event of a record, with no field but those of its type; or what is wrong with it. */
export function checkEvent(record: unknown): { event: LedgerEvent } | { fault: string } {
  const header = HEADER.safeParse(record)
  if (!header.success) return { fault: faultOf(header.error) }
  const { key: _key, body: given, ...rest } = header.data
  const schema = BODIES[rest.scope === CONTROL_SCOPE ? 'store' : 'scope'].get(rest.type)
  if (!schema) return { fault: `type: no event of the type ${JSON.stringify(rest.type.slice(0, 40))} can stand here` }
  const body = schema.safeParse(given)
  if (!body.success) return { fault: `body.${faultOf(body.error)}` }
  const event = { ...body.data, ...rest } as LedgerEvent
  return referenceOf(event) < event.seq ? { event } : { fault: 'it refers to an event that does not come before it' }
}

function bodiesOf(shapes: Record<string, z.ZodRawShape>): Map<string, z.ZodType<object>> {
  const marks = { barred: z.enum(['untrusted', 'frozen']).optional(), whileFrozen: flag }
  return new Map(Object.entries(shapes).map(([type, shape]) => [type, z.object({ ...shape, ...marks })]))
}

function referenceOf(event: LedgerEvent): number {
  if (event.type === 'call') return event.amends ?? 0
  if (event.type === 'review' || event.type === 'undo-trust') return event.undoes ?? 0
  if (event.type === 'undo-rollback') return event.rollback
  return event.type === 'rollback' ? event.to : 0
}

function isShallow(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return true
  return depth > 0 && Object.values(value).every((each) => isShallow(each, depth - 1))
}

function faultOf({ issues: [issue] }: z.ZodError): string {
  return `${issue?.path.map(String).join('.').slice(0, 100)}: ${issue?.message}`
}
