import type { VNode } from 'preact'
import { go, linkTo, linkWith, route, selecting } from '../state/route.js'
import { hasRole, useSession } from '../state/session.js'
import { shortcutsOff, signOut } from '../state/stored.js'
import { abbreviate } from '../ui/abbreviate.js'
import { Button } from '../ui/button.js'
import { Dialog, Opener, useClose } from '../ui/dialog.js'
import { Select } from '../ui/form.js'
import { number } from '../ui/format.js'
import { Badge } from '../ui/layout.js'
import { FIRST_PAGE } from '../ui/pager.js'
import { legible, Text } from '../ui/text.js'
import { VIEWS } from './views.js'

/** As many as the closed picker has room for on a phone. */
const PICKER_CHARS = 24

const SHORTCUTS = {
  '1 2 3 4 5 6': 'Go to a view',
  'j k': 'Move down or up a list',
  '[ ]': 'Turn the page',
  '/': 'Search',
  'p r': 'Promote or reject a candidate',
  b: 'Promote, and keep both',
  x: 'Mark a candidate',
  a: 'Promote the marked candidates',
  e: 'Edit',
  u: 'Undo the last decision',
  m: 'Mute or unmute a rule',
  t: 'Try a call or a request',
}

export function Header(): VNode {
  const { view } = route.value
  const { me, status } = useSession()
  const waiting = status.data?.pendingReviews ?? 0
  const offered = VIEWS.filter(({ role }) => hasRole(me, role))
  return (
    <header class="header">
      <Brand />
      <nav aria-label="Views">
        {offered.map(({ name, title }, at) => (
          <a key={name} href={linkTo(name)} aria-current={name === view && 'page'} aria-keyshortcuts={String(at + 1)}>
            {title} {name === 'review' && waiting > 0 && <span class="amount">{number(waiting)}</span>}
          </a>
        ))}
      </nav>
      <div class="context">
        {me.state === 'frozen' && <Badge tone="warn">Frozen</Badge>}
        <ScopePicker />
        <Opener name="Help" tone="ghost" shortcut="?">
          <Account />
        </Opener>
      </div>
    </header>
  )
}

function ScopePicker(): VNode {
  const { scope = '', scopes } = useSession()
  const offered = scope === '' || scopes.includes(scope) ? scopes : [scope, ...scopes]
  const pick = (picked: string): void => go(linkWith({ ...FIRST_PAGE, ...selecting(undefined), scope: picked }))
  // The open list has room for whole names.
  const nameOf = (each: string): string =>
    legible(each === scope ? abbreviate(each, scopes, PICKER_CHARS) : each) || 'All scopes'
  return (
    <span class="picker" title={legible(scope) || undefined}>
      <Select label="Scope" value={scope} options={['', ...offered]} nameOf={nameOf} onChange={pick} isBare />
    </span>
  )
}

export function Brand(): VNode {
  return (
    <span class="brand">
      <img src="page/icon.svg" alt="" width="22" height="22" />
      <span>Hardwon</span>
    </span>
  )
}

/** The keys, and who is signed in. */
function Account(): VNode {
  const onClose = useClose()
  const { me } = useSession()
  const isOff = shortcutsOff.value !== undefined
  return (
    <Dialog title="Shortcuts and account" onClose={onClose}>
      <dl class="shortcuts">
        {Object.entries(SHORTCUTS).map(([keys, effect]) => (
          <div key={keys}>
            <dt>{effect}</dt>
            <dd>
              {keys.split(' ').map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
      <label class="check">
        <input type="checkbox" checked={!isOff} onChange={() => (shortcutsOff.value = isOff ? undefined : 'true')} />
        Use single-key shortcuts
      </label>
      <p class="quiet">
        Signed in as <Text>{me.source}</Text>, with the role of {me.role}.
      </p>
      <div class="actions">
        <Button onPress={() => signOut()}>Sign out</Button>
        <Button tone="primary" onPress={onClose}>
          Close
        </Button>
      </div>
    </Dialog>
  )
}
