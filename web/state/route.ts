import { signal } from '@preact/signals'
import type { Ref } from '../api/types.js'
import { offerToken } from './stored.js'

export type Params = Record<string, string | undefined>

/** All that a link holds. It is in the URL's fragment, so no server or proxy logs what was searched for. */
interface Route {
  view: string
  params: Params
}

const HOME = 'overview'

/** Where the page is. `go` changes it. */
export const route = signal<Route>({ view: HOME, params: {} })

/** What a list has selected where the address selects nothing. It lasts until the next link is followed. */
export const defaultSelection = signal<Ref>()

/** Reads the address. A token in it is taken, and removed from the address at once. */
export function followAddress(): void {
  const [, view, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? []
  const { token: given, ...params } = Object.fromEntries([...new URLSearchParams(query)].filter(([, value]) => value))
  const next = { view: view || HOME, params }
  if (given) {
    history.replaceState(null, '', hrefOf(next))
    offerToken(given)
  }
  route.value = next
  defaultSelection.value = undefined
}

/** A link to a view, in the same scope. */
export function linkTo(view: string, params: Params = {}): string {
  return hrefOf({ view, params: { scope: route.value.params.scope, ...params } })
}

/** A link to this view, with some parameters changed. */
export function linkWith(changes: Params): string {
  const { view, params } = route.value
  return hrefOf({ view, params: { ...params, ...changes } })
}

/** Follows a link. With `replace`, Back skips the place that is left. */
export function go(href: string, { replace = false } = {}): void {
  history[replace ? 'replaceState' : 'pushState'](null, '', href)
  followAddress()
}

/** Returns a test of whether the page is still where it is now. A slow answer must not move a person who has gone on. */
export function watchPlace(): () => boolean {
  const before = route.value
  return () => route.value === before
}

/** The parameters that select a thing, or nothing. */
export function selecting(ref: Ref | undefined): Params {
  return { id: ref?.id, in: ref?.scope }
}

/** What the address selects, or else the list. */
export function selection(): Ref | undefined {
  const { id, in: within, scope } = route.value.params
  return id ? { id, scope: within ?? scope } : defaultSelection.value
}

/** A parameter that counts rows. Anyone may have typed it. */
export function wholeNumber(text: string | undefined): number {
  return /^\d{1,9}$/.test(text ?? '') ? Number(text) : 0
}

function hrefOf({ view, params }: Route): string {
  const query = new URLSearchParams(Object.entries(params).flatMap(([name, value]) => (value ? [[name, value]] : [])))
  return `#/${view}${query.size > 0 ? `?${query}` : ''}`
}
