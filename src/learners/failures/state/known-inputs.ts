// A tool that has accepted a value, or done without a field, refuses it only for some records.

import type { Part, Step } from '../../../calls/part.js'
import { digest } from '../../../events/digest.js'
import type { ScopeStore } from '../../../store/scope-store.js'
import type { Collection, DeepReadonly } from '../../../store/tables/documents.js'
import type { Blame } from '../classify/blame.js'

interface AcceptedInputs {
  /** The keys of the fields that every success had. Absent before the first. */
  always?: string[]
  /** By field, hashes of the values that have worked. */
  values: Record<string, string[]>
}

/** By a hash of the tool's name. */
const INPUTS: Collection<AcceptedInputs> = { name: 'inputs', empty: () => ({ values: {} }) }
/** A field with more values holds ids or names, which seldom come again. */
const MAX_VALUES = 16
const MAX_FIELDS = 48

/** Notes what a tool has accepted. It writes only when that is news. */
export async function noteInputs({ documents }: ScopeStore, step: Step): Promise<void> {
  const known = await documents.get(INPUTS, toolId(step))
  const fields = step.parts.filter(({ kind }) => kind === 'field').map(({ key }) => hash(key))
  const always = known.always?.filter((field) => fields.includes(field)) ?? fields
  const added = step.parts.filter((part) => part.kind === 'argument' && hasRoomFor(known, part))
  if (always.length === known.always?.length && added.length === 0) return
  const inputs = await documents.edit(INPUTS, toolId(step))
  inputs.always = always
  for (const part of added) {
    if (hasRoomFor(inputs, part)) inputs.values[hash(part.owner)] = [...valuesOf(inputs, part), hash(part.key)]
  }
}

/** Whether the tool has worked with the value that is blamed, or without the field that it asks for. */
export async function hasAccepted({ documents }: ScopeStore, { part, step, unless }: Blame): Promise<boolean> {
  if (!step) return false
  const inputs = await documents.get(INPUTS, toolId(step))
  if (unless) return unless.some((field) => inputs.always?.includes(hash(field)) === false)
  return valuesOf(inputs, part).includes(hash(part.key))
}

function hasRoomFor(inputs: DeepReadonly<AcceptedInputs>, part: Part): boolean {
  const values = valuesOf(inputs, part)
  if (values.length === 0) return Object.keys(inputs.values).length < MAX_FIELDS
  return values.length < MAX_VALUES && !values.includes(hash(part.key))
}

function valuesOf({ values }: DeepReadonly<AcceptedInputs>, { owner }: Part): readonly string[] {
  return values[hash(owner)] ?? []
}

function toolId({ words: [tool] }: Step): string {
  return hash(tool)
}

function hash(text: string | undefined): string {
  return digest(text).slice(0, 10)
}
