import { signal } from '@preact/signals'

/** Progress is shown until the next notice tells how it ended. */
const SHOWN_MS = { success: 4000, failure: 15_000, progress: undefined }

/** The latest thing that was done. The serial number has a screen reader say the same words again. */
export const notice = signal<{ text: string; serial: number }>()

let serial = 0
let timer: number | undefined

/** Tells what has just been done, to the eye and to a screen reader. */
export function announce(text: string, kind: keyof typeof SHOWN_MS = 'success'): void {
  notice.value = { text, serial: serial++ }
  clearTimeout(timer)
  if (SHOWN_MS[kind]) timer = window.setTimeout(() => (notice.value = undefined), SHOWN_MS[kind])
}
