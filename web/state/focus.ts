const REGION = '[tabindex="-1"]'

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
