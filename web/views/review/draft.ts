import type { Binding, Item, ReviewOptions } from '../../api/types.js'

/** A binding as a form holds it: the command that is held, and the other words that its type needs. */
export interface BindingDraft {
  type: Binding['type']
  command: string
  other: string
}

export interface Draft {
  text: string
  bindings: BindingDraft[]
  strict: boolean
}

export function draftOf({ text, bindings = [], strict = false }: Item): Draft {
  return { text, strict, bindings: bindings.map(bindingDraftOf) }
}

/** Only what was changed, since new words bring their own bindings unless some are given. */
export function changesOf(draft: Draft, item: Item): ReviewOptions {
  const before = draftOf(item)
  const isRebound = JSON.stringify(draft.bindings) !== JSON.stringify(before.bindings)
  const strict = draft.strict && draft.bindings.length > 0
  return {
    ...(draft.text !== before.text && { text: draft.text }),
    ...(isRebound && { bindings: draft.bindings.map(bindingOf) }),
    ...(strict !== before.strict && { strict }),
  }
}

function bindingDraftOf(binding: Binding): BindingDraft {
  const { type } = binding
  if (type === 'order') return { type, command: binding.before, other: binding.first }
  return { type, command: binding.command, other: type === 'require' ? binding.flag : (binding.instead ?? '') }
}

function bindingOf({ type, command, other }: BindingDraft): Binding {
  if (type === 'order') return { type, before: command, first: other }
  return type === 'require' ? { type, command, flag: other } : { type, command, instead: other || undefined }
}
