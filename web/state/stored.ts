import { type Signal, signal } from '@preact/signals'
import { orUndefined } from '../../src/events/errors.js'

/** The bearer token, kept for this origin so that a link works in a new tab. */
export const token = storedSignal('hardwon.token')

/** Single keys can be switched off, since speech input types them by accident. */
export const shortcutsOff = storedSignal('hardwon.shortcuts-off')

/** Why the server refused the last token. */
export const refusal = signal<string>()

export function signOut(reason?: string): void {
  refusal.value = reason
  token.value = undefined
}

/** A value that this browser keeps, and shares between its tabs. Where storage is refused, it lasts as the tab does. */
function storedSignal(key: string): Signal<string | undefined> {
  const read = (): string | undefined => orUndefined(() => localStorage.getItem(key)) ?? undefined
  const stored = signal(read())
  addEventListener('storage', () => {
    stored.value = read()
  })
  stored.subscribe((value) => {
    if (value === read()) return
    orUndefined(() => (value === undefined ? localStorage.removeItem(key) : localStorage.setItem(key, value)))
  })
  return stored
}
