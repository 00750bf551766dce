// Never run: src/integrations/frameworks/usage.test.ts gives this file to the compiler.
import { expectTypeOf } from 'vitest'
import { type Operation, operation } from '../../src/memory/operations/operation.js'

const common = { role: 'agent', summary: 'Test' } as const

expectTypeOf(
  operation('unmute', 'POST /v1/test', {
    ...common,
    args: ['id'],
    input: (s) => ({ id: s.text }),
    output: (s) => s.RuleSchema,
  }),
).toExtend<Operation>()

expectTypeOf(
  operation('unmute', 'POST /v1/test', {
    ...common,
    args: ['rule'],
    input: (s) => ({ id: s.text }),
    output: (s) => s.RuleSchema,
  }),
).toEqualTypeOf<"args and options must list exactly the input's fields, in unmute">()

expectTypeOf(
  operation('unmute', 'POST /v1/test', {
    ...common,
    args: ['id'],
    input: (s) => ({ id: s.integer }),
    output: (s) => s.RuleSchema,
  }),
).toEqualTypeOf<"the input does not fit the method's parameters, in unmute">()

// The method also takes options.
expectTypeOf(
  operation('runs.step', 'POST /v1/test', {
    ...common,
    args: ['id', 'step'],
    input: (s) => ({ id: s.text, step: s.integer }),
    output: (s) => s.RunSchema,
  }),
).toEqualTypeOf<"the input does not fit the method's parameters, in runs.step">()

expectTypeOf(
  operation('activity', 'POST /v1/test', {
    ...common,
    options: ['all'],
    input: (s) => ({ all: s.SCOPE_FIELDS.all }),
    output: (s) => s.DaySchema.array(),
  }),
).toEqualTypeOf<"options must list exactly the fields of the method's last parameter, in activity">()

expectTypeOf(
  operation('unmute', 'POST /v1/test', {
    ...common,
    args: ['id'],
    input: (s) => ({ id: s.text }),
    output: (s) => s.DaySchema,
  }),
).toEqualTypeOf<"the method's result does not fit the output, in unmute">()

// @ts-expect-error: `Memory` has no such method.
operation('trust.missing', 'POST /v1/test', { ...common, output: (s) => s.DaySchema })
