import { type Signal, signal } from '@preact/signals'
import { orUndefined } from '../../src/events/errors.js'

/** The bearer token, kept for this origin so that a link works in a new tab. */
export const token = storedSignal('hardwon.token')

/** Single keys can be switched off, since speech input types them by accident. */
export const shortcutsOff = storedSignal('hardwon.shortcuts-off')

/** Why the server refused the last token. */
export const refusal = signal<string>()

/** A link's token, while the server is asked whether it is still good. */
export const offeredToken = signal<string>()

/** Takes a link's token. Links outlive their tokens, so one that would replace a sign-in is checked first. */
export function offerToken(given: string): void {
  if (token.value && token.value !== given) offeredToken.value = given
  else token.value = given
}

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
