import type { ComponentChildren, VNode } from 'preact'

interface FormProps {
  label: string
  class?: string
  children: ComponentChildren
  onSubmit(): void
  onCancel?(): void
}

/** A form that stays on the page. Ctrl+Enter submits it from a text area, and Escape cancels it. */
export function Form({ label, class: look = 'form', children, onSubmit, onCancel }: FormProps): VNode {
  return (
    <form
      class={look}
      aria-label={label}
      onSubmit={(event) => {
        event.preventDefault()
        onSubmit()
      }}
      onKeyDown={({ key, ctrlKey, metaKey, isComposing, currentTarget }) => {
        if (key === 'Enter' && (ctrlKey || metaKey)) currentTarget.requestSubmit()
        if (key === 'Escape' && !isComposing) onCancel?.()
      }}
    >
      {children}
    </form>
  )
}

interface FieldProps {
  label: string
  value: string
  onChange(value: string): void
  placeholder?: string
  isCode?: boolean
  isOptional?: boolean
  isSecret?: boolean
  /** Makes it a text area. */
  rows?: number
  /** In a text area, Enter submits the form, and Shift+Enter begins a line. */
  submitsOnEnter?: boolean
  /** Only a screen reader gets the label. */
  isBare?: boolean
}

export function Field(props: FieldProps): VNode {
  const { label, value, onChange, placeholder, isCode, isOptional, isSecret, rows, submitsOnEnter, isBare } = props
  const shared = {
    value,
    placeholder,
    class: isCode ? 'mono' : undefined,
    required: !isOptional,
    spellcheck: !isCode,
    autocomplete: 'off',
    autocapitalize: isCode ? ('off' as const) : undefined,
    onInput: (event: Event) => onChange((event.currentTarget as HTMLInputElement).value),
  }
  const line = isSecret ? <input {...shared} type="password" /> : <input {...shared} type="text" />
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: either branch is one
    <label class="field">
      <span class={isBare ? 'unseen' : undefined}>{label}</span>
      {rows ? (
        <textarea {...shared} rows={rows} dir="auto" onKeyDown={submitsOnEnter ? submitOnEnter : undefined} />
      ) : (
        line
      )}
    </label>
  )
}

function submitOnEnter(event: KeyboardEvent): void {
  if (event.key !== 'Enter' || event.shiftKey || event.ctrlKey || event.metaKey || event.isComposing) return
  event.preventDefault()
  ;(event.currentTarget as HTMLTextAreaElement).form?.requestSubmit()
}

interface SelectProps<Value> {
  label: string
  value: Value
  options: Value[]
  nameOf(option: Value): string
  onChange(value: Value): void
  /** Only a screen reader gets the label. */
  isBare?: boolean
}

export function Select<Value extends string>(props: SelectProps<Value>): VNode {
  const { label, value, options, nameOf, onChange, isBare } = props
  const select = (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value as Value)}>
      {options.map((option) => (
        <option key={option} value={option}>
          {nameOf(option)}
        </option>
      ))}
    </select>
  )
  if (isBare) return select
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: `select` is one
    <label class="field">
      {label}
      {select}
    </label>
  )
}
