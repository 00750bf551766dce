import { computed } from '@preact/signals'
import { render } from 'preact'
import { refresh } from './api/use-query.js'
import { App } from './shell/app.js'
import { keepFocus, listenForShortcuts } from './state/keyboard.js'
import { followAddress, route } from './state/route.js'

const root = document.getElementById('app') as HTMLElement
/** Where the page is, apart from what changes with each key: the selection and the search. */
const place = computed(() => {
  const { id, in: within, search, ...params } = route.value.params
  return JSON.stringify([route.value.view, params])
})

followAddress()
keepFocus(root)
addEventListener('hashchange', followAddress)
listenForShortcuts()
// Agents and the command line go on working, so whenever a person looks anew, everything is read again.
place.subscribe(refresh)
addEventListener('focus', refresh)
document.addEventListener('visibilitychange', () => document.hidden || refresh())
render(<App />, root)
