import type { VNode } from 'preact'
import { api } from '../api/index.js'
import type { Me } from '../api/types.js'
import { useQuery } from '../api/use-query.js'
import { useCell } from '../state/cell.js'
import { notice } from '../state/notice.js'
import { useRoute } from '../state/route.js'
import { SessionContext } from '../state/session.js'
import { shortcutsOff } from '../state/shortcuts.js'
import { token } from '../state/token.js'
import { Loaded, Outage } from '../ui/loaded.js'
import { Header } from './header.js'
import { Main } from './main.js'
import { SignIn } from './sign-in.js'

export function App(): VNode {
  const bearer = useCell(token)
  const latest = useCell(notice)
  return (
    <div class={useCell(shortcutsOff) ? 'app keyless' : 'app'}>
      {bearer ? <SignedIn key={bearer} /> : <SignIn />}
      <div class="notice" role="status">
        {latest && <p key={latest.serial}>{latest.text}</p>}
      </div>
    </div>
  )
}

function SignedIn(): VNode {
  const query = useQuery(api('me', {}))
  return (
    <Loaded query={query}>
      {(me) => (
        <Outage.Provider value={query.error}>
          <Workspace me={me} />
        </Outage.Provider>
      )}
    </Loaded>
  )
}

function Workspace({ me }: { me: Me }): VNode {
  const { scope } = useRoute().params
  const status = useQuery(api('status', {}, scope))
  const whole = useQuery(scope === undefined ? undefined : api('status', {}), { once: true })
  const scopes = (whole.data ?? status.data)?.scopes ?? []
  return (
    <SessionContext.Provider value={{ me, scope, scopes, status }}>
      <Header />
      <Main />
    </SessionContext.Provider>
  )
}
