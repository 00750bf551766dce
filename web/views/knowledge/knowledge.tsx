import type { VNode } from 'preact'
import { api } from '../../api/index.js'
import type { InputOf } from '../../api/types.js'
import { useQuery } from '../../api/use-query.js'
import { go, linkWith, route, selecting, selection } from '../../state/route.js'
import { useSession } from '../../state/session.js'
import { Choices, Search } from '../../ui/filters.js'
import { Select } from '../../ui/form.js'
import { capital } from '../../ui/format.js'
import { Empty } from '../../ui/layout.js'
import { OffsetPager, PAGE_ROWS, pageRange } from '../../ui/pager.js'
import { Split } from '../../ui/split.js'
import { Details } from '../details.js'
import { Reflexes } from './reflexes.js'
import { ItemSummary } from './summary.js'

const STATUSES = ['active', 'superseded', 'rejected', 'ended']
const KINDS = [
  { name: 'All' },
  { name: 'Procedures', value: 'procedure' },
  { name: 'Lessons', value: 'lesson' },
  { name: 'Facts', value: 'fact' },
  { name: 'Reflexes', value: 'reflex' },
]

export function Knowledge(): VNode {
  const kinds = <Choices label="Kind" param="kind" choices={KINDS} also={{ ...selecting(undefined), try: undefined }} />
  return route.value.params.kind === 'reflex' ? <Reflexes kinds={kinds} /> : <Items kinds={kinds} />
}

/** Procedures, lessons and facts. */
function Items({ kinds }: { kinds: VNode }): VNode {
  const { kind, search, status = 'active' } = route.value.params
  const range = pageRange()
  // The address may hold any status or kind. The server refuses those that do not exist.
  const asked = { all: true, status, kind, search, ...range } as InputOf<'knowledge'>
  const query = useQuery(api('knowledge', asked, useSession().scope), { keep: true })
  const rows = query.data?.slice(0, PAGE_ROWS) ?? []
  const selected = selection()
  const pick = (picked: string): void => go(linkWith({ status: picked, from: undefined }))
  const header = (
    <div class="filters">
      <Search label="Search knowledge" />
      <Select label="Status" value={status} options={STATUSES} nameOf={capital} onChange={pick} isBare />
      {kinds}
    </div>
  )
  return (
    <Split
      name="Knowledge"
      header={header}
      query={query}
      rows={rows}
      selected={selected}
      summary={(item) => <ItemSummary item={item} />}
      empty={<NoItems kind={kind} isFiltered={Boolean(search || range.offset) || status !== 'active'} />}
      pager={<OffsetPager query={query} />}
    >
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
