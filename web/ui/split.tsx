import type { ComponentChildren, VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import type { Ref } from '../api/types.js'
import type { Query } from '../api/use-query.js'
import { go, linkWith, route, selecting } from '../state/route.js'
import { Button } from './button.js'
import { Loaded } from './loaded.js'

interface SplitProps<Row> {
  /** What the list holds, for the way back to it. */
  name: string
  /** What stands above the list. */
  header: ComponentChildren
  query: Query<unknown>
  rows: Row[]
  selected: Ref | undefined
  summary(row: Row): ComponentChildren
  /** Shown if the query found no rows. */
  empty: ComponentChildren
  pager: ComponentChildren
  /** Controls that stand above the details. */
  tools?: ComponentChildren
  /** The details of what is selected. */
  children: ComponentChildren
}

/** A list beside the details of one of its rows. A narrow screen shows one or the other. */
export function Split<Row extends Ref>(props: SplitProps<Row>): VNode {
  const { name, header, query, rows, selected, empty, pager, tools, children } = props
  const { params } = route.value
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
        {header}
        <Loaded query={query}>
          {() => (
            <>
              {rows.length === 0 && empty}
              <Rows {...props} />
              {pager}
            </>
          )}
        </Loaded>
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

export function keyOf({ id, scope }: Ref): string {
  return `${id} ${scope}`
}

/** A link may leave out the scope, and then means the first with that id. */
export function indexOf(rows: Ref[], ref: Ref | undefined): number {
  return rows.findIndex(({ id, scope }) => id === ref?.id && scope === (ref.scope ?? scope))
}

/** A page of things, each a link that selects it. */
function Rows<Row extends Ref>({ query, rows, selected, summary }: SplitProps<Row>): VNode {
  const list = useRef<HTMLUListElement>(null)
  const at = indexOf(rows, selected)
  const first = rows[0] && keyOf(rows[0])
  useLayoutEffect(() => list.current?.scrollTo(0, 0), [first])
  useLayoutEffect(() => {
    list.current?.children[at]?.scrollIntoView({ block: 'nearest' })
  }, [at, first])
  return (
    <ul class="rows" ref={list} aria-busy={query.isLoading} tabIndex={-1}>
      {rows.map((row, index) => (
        <li key={keyOf(row)}>
          <a href={linkWith(selecting(row))} aria-current={index === at}>
            {summary(row)}
          </a>
        </li>
      ))}
    </ul>
  )
}
