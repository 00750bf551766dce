import type { VNode } from 'preact'
import { api } from '../../api/index.js'
import type { InputOf, RulePage } from '../../api/types.js'
import { useQuery } from '../../api/use-query.js'
import { go, linkWith, type Params, route, selection, wholeNumber } from '../../state/route.js'
import { useSession } from '../../state/session.js'
import { Button } from '../../ui/button.js'
import { Choices, Search } from '../../ui/filters.js'
import { capital } from '../../ui/format.js'
import { Empty } from '../../ui/layout.js'
import { PAGE_ROWS, Pager } from '../../ui/pager.js'
import { Split } from '../../ui/split.js'
import { Details } from '../details.js'
import { RuleSummary } from './summary.js'
import { TryCall } from './try-call.js'

/** A cursor leads only forwards, so the way back from each page is noted on the way there. */
const pageBefore = new Map<string, Params>()

export function Rules(): VNode {
  const { params } = route.value
  const { status, search, after } = params
  const session = useSession()
  // The address may hold any status. The server refuses one that does not exist.
  const asked = {
    all: true,
    ...(status === 'muted' ? { muted: true } : { status }),
    search,
    after,
    limit: PAGE_ROWS,
  } as InputOf<'rulePage'>
  const query = useQuery(api('rulePage', asked, session.scope), { keep: true })
  const rows = query.data?.rules ?? []
  const selected = selection()
  const counts = search ? undefined : session.status.data
  const amounts = counts && { ...counts.rules, muted: counts.mutedRules }
  const statuses = (['active', 'watching', 'retired', 'muted'] as const).map((value) => ({
    name: capital(value),
    value,
    amount: amounts?.[value],
  }))
  const header = (
    <div class="filters">
      <Search label="Search rules" />
      <Button shortcut="t" onPress={() => go(linkWith({ id: undefined, in: selected?.scope, try: 'call' }))}>
        Try a call
      </Button>
      <Choices label="Status" param="status" choices={[{ name: 'All' }, ...statuses]} />
    </div>
  )
  return (
    <Split
      name="Rules"
      header={header}
      query={query}
      rows={rows}
      selected={selected}
      summary={(rule) => <RuleSummary rule={rule} />}
      empty={<NoRules isFiltered={Boolean(status ?? search ?? after)} />}
      pager={query.data && <CursorPager page={query.data} isLoading={query.isKept === true} />}
    >
      {selected ? <Details of={selected} /> : params.try && <TryCall />}
    </Split>
  )
}

function CursorPager({ page: { rules, total, next }, isLoading }: { page: RulePage; isLoading: boolean }): VNode {
  const { scope, status, search, after, from } = route.value.params
  const pageAt = (cursor: string | undefined): string => JSON.stringify([scope, status, search, cursor])
  if (next && !isLoading) pageBefore.set(pageAt(next), { after, from })
  return (
    <Pager
      shown={rules.length}
      total={total}
      previous={pageBefore.get(pageAt(after))}
      next={next ? { after: next, from: String(wholeNumber(from) + rules.length) } : undefined}
      isLoading={isLoading}
    />
  )
}

function NoRules({ isFiltered }: { isFiltered: boolean }): VNode {
  if (isFiltered) return <Empty title="No rule matches" />
  return (
    <Empty title="No rules yet">
      <p>
        A rule begins when a call fails for a lasting reason. <code>hardwon learn</code> finds them in your agents’
        logs.
      </p>
    </Empty>
  )
}
