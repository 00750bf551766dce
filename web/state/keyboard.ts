import { pending } from './pending.js'
import { go } from './route.js'
import { shortcutsOff } from './stored.js'

const TYPING = 'input:not([type=checkbox]), textarea, select'
const REGION = '[tabindex="-1"]'
const EDITOR = '.details form'
/** These controls do the same whatever is being read, so a slow answer does not delay them. */
const CONSTANT = '.header *, [type=search]'

/** Keys that wait for the page to show what the earlier ones led to. */
const queue: string[] = []
/** The editor that was open when the last key acted. */
let lastEditor: Element | null = null

/** A shortcut presses the visible control that declares it, so a key can do nothing that the page does not offer. */
export function listenForShortcuts(): void {
  addEventListener('keydown', handleKey)
  // Whoever clicks, or goes back, has turned to something else.
  addEventListener('pointerdown', discardKeys)
  addEventListener('popstate', discardKeys)
  for (const count of Object.values(pending)) count.subscribe(pressNextSoon)
}

/** Forgets the keys that wait, since they were meant for a page that will not come. */
export function discardKeys(): void {
  queue.length = 0
}

function handleKey(event: KeyboardEvent): void {
  const { key, ctrlKey, metaKey, altKey, isComposing, repeat } = event
  if (key === 'Escape') discardKeys()
  if (shortcutsOff.value || ctrlKey || metaKey || altKey || isComposing || !/^\S$/.test(key) || areKeysTaken()) return
  const control = controlFor(key)
  const waits = queue.length > 0 || mustWait(control)
  // A key that is held down may move through a list, but must neither decide about all of it nor go on once let go.
  if (repeat && (waits || !control?.hasAttribute('data-repeats'))) return
  if (!waits && !control) return
  event.preventDefault()
  if (queue.length === 0) lastEditor = document.querySelector(EDITOR)
  queue.push(key)
  if (!waits) pressNext()
}

function pressNext(): void {
  const editor = document.querySelector(EDITOR)
  if (areKeysTaken() || (editor && editor !== lastEditor)) discardKeys()
  const [key] = queue
  if (key === undefined) return
  const control = controlFor(key)
  if (mustWait(control)) return
  queue.shift()
  lastEditor = editor
  if (control) press(control)
  pressNextSoon()
}

/** By the next task, the page has rendered and has sent the requests that follow from that. */
function pressNextSoon(): void {
  if (queue.length > 0) setTimeout(pressNext)
}

function press(control: HTMLElement): void {
  if (control.matches(TYPING)) control.focus()
  // A click on a link would take effect only after the next key.
  else if (control instanceof HTMLAnchorElement) go(control.hash, { replace: control.href === location.href })
  else control.click()
}

function controlFor(key: string): HTMLElement | undefined {
  return [...document.querySelectorAll<HTMLElement>('[aria-keyshortcuts]')].find(
    (each) => each.getAttribute('aria-keyshortcuts') === key && each.getClientRects().length > 0,
  )
}

function mustWait(control: HTMLElement | undefined): boolean {
  return pending.changes.value > 0 || (pending.reads.value > 0 && !control?.matches(CONSTANT))
}

/** Whether keys belong to a field or a dialog. */
function areKeysTaken(): boolean {
  return Boolean(document.activeElement?.matches(TYPING) || document.querySelector('dialog[open]'))
}

/**
 * A control that vanishes, as Save does once it has saved, would drop the focus at the top of the page. This hands it
 * to the nearest region around the control that is still there.
 */
export function keepFocus(root: HTMLElement): void {
  let trail: EventTarget[] = []
  root.addEventListener('focusin', (event) => {
    trail = event.composedPath()
  })
  new MutationObserver(() => {
    const [control, ...around] = trail.filter((each) => each instanceof HTMLElement)
    if (control?.isConnected !== false || document.activeElement !== document.body) return
    around.find((each) => each.isConnected && each.matches(REGION))?.focus({ preventScroll: true })
  }).observe(root, { childList: true, subtree: true })
}

/** Moves the focus on from the details to their title, so that a screen reader says what the next key will act on. */
export function focusTitle(): void {
  const title = document.activeElement?.matches('.details') && document.activeElement.querySelector('h2')
  if (!title) return
  title.tabIndex = -1
  title.focus({ preventScroll: true })
}
