import { signal } from '@preact/signals'

const SHOWN_MS = 4000

/** The latest thing that was done. The serial number has a screen reader say the same words again. */
export const notice = signal<{ text: string; serial: number }>()

let serial = 0
let timer: number | undefined

/** Tells what has just been done, to the eye and to a screen reader. */
export function announce(text: string): void {
  notice.value = { text, serial: serial++ }
  clearTimeout(timer)
  timer = window.setTimeout(() => (notice.value = undefined), SHOWN_MS)
}
