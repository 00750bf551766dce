import { z } from 'zod'
import { API_LIMITS } from '../limits.js'

export const text = z.string()
export const integer = z.int()
export const isoTime = z.string().meta({ format: 'date-time', description: 'An ISO time.' })
export const flag = z.boolean()
export const OwnSourceSchema = z.string().optional().describe("If given, it must be the token's.")

/** An object that has a name in the OpenAPI document, and so a class in the Python client. */
export function model<Shape extends z.ZodRawShape>(id: string, description: string, shape: Shape): z.ZodObject<Shape> {
  return z.object(shape).meta({ id, description })
}

/** As `model`, for input. A misspelt field is refused, and not silently ignored. */
export const strictModel: typeof model = (id, description, shape) => z.strictObject(shape).meta({ id, description })

// A query string holds only text, so these convert it.
export const queryFlag = z.stringbool().meta({ type: 'boolean' }).optional()
export const queryNumber = z.coerce.number().int().min(0)
export const queryLimit = (fallback: number): z.ZodDefault<z.ZodCoercedNumber> =>
  queryNumber.min(1).max(API_LIMITS.pageRows).default(fallback)

export const SCOPE_FIELDS = {
  all: queryFlag.describe('With `true`, every scope within reach, unless `scope` names one.'),
  scopes: z
    .union([text.transform((scope) => [scope]), z.array(text)])
    .optional()
    .describe('Just these scopes. Repeat it for each.'),
}
