import type { VNode } from 'preact'
import { api, MAX_ROWS } from '../../api/index.js'
import type { Reflex } from '../../api/types.js'
import { useQuery } from '../../api/use-query.js'
import { go, linkWith, selecting, selectionOf, useRoute, wholeNumber } from '../../state/route.js'
import { useSession } from '../../state/session.js'
import { Button } from '../../ui/button.js'
import { Search } from '../../ui/filters.js'
import { count, number } from '../../ui/format.js'
import { Empty, Meta } from '../../ui/layout.js'
import { Failure, Loaded } from '../../ui/loaded.js'
import { OffsetPager, PAGE_ROWS } from '../../ui/pager.js'
import { Rows } from '../../ui/rows.js'
import { Split } from '../../ui/split.js'
import { Details } from '../details.js'
import { ReflexTitle } from './reflex-details.js'
import { TryRequest } from './try-request.js'

export function Reflexes({ kinds }: { kinds: VNode }): VNode {
  const { params } = useRoute()
  const { status } = useSession()
  const query = useQuery(status.data && api.reflexes(status.data.scopes))
  const from = wholeNumber(params.from)
  const found = matching(query.data ?? [], params.search)
  const rows = found.slice(from, from + PAGE_ROWS)
  const selected = selectionOf(params) ?? (params.try ? undefined : rows[0])
  const list = (
    <>
      <div class="filters">
        <Search label="Search reflexes" />
        <Button shortcut="t" onPress={() => go(linkWith({ ...selecting(undefined), try: 'request' }))}>
          Try a request
        </Button>
        {kinds}
      </div>
      <Failure of={status} />
      <Loaded query={query}>
        {(all) => (
          <>
            {rows.length === 0 && <NoReflexes isFiltered={all.length > 0} />}
            <Rows rows={rows} selected={selected} isLoading={query.isLoading}>
              {(reflex) => (
                <>
                  <span class="clamped">
                    <ReflexTitle reflex={reflex} />
                  </span>
                  <Meta scope={reflex.scope}>{count(reflex.support, 'example')}</Meta>
                </>
              )}
            </Rows>
            {all.length < (status.data?.reflexes ?? 0) && (
              <p class="footnote">Only each scope’s {number(MAX_ROWS)} best supported are listed and searched.</p>
            )}
            <OffsetPager from={from} rows={Math.max(0, found.length - from)} total={found.length} isLoading={false} />
          </>
        )}
      </Loaded>
    </>
  )
  return (
    <Split name="Reflexes" list={list} rows={rows} selected={selected}>
      {selected ? <Details of={selected} /> : params.try && <TryRequest />}
    </Split>
  )
}

function matching(reflexes: Reflex[], search = ''): Reflex[] {
  return reflexes
    .filter(({ pattern, intent }) => `${pattern}\n${intent}`.toLowerCase().includes(search.toLowerCase()))
    .sort((a, b) => b.support - a.support)
}

function NoReflexes({ isFiltered }: { isFiltered: boolean }): VNode {
  if (isFiltered) return <Empty title="No reflex matches" />
  return (
    <Empty title="No reflexes yet">
      <p>
        A reflex answers a familiar request without a model. <code>hardwon teach</code> gives it examples.
      </p>
    </Empty>
  )
}
