// Never run: src/integrations/frameworks/usage.test.ts gives this file to the compiler.
import { expectTypeOf } from 'vitest'
import { type Operation, operation } from '../../src/memory/operations/operation.js'

const route = { method: 'POST', path: '/v1/test', role: 'agent', summary: 'Test' } as const

expectTypeOf(
  operation('unmute', { ...route, args: ['id'], input: (s) => s.ByIdSchema, output: (s) => s.RuleSchema }),
).toExtend<Operation>()

expectTypeOf(
  operation('unmute', { ...route, args: ['rule'], input: (s) => s.ByIdSchema, output: (s) => s.RuleSchema }),
).toEqualTypeOf<"args and options must list exactly the input's fields, in unmute">()

expectTypeOf(
  operation('unmute', {
    ...route,
    args: ['id'],
    input: (s, z) => z.strictObject({ id: s.integer }),
    output: (s) => s.RuleSchema,
  }),
).toEqualTypeOf<"the input does not fit the method's parameters, in unmute">()

// The method also takes options.
expectTypeOf(
  operation('runs.step', {
    ...route,
    args: ['id', 'step'],
    input: (s) => s.ByIdSchema.extend({ step: s.integer }),
    output: (s) => s.RunSchema,
  }),
).toEqualTypeOf<"the input does not fit the method's parameters, in runs.step">()

expectTypeOf(
  operation('activity', {
    ...route,
    options: ['all'],
    input: (s, z) => z.strictObject({ all: s.SCOPE_FIELDS.all }),
    output: (s) => s.DaySchema.array(),
  }),
).toEqualTypeOf<"options must list exactly the fields of the method's last parameter, in activity">()

expectTypeOf(
  operation('unmute', { ...route, args: ['id'], input: (s) => s.ByIdSchema, output: (s) => s.DaySchema }),
).toEqualTypeOf<"the method's result does not fit the output, in unmute">()

// @ts-expect-error: `Memory` has no such method.
operation('trust.missing', { ...route, input: (s) => s.NoInputSchema, output: (s) => s.DaySchema })
