import type { VNode } from 'preact'
import { go, linkWith, type Params } from '../state/route.js'
import { Button } from './button.js'
import { number } from './format.js'

export const PAGE_ROWS = 50

interface PagerProps {
  /** How many rows come before this page. */
  from: number
  shown: number
  total?: number
  /** The parameters of the neighbouring pages, where they are known. */
  previous?: Params
  next?: Params
  isLoading: boolean
}

export function Pager({ from, shown, total, previous, next, isLoading }: PagerProps): VNode {
  const turn = (to: Params | undefined): { isOff: boolean; onPress(): void } => ({
    isOff: isLoading || !to,
    onPress: () => to && go(linkWith({ from: undefined, after: undefined, ...to })),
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

type OffsetPagerProps = Pick<PagerProps, 'from' | 'total' | 'isLoading'> & { rows: number }

/** Pages by offset. `rows` run from `from`, and go past the page's end if there is more. */
export function OffsetPager({ from, rows, total, isLoading }: OffsetPagerProps): VNode {
  const at = (offset: number): Params => ({ from: offset > 0 ? String(offset) : undefined })
  const shown = Math.min(rows, PAGE_ROWS)
  const hasMore = rows > PAGE_ROWS
  return (
    <Pager
      from={from}
      shown={shown}
      total={hasMore ? total : from + shown}
      previous={from > 0 ? at(from - PAGE_ROWS) : undefined}
      next={hasMore ? at(from + PAGE_ROWS) : undefined}
      isLoading={isLoading}
    />
  )
}
