import type { ComponentChildren, VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import type { Ref } from '../api/types.js'
import { go, linkWith, selecting, useRoute } from '../state/route.js'
import { Button } from './button.js'

interface SplitProps {
  /** What the list holds, for the way back to it. */
  name: string
  list: ComponentChildren
  rows: Ref[]
  selected: Ref | undefined
  /** Controls that stand above the details. */
  tools?: ComponentChildren
  children: ComponentChildren
}

/** A list beside the details of one of its rows. A narrow screen shows one or the other. */
export function Split({ name, list, rows, selected, tools, children }: SplitProps): VNode {
  const { params } = useRoute()
  const opened = params.id ? `${params.id} ${params.in}` : params.try
  const { index, details } = useFocusFollowing(opened)
  const at = indexOf(rows, selected)
  const step = (to: Ref | undefined): { isOff: boolean; onPress(): void } => ({
    isOff: !to,
    onPress: () => go(linkWith(selecting(to)), { replace: opened !== undefined }),
  })
  return (
    <div class={opened ? 'split open' : 'split'}>
      <section class="index" ref={index} aria-label={name} tabIndex={-1}>
        {list}
      </section>
      <section class="details" ref={details} aria-label="Details" tabIndex={-1}>
        <div class="toolbar">
          <a class="back" href={linkWith({ ...selecting(undefined), try: undefined })}>
            <span aria-hidden="true">← </span>
            {name}
          </a>
          {rows.length > 0 && (
            <>
              <Button tone="ghost" shortcut="k" repeats {...step(rows[at - 1])}>
                Up
              </Button>
              <Button tone="ghost" shortcut="j" repeats {...step(rows[at + 1])}>
                Down
              </Button>
            </>
          )}
          <span class="tools">{tools}</span>
        </div>
        <div class="sheet" key={selected && keyOf(selected)}>
          {children}
        </div>
      </section>
    </div>
  )
}

type Pane = { current: HTMLElement | null }

/** Moves the focus into the details when something is opened, and back to its row when they close. */
function useFocusFollowing(opened: string | undefined): { index: Pane; details: Pane } {
  const index = useRef<HTMLElement>(null)
  const details = useRef<HTMLElement>(null)
  const last = useRef<{ opened?: string; row?: HTMLElement | null }>({ opened })
  useLayoutEffect(() => {
    const { row } = last.current
    const isInList = index.current?.contains(document.activeElement)
    if (opened !== last.current.opened) {
      details.current?.scrollTo(0, 0)
      if (opened) details.current?.focus()
      else if (!isInList) (row?.isConnected ? row : index.current)?.focus()
    }
    last.current = { opened, row: index.current?.querySelector<HTMLElement>('.rows [aria-current=true]') }
  })
  return { index, details }
}

interface RowsProps<Row extends Ref> {
  rows: Row[]
  selected: Ref | undefined
  isLoading: boolean
  children(row: Row): ComponentChildren
}

export function keyOf({ id, scope }: Ref): string {
  return `${id} ${scope}`
}

/** A link may leave out the scope, and then means the first with that id. */
export function indexOf(rows: Ref[], ref: Ref | undefined): number {
  return rows.findIndex(({ id, scope }) => id === ref?.id && scope === (ref.scope ?? scope))
}

/** A page of things, each a link that selects it. */
export function Rows<Row extends Ref>({ rows, selected, isLoading, children }: RowsProps<Row>): VNode {
  const list = useRef<HTMLUListElement>(null)
  const at = indexOf(rows, selected)
  const first = rows[0] && keyOf(rows[0])
  useLayoutEffect(() => list.current?.scrollTo(0, 0), [first])
  useLayoutEffect(() => {
    list.current?.children[at]?.scrollIntoView({ block: 'nearest' })
  }, [at, first])
  return (
    <ul class="rows" ref={list} aria-busy={isLoading} tabIndex={-1}>
      {rows.map((row, index) => (
        <li key={keyOf(row)}>
          <a href={linkWith(selecting(row))} aria-current={index === at}>
            {children(row)}
          </a>
        </li>
      ))}
    </ul>
  )
}
