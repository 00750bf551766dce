import { acceptName } from '../../events/intake.js'
import { redactValue } from '../../events/redaction/redact.js'
import type { Memory } from '../memory.js'
import { type CustomOperationName, OPERATIONS, type OperationName } from '../operations/index.js'
import type { Operation } from '../operations/operation.js'
import type { ScopedClient } from './scoped-client.js'

type Generated = Exclude<OperationName, CustomOperationName>
type GroupOf<Name> = Name extends `${infer Group}.${string}` ? Group : never
type MemberOf<Name, Group extends string> = Name extends `${Group}.${infer Member}` ? Member : never

/** The part of `Memory` that the table describes. */
export type TableMethods = Pick<Memory, Generated & keyof Memory> & {
  [Group in GroupOf<Generated>]: Pick<Memory[Group], MemberOf<Generated, Group> & keyof Memory[Group]>
}

/** A method for each ordinary operation, which redacts its arguments and sends them in one request. */
export function tableMethods(client: ScopedClient): TableMethods {
  const methods: Record<string, object> = {}
  for (const operation of OPERATIONS.filter(({ isCustom }) => !isCustom)) {
    const method = async (...values: unknown[]): Promise<unknown> =>
      client.send(operation.name as Generated, redactedInput(operation, values) as never)
    const [key = '', member] = operation.name.split('.')
    methods[key] = member ? { ...methods[key], [member]: method } : method
  }
  return methods as TableMethods
}

/** Only the fields that the entry lists leave this machine. */
function redactedInput({ args = [], options = [], names = {} }: Operation, values: unknown[]): object {
  const last = values[args.length] as Record<string, unknown> | undefined
  const input: Record<string, unknown> = {}
  for (const [at, field] of [...args, ...options].entries()) {
    const value = at < args.length ? values[at] : (last?.[field] ?? undefined)
    const noun = names[field]
    input[field] = noun && value ? acceptName(value, noun) : redactValue(value)
  }
  return input
}
