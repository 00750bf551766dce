import type { VNode } from 'preact'
import { useLayoutEffect } from 'preact/hooks'
import type { Query } from '../api/use-query.js'
import { go, linkWith, type Params, route, wholeNumber } from '../state/route.js'
import { Button } from './button.js'
import { number } from './format.js'

export const PAGE_ROWS = 50
export const FIRST_PAGE: Params = { from: undefined, after: undefined }

/** The rows of the page that the address names, and one more, which tells whether there is a next page. */
export function pageRange(): { offset: number; limit: number } {
  return { offset: wholeNumber(route.value.params.from), limit: PAGE_ROWS + 1 }
}

interface PagerProps {
  shown: number
  total?: number
  /** The parameters of the neighbouring pages, where they are known. */
  previous?: Params
  next?: Params
  /** The rows that are shown are still another page's. */
  isLoading: boolean
}

export function Pager({ shown, total, previous, next, isLoading }: PagerProps): VNode {
  const from = pageRange().offset
  const turn = (to: Params | undefined): { isOff: boolean; onPress(): void } => ({
    isOff: isLoading || !to,
    onPress: () => to && go(linkWith({ ...FIRST_PAGE, ...to })),
  })
  const range = shown === 0 ? 'None' : `${number(from + 1)}–${number(from + shown)}`
  return (
    <nav class={from + shown > 0 ? 'pager' : 'unseen'} aria-label="Pages">
      <span role="status">{total === undefined || shown === 0 ? range : `${range} of ${number(total)}`}</span>
      {from > 0 && (
        <Button tone="ghost" {...turn({})}>
          First
        </Button>
      )}
      {(from > 0 || next) && (
        <>
          <Button tone="ghost" shortcut="[" repeats {...turn(previous)}>
            Previous
          </Button>
          <Button tone="ghost" shortcut="]" repeats {...turn(next)}>
            Next
          </Button>
        </>
      )}
    </nav>
  )
}

/** Pages through a query for `pageRange`. A page that has become empty gives way to an earlier one. */
export function OffsetPager({ query, total }: { query: Query<unknown[]>; total?: number }): VNode {
  const from = pageRange().offset
  const rows = query.data?.length ?? 0
  const at = (offset: number): Params => ({ from: offset > 0 ? String(offset) : undefined })
  const shown = Math.min(rows, PAGE_ROWS)
  const hasMore = rows > PAGE_ROWS
  const isPastEnd = from > 0 && query.data?.length === 0 && !query.isLoading
  useLayoutEffect(() => {
    const last = total === undefined ? 0 : PAGE_ROWS * Math.floor((total - 1) / PAGE_ROWS)
    if (isPastEnd) go(linkWith(at(Math.min(last, from - PAGE_ROWS))), { replace: true })
  }, [isPastEnd, from])
  return (
    <Pager
      shown={shown}
      total={hasMore ? total : from + shown}
      previous={from > 0 ? at(from - PAGE_ROWS) : undefined}
      next={hasMore ? at(from + PAGE_ROWS) : undefined}
      isLoading={query.isKept === true}
    />
  )
}
