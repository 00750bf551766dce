import type { ComponentChildren, VNode } from 'preact'

interface ButtonProps {
  children: ComponentChildren
  /** Without it, the button submits its form. */
  onPress?(): void
  tone?: 'primary' | 'danger' | 'ghost'
  shortcut?: string
  /** Holding the shortcut down presses it again and again. */
  repeats?: boolean
  /** It ignores presses but, unlike a disabled button, keeps the focus. */
  isOff?: boolean
  /** For a screen reader, where the words alone do not say what it acts on. */
  label?: string
}

export function Button({ children, onPress, tone, shortcut, repeats, isOff, label }: ButtonProps): VNode {
  return (
    <button
      type={onPress ? 'button' : 'submit'}
      class={`button ${tone ?? ''}`}
      aria-label={label}
      aria-disabled={isOff}
      aria-keyshortcuts={shortcut}
      data-repeats={repeats || undefined}
      onClick={(event) => (isOff ? event.preventDefault() : onPress?.())}
    >
      {children}
      {shortcut && <Key name={shortcut} />}
    </button>
  )
}

/** A screen reader has the shortcut from the control itself. */
export function Key({ name }: { name: string }): VNode {
  return (
    <span class="key" aria-hidden="true">
      {name}
    </span>
  )
}
