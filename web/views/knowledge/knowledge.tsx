import type { VNode } from 'preact'
import { api } from '../../api/index.js'
import type { InputOf } from '../../api/types.js'
import { useQuery } from '../../api/use-query.js'
import { go, linkWith, selecting, selectionOf, useRoute, wholeNumber } from '../../state/route.js'
import { useSession } from '../../state/session.js'
import { Choices, Search } from '../../ui/filters.js'
import { Empty } from '../../ui/layout.js'
import { Loaded } from '../../ui/loaded.js'
import { OffsetPager, PAGE_ROWS } from '../../ui/pager.js'
import { Rows, Split } from '../../ui/split.js'
import { Details } from '../details.js'
import { Reflexes } from './reflexes.js'
import { ItemSummary } from './summary.js'

const KINDS = [
  { name: 'All' },
  { name: 'Procedures', value: 'procedure' },
  { name: 'Lessons', value: 'lesson' },
  { name: 'Facts', value: 'fact' },
  { name: 'Reflexes', value: 'reflex' },
]

export function Knowledge(): VNode {
  const kinds = <Choices label="Kind" param="kind" choices={KINDS} also={{ ...selecting(undefined), try: undefined }} />
  return useRoute().params.kind === 'reflex' ? <Reflexes kinds={kinds} /> : <Items kinds={kinds} />
}

/** Procedures, lessons and facts. */
function Items({ kinds }: { kinds: VNode }): VNode {
  const { params } = useRoute()
  const { kind, search, status = 'active' } = params
  const from = wholeNumber(params.from)
  // The address may hold any status or kind. The server refuses those that do not exist.
  const asked = { all: true, status, kind, search, offset: from, limit: PAGE_ROWS + 1 } as InputOf<'knowledge'>
  const query = useQuery(api('knowledge', asked, useSession().scope), { keep: true })
  const rows = query.data?.slice(0, PAGE_ROWS) ?? []
  const selected = selectionOf(params) ?? rows[0]
  const list = (
    <>
      <div class="filters">
        <Search label="Search knowledge" />
        <select
          aria-label="Status"
          value={status}
          onChange={(event) => go(linkWith({ status: event.currentTarget.value, from: undefined }))}
        >
          <option value="active">Active</option>
          <option value="superseded">Superseded</option>
          <option value="rejected">Rejected</option>
        </select>
        {kinds}
      </div>
      <Loaded query={query}>
        {(found) => (
          <>
            {rows.length === 0 && <NoItems kind={kind} isFiltered={Boolean(search || from) || status !== 'active'} />}
            <Rows rows={rows} selected={selected} isLoading={query.isLoading}>
              {(item) => <ItemSummary item={item} />}
            </Rows>
            <OffsetPager from={from} rows={found.length} isLoading={query.isLoading} />
          </>
        )}
      </Loaded>
    </>
  )
  return (
    <Split name="Knowledge" list={list} rows={rows} selected={selected}>
      {selected && <Details of={selected} />}
    </Split>
  )
}

function NoItems({ kind, isFiltered }: { kind?: string; isFiltered: boolean }): VNode {
  if (isFiltered) return <Empty title="Nothing matches" />
  return (
    <Empty title={kind ? `No ${kind}s yet` : 'Nothing here yet'}>
      <p>
        Promote a candidate under Review, or keep your own words with <code>hardwon remember</code>.
      </p>
    </Empty>
  )
}
