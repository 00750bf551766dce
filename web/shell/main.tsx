import type { VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { linkTo, useRoute } from '../state/route.js'
import { hasRank, useSession } from '../state/session.js'
import { Empty } from '../ui/layout.js'
import { VIEWS, type View } from './views.js'

/** The view that the address names. Going to another moves the focus to it, as loading a page would. */
export function Main(): VNode {
  const { view: name } = useRoute()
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
  if (view && hasRank(me, view.rank)) return <view.Body />
  return (
    <Empty title={view ? `${view.title} needs a ${view.rank}’s token` : 'There is no such page'}>
      <p>
        <a href={linkTo('overview')}>Go to the overview</a>
      </p>
    </Empty>
  )
}
