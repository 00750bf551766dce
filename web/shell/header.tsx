import type { VNode } from 'preact'
import { useCell } from '../state/cell.js'
import { shortcutsOff } from '../state/keyboard.js'
import { go, linkTo, useRoute } from '../state/route.js'
import { hasRole, useSession } from '../state/session.js'
import { signOut } from '../state/token.js'
import { Button } from '../ui/button.js'
import { Dialog, Opener } from '../ui/dialog.js'
import { number } from '../ui/format.js'
import { Badge } from '../ui/layout.js'
import { Text } from '../ui/text.js'
import { ScopeOptions } from '../ui/trial.js'
import { VIEWS } from './views.js'

const SHORTCUTS = {
  '1 2 3 4 5': 'Go to a view',
  'j k': 'Move down or up a list',
  '[ ]': 'Turn the page',
  '/': 'Search',
  'p r': 'Promote or reject a candidate',
  b: 'Promote, and keep both',
  e: 'Edit',
  u: 'Undo the last decision',
  m: 'Mute or unmute a rule',
  t: 'Try a call or a request',
}

export function Header(): VNode {
  const { view } = useRoute()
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
          {(close) => <Account onClose={close} />}
        </Opener>
      </div>
    </header>
  )
}

function ScopePicker(): VNode {
  const { view } = useRoute()
  const { scope, scopes } = useSession()
  return (
    <select
      aria-label="Scope"
      value={scope ?? ''}
      onChange={(event) => go(linkTo(view, { scope: event.currentTarget.value }))}
    >
      <option value="">All scopes</option>
      <ScopeOptions scopes={scope === undefined || scopes.includes(scope) ? scopes : [scope, ...scopes]} />
    </select>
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
function Account({ onClose }: { onClose(): void }): VNode {
  const { me } = useSession()
  const isOff = useCell(shortcutsOff) !== undefined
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
        <input type="checkbox" checked={!isOff} onChange={() => shortcutsOff.set(isOff ? undefined : 'true')} />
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
