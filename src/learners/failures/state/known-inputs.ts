// What each JSON tool or HTTP client has accepted. If it later refuses such a value, or asks for a field that it has done without,
// the refusal depends on the record and not on the input alone.

import type { Step } from '../../../calls/part.js'
import { digest } from '../../../events/digest.js'
import type { Collection } from '../../../store/tables/documents.js'
import type { ScopeStore } from '../../../store/transaction.js'
import type { Blame } from '../classify/blame.js'

interface AcceptedInputs {
  /** The keys of the fields that every success had. Absent before the first. */
  always?: string[]
  /** By field, hashes of the values that have worked. */
  values: Record<string, string[]>
  /** Hashes of the formats and routes that have worked. */
  forms?: string[]
}

/** By a hash of the tool's name. */
const INPUTS: Collection<AcceptedInputs> = { name: 'inputs', empty: () => ({ values: {} }) }
/** A field with more values holds ids or names, which seldom come again. */
const MAX_VALUES = 16
const MAX_FIELDS = 48
const MAX_FORMS = 200

/** Notes the fields and values that worked in these steps. */
export async function noteInputs({ documents }: ScopeStore, steps: readonly Step[]): Promise<void> {
  for (const { words, parts } of steps) {
    if (!parts.some(({ kind }) => kind === 'tool' || kind === 'route')) continue
    const inputs = await documents.edit(INPUTS, hash(words[0]))
    const forms = parts.filter(({ kind }) => kind === 'format' || kind === 'route').map(({ key }) => hash(key))
    if (forms.length > 0) inputs.forms = [...new Set([...(inputs.forms ?? []), ...forms])].slice(-MAX_FORMS)
    const fields = parts.filter(({ kind }) => kind === 'field').map(({ key }) => hash(key))
    inputs.always = inputs.always?.filter((field) => fields.includes(field)) ?? fields
    for (const { owner, key } of parts.filter(({ kind }) => kind === 'argument')) {
      const field = hash(owner)
      const known = inputs.values[field]
      const hasRoom = known ? known.length < MAX_VALUES : Object.keys(inputs.values).length < MAX_FIELDS
      if (hasRoom) inputs.values[field] = [...new Set(known).add(hash(key))]
    }
  }
}

/** Whether the tool has worked with the value, format or route that is blamed, or without the field that it asks for. */
export async function hasAccepted({ documents }: ScopeStore, { part, step, unless }: Blame): Promise<boolean> {
  if (!step) return false
  const inputs = await documents.get(INPUTS, hash(step.words[0]))
  if (unless) return unless.some((field) => inputs.always?.includes(hash(field)) === false)
  if (part.kind === 'format' || part.kind === 'route') return inputs.forms?.includes(hash(part.key)) ?? false
  return inputs.values[hash(part.owner)]?.includes(hash(part.key)) ?? false
}

function hash(text: string | undefined): string {
  return digest(text).slice(0, 10)
}
