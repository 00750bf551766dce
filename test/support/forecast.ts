import { z } from 'zod'

/** A tool's input, with a field for each way of getting one wrong. */
export const FORECAST = z.strictObject({
  city: z.string(),
  days: z.int().optional(),
  height: z.coerce.number().optional(),
  unit: z.enum(['celsius', 'fahrenheit']).optional(),
  area: z.object({ radius: z.number() }).optional(),
})

/** Inputs that it refuses, with the claim of the rule that each should make. */
export const INVALID_FORECASTS: [object, string][] = [
  [{ days: 2 }, 'tool `forecast` without `city` is refused'],
  [{ city: 'Oslo', days: '2' }, '`forecast days as string` has the wrong type'],
  [{ city: 'Oslo', lang: 'nb' }, '`forecast lang` is not accepted'],
  [{ city: 'celsius', unit: 'kelvin' }, '`forecast unit=kelvin` is not valid'],
  [{ city: 'Oslo', days: 1.5 }, '`forecast days=1.5` is not valid'],
  [{ city: 'Oslo', height: 'high' }, '`forecast height=high` is not valid'],
  [{ city: 'Oslo', area: {} }, '`forecast {"city":"Oslo","area":{}}` fails'],
]
