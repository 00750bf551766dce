import { storedCell } from './cell.js'

/** Single keys can be switched off, since speech input types them by accident. */
export const shortcutsOff = storedCell('shortcuts-off')

const TYPING = 'input:not([type=checkbox]), textarea, select'

/** A shortcut presses the visible control that declares it, so a key can do nothing that the page does not offer. */
export function obeyShortcut(event: KeyboardEvent): void {
  const { key, target, ctrlKey, metaKey, altKey, isComposing, repeat } = event
  if (shortcutsOff.get() || ctrlKey || metaKey || altKey || isComposing) return
  if ((target instanceof Element && target.matches(TYPING)) || document.querySelector('dialog[open]')) return
  const control = [...document.querySelectorAll<HTMLElement>('[aria-keyshortcuts]')].find(
    (each) => each.getAttribute('aria-keyshortcuts') === key && each.getClientRects().length > 0,
  )
  // A key that is held down may move through a list, but must not decide about all of it.
  if (!control || (repeat && !control.hasAttribute('data-repeats'))) return
  event.preventDefault()
  if (control.matches(TYPING)) control.focus()
  else control.click()
}
