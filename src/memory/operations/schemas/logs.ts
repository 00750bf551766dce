import { z } from 'zod'
import { CallSchema, KeptOutSchema, ResultSchema } from './calls.js'
import { flag, integer, text } from './common.js'
import { RefusedSchema, TurnSchema } from './knowledge.js'

export const logName = text.describe("The reader's name for the log.")
export const LogCursorSchema = z.record(text, z.unknown())
export const LogFindingsSchema = z.object({ calls: z.array(text), scopes: z.array(text) })

const PlaceSchema = z.strictObject({ file: text, line: integer.min(0).optional() })
const placed = {
  remote: text.optional().describe("The repository's remote, when the log names it."),
  start: text.optional().describe('The folder above `cwd` in which the session began.'),
  isAssumed: flag.optional().describe('The scope is only named after a folder that is gone.'),
  place: PlaceSchema,
}

export const LogEntrySchema = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('call'),
    call: CallSchema.extend({ id: text }),
    result: ResultSchema,
    occurrence: integer,
    ...placed,
  }),
  z.strictObject({
    type: z.literal('turn'),
    turn: TurnSchema,
    refused: RefusedSchema.optional(),
    scope: text.optional(),
    cwd: text.optional(),
    ...placed,
  }),
])

export const LogAddedSchema = LogFindingsSchema.extend({
  newCalls: integer,
  candidates: integer,
  problems: z.array(PlaceSchema.extend({ reason: text })),
  keptOut: KeptOutSchema,
})
