import { z } from 'zod'
import { API_LIMITS } from '../limits.js'

/** Strict, as all input is: a misspelt field that was ignored would be a silent fault. */
export const Nothing = z.strictObject({})
export const ById = z.strictObject({ id: z.string() })

export const text = z.string()
export const count = z.int()
export const time = z.string().describe('An ISO time.')
export const OwnSource = z.string().optional().describe("If given, it must be the token's.")

// A query holds only text.
const queryFlag = z.stringbool().optional()
export const queryNumber = z.coerce.number().int().min(0)
export const queryLimit = (fallback: number): z.ZodDefault<z.ZodCoercedNumber> =>
  queryNumber.min(1).max(API_LIMITS.pageRows).default(fallback)

export const Extent = {
  all: queryFlag.describe('With `true`, every scope within reach, unless `scope` names one.'),
  scopes: z
    .union([text.transform((scope) => [scope]), z.array(text)])
    .optional()
    .describe('Just these scopes. Repeat it for each.'),
}
