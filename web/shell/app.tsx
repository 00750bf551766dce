import type { VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { api, identify } from '../api/index.js'
import type { Me } from '../api/types.js'
import { useQuery } from '../api/use-query.js'
import { notice } from '../state/notice.js'
import { linkTo, route } from '../state/route.js'
import { hasRole, SessionContext, useSession } from '../state/session.js'
import { offeredToken, shortcutsOff, token } from '../state/stored.js'
import { Empty } from '../ui/layout.js'
import { Loaded, PageError } from '../ui/loaded.js'
import { Header } from './header.js'
import { SignIn, SignInByLink } from './sign-in.js'
import { VIEWS, type View } from './views.js'

export function App(): VNode {
  const latest = notice.value
  return (
    <div class={shortcutsOff.value ? 'app keyless' : 'app'}>
      <Page />
      <div class="notice" role="status">
        {latest && <p key={latest.serial}>{latest.text}</p>}
      </div>
    </div>
  )
}

function Page(): VNode {
  if (offeredToken.value) return <SignInByLink offered={offeredToken.value} />
  return token.value ? <SignedIn key={token.value} bearer={token.value} /> : <SignIn />
}

function SignedIn({ bearer }: { bearer: string }): VNode {
  const query = useQuery(identify(bearer), { background: true })
  return (
    <Loaded query={query}>
      {(me) => (
        <PageError.Provider value={query.error}>
          <Workspace me={me} />
        </PageError.Provider>
      )}
    </Loaded>
  )
}

function Workspace({ me }: { me: Me }): VNode {
  const { scope } = route.value.params
  const status = useQuery(api('status', {}, scope), { background: true })
  const whole = useQuery(scope === undefined ? undefined : api('status', {}), { background: true })
  // The list stays while another scope is read, so that arrow keys can go on through the picker.
  const known = useRef<string[]>([])
  const scopes = (scope === undefined ? status : whole).data?.scopes ?? known.current
  known.current = scopes
  return (
    <SessionContext.Provider value={{ me, scope, scopes, status }}>
      <Header />
      <Main />
    </SessionContext.Provider>
  )
}

/** The view that the address names. Going to another moves the focus to it, as loading a page would. */
function Main(): VNode {
  const { view: name } = route.value
  const { scope } = useSession()
  const view = VIEWS.find((each) => each.name === name)
  const title = view?.title ?? 'Not found'
  const heading = useRef<HTMLHeadingElement>(null)
  const shown = useRef(name)
  useLayoutEffect(() => {
    document.title = `${title} · Hardwon`
    if (shown.current !== name) heading.current?.focus()
    shown.current = name
  }, [name, title])
  return (
    <main tabIndex={-1}>
      <h1 class="unseen" ref={heading} tabIndex={-1}>
        {title}
      </h1>
      <Guarded key={`${name} ${scope}`} view={view} />
    </main>
  )
}

function Guarded({ view }: { view: View | undefined }): VNode {
  const { me } = useSession()
  if (view && hasRole(me, view.role)) return <view.Body />
  return (
    <Empty title={view ? `${view.title} needs a ${view.role}’s token` : 'There is no such page'}>
      <p>
        <a href={linkTo('overview')}>Go to the overview</a>
      </p>
    </Empty>
  )
}
