import type { Result } from '../../../events/call.js'
import type { JsonObject } from '../json/values.js'

/** A call, or the result of one. A step with no id is paired by its tool's name, or else by order. */
export type Step =
  | { type: 'call'; id?: string; tool?: string; input: unknown }
  | { type: 'result'; id?: string; tool?: string; result: Result }

/** Finds the steps in a message, as one API spells them. Gives none for another API's message. */
export type Dialect = (message: JsonObject) => Step[]
