// An unsaved edit of a rule, and what the server makes of it.

import { useEffect, useRef, useState } from 'preact/hooks'
import { api } from '../../api/index.js'
import type { Binding, Ref, RuleTrial } from '../../api/types.js'
import { type Query, useQuery } from '../../api/use-query.js'
import { type BindingDraft, bindingOfDraft, draftOfBinding, isUnfinished } from './binding-draft.js'

/** What an edit can change, in an item or in an entry of a rules file. */
export interface Editable {
  text: string
  bindings?: Binding[]
  strict?: boolean
}

export interface RuleDraft {
  text: string
  bindings: BindingDraft[]
  strict: boolean
  /** The rule when the edit began. */
  base: Editable
}

/** Longer than the gap between two keys of a word. */
const TYPING_PAUSE_MS = 300

export function draftOf({ text, bindings = [], strict = false }: Editable): RuleDraft {
  return { text, strict, bindings: bindings.map(draftOfBinding), base: { text, bindings, strict } }
}

/** What the form shows, as it would be saved. */
export function contentOf({ text, bindings, strict }: RuleDraft): Required<Editable> {
  return { text, bindings: bindings.map(bindingOfDraft), strict: strict && bindings.length > 0 }
}

export function isChanged(draft: RuleDraft, rule: Editable): boolean {
  return JSON.stringify(contentOf(draft)) !== JSON.stringify(contentOf(draftOf(rule)))
}

/** The rule as a draft would leave it, once typing pauses. Undefined while there is no change, or a field is empty. */
export function useDraftTrial(ref: Ref, rule: Editable, draft: RuleDraft | undefined): Query<RuleTrial> | undefined {
  const content = draft && isChanged(draft, rule) && !draft.bindings.some(isUnfinished) ? contentOf(draft) : undefined
  const text = content?.text === rule.text ? undefined : content?.text
  const request = content && api('page.rule', { id: ref.id, bindings: content.bindings, text }, ref.scope)
  const [settled, setSettled] = useState<string>()
  useEffect(() => {
    const timer = setTimeout(() => setSettled(request?.key), TYPING_PAUSE_MS)
    return () => clearTimeout(timer)
  }, [request?.key])
  const isTyping = settled !== request?.key
  const query = useQuery(isTyping ? undefined : request, { keep: true, once: true })
  const isLoading = isTyping || query.isLoading
  // The last answer stays while the next is awaited, unless it was for an edit that has ended.
  const answered = useRef<Editable | undefined>(undefined)
  if (request && !isLoading) answered.current = draft?.base
  return request && { ...query, isLoading, data: answered.current === draft?.base ? query.data : undefined }
}
