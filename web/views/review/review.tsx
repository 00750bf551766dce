import type { VNode } from 'preact'
import { useLayoutEffect, useState } from 'preact/hooks'
import { api } from '../../api/index.js'
import type { Item, Ref, Rule } from '../../api/types.js'
import { useQuery } from '../../api/use-query.js'
import { go, linkWith, selecting, selection } from '../../state/route.js'
import { useSession } from '../../state/session.js'
import { number } from '../../ui/format.js'
import { Empty } from '../../ui/layout.js'
import { Failure } from '../../ui/loaded.js'
import { OffsetPager, PAGE_ROWS, pageRange } from '../../ui/pager.js'
import { indexOf, Split } from '../../ui/split.js'
import { Details } from '../details.js'
import { ItemSummary } from '../knowledge/summary.js'
import { RiskSummary } from '../rules/summary.js'
import { Advance, Undo } from './decisions.js'

export function Review(): VNode {
  const { scope, status } = useSession()
  const range = pageRange()
  const query = useQuery(api('knowledge', { all: true, status: 'candidate', ...range }, scope), { keep: true })
  const candidates = query.data ?? []
  // Risky fixes come after the last candidate.
  const isLastPage = query.data && candidates.length <= PAGE_ROWS
  const report = useQuery(isLastPage ? api('report', { all: true, limit: PAGE_ROWS }, scope) : undefined)
  const rows: Entry[] = [...ordered(candidates.slice(0, PAGE_ROWS)), ...(report.data?.awaitingApproval ?? [])]
  const first = useFirst(rows, query.isLoading)
  const selected = selection() ?? first.ref

  function advance(outcome: Item): void {
    first.release()
    go(linkWith(selecting(successor(rows, indexOf(rows, outcome), outcome))), { replace: true })
  }

  const header = (
    <>
      <div class="filters">
        <h2>Awaiting review {status.data && <span class="amount">{number(status.data.pendingReviews)}</span>}</h2>
        <Undo />
      </div>
      <Failure of={report} />
    </>
  )
  return (
    <Advance.Provider value={advance}>
      <Split
        name="Queue"
        header={header}
        query={query}
        rows={rows}
        selected={selected}
        summary={(entry) => (isItem(entry) ? <ItemSummary item={entry} /> : <RiskSummary rule={entry} />)}
        empty={!report.isLoading && <NothingWaits isPastEnd={range.offset > 0} />}
        pager={(range.offset > 0 || !isLastPage) && <OffsetPager query={query} />}
        tools={<Undo />}
      >
        {selected && <Details of={selected} />}
      </Split>
    </Advance.Provider>
  )
}

/** The first entry, which stays selected as new ones arrive, so that a key meant for it does not act on another. */
function useFirst(rows: Entry[], isLoading: boolean): { ref: Ref | undefined; release(): void } {
  const [held, setHeld] = useState<Ref>()
  const isListed = indexOf(rows, held) >= 0
  useLayoutEffect(() => {
    if (!isListed && !isLoading) setHeld(rows[0])
  })
  return { ref: isListed ? held : undefined, release: () => setHeld(undefined) }
}

function NothingWaits({ isPastEnd }: { isPastEnd: boolean }): VNode {
  if (isPastEnd) return <Empty title="That was the last page" />
  return (
    <Empty title="Nothing is waiting">
      <p>
        Lessons, procedures and facts that are found in conversations wait here. None has any effect until promoted.
      </p>
    </Empty>
  )
}

/** What waits for a person: a candidate, or a rule whose fix removes a safeguard. */
type Entry = Item | Rule

function isItem(entry: Entry): entry is Item {
  return 'kind' in entry
}

/** Whether promoting `outer` settles `inner` too. */
function includes(outer: Entry, inner: Entry): boolean {
  if (!isItem(outer) || outer.kind !== 'procedure') return false
  return outer.scope === inner.scope && outer.lessons.some(({ id }) => id === inner.id)
}

/** Puts a procedure's lessons after it. */
function ordered(items: Item[]): Item[] {
  const outermost = items.filter((item) => !items.some((outer) => includes(outer, item)))
  return [...new Set(outermost.flatMap((outer) => [outer, ...items.filter((item) => includes(outer, item))]))]
}

/** The entry to show once the one at `at` has become `outcome`: the next that still waits, else the one before. */
function successor(entries: Entry[], at: number, outcome: Item): Entry | undefined {
  const waits = (entry: Entry): boolean => !(outcome.status === 'active' && includes(outcome, entry))
  return entries.slice(at + 1).find(waits) ?? entries.slice(0, Math.max(0, at)).findLast(waits)
}
