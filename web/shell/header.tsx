import type { VNode } from 'preact'
import { go, linkTo, useRoute } from '../state/route.js'
import { hasRank, useSession } from '../state/session.js'
import { Opener } from '../ui/dialog.js'
import { number } from '../ui/format.js'
import { Badge } from '../ui/layout.js'
import { ScopeOptions } from '../ui/scope-field.js'
import { Account } from './account.js'
import { Brand } from './brand.js'
import { VIEWS } from './views.js'

export function Header(): VNode {
  const { view } = useRoute()
  const { me, status } = useSession()
  const waiting = status.data?.pendingReviews ?? 0
  const offered = VIEWS.filter(({ rank }) => hasRank(me, rank))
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
