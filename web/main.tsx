import { render } from 'preact'
import { refresh } from './api/use-query.js'
import { App } from './shell/app.js'
import { handleShortcut, keepFocus } from './state/keyboard.js'
import { followAddress } from './state/route.js'

const root = document.getElementById('app') as HTMLElement

followAddress()
keepFocus(root)
addEventListener('hashchange', followAddress)
addEventListener('keydown', handleShortcut)
// Agents go on working while the tab is hidden.
document.addEventListener('visibilitychange', () => document.hidden || refresh())
render(<App />, root)
