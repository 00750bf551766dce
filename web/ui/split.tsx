import type { ComponentChildren, VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import type { Ref } from '../api/types.js'
import type { Query } from '../api/use-query.js'
import { pending } from '../state/pending.js'
import { defaultSelection, go, linkWith, route, selecting } from '../state/route.js'
import { Button } from './button.js'
import { Loaded } from './loaded.js'

interface SplitProps<Row> {
  /** What the list holds, for the way back to it. */
  name: string
  /** What stands above the list. */
  header: ComponentChildren
  query: Query<unknown>
  progress?: string
  rows: Row[]
  /** The `selection()`, which is the first row where the address names none. */
  selected: Ref | undefined
  summary(row: Row): ComponentChildren
  /** A control that stands beside a row's link. */
  beside?(row: Row): ComponentChildren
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
  const { name, header, query, progress, rows, selected, empty, pager, tools, children } = props
  const { params } = route.value
  const opened = params.id ? `${params.id} ${params.in}` : params.try
  const { index, details } = useFocusFollowing(opened)
  useFirstSelected(opened || query.isLoading ? undefined : rows[0])
  const { above, below } = useNeighbours(props)
  const step = (to: Ref | undefined): { isOff: boolean; onPress(): void } => ({
    isOff: !to,
    onPress: () => go(linkWith(selecting(to)), { replace: opened !== undefined }),
  })
  return (
    <div class={opened ? 'split open' : 'split'}>
      <section class="index" ref={index} aria-label={name} tabIndex={-1}>
        {header}
        <Loaded query={query} progress={progress}>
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
              <Button tone="ghost" shortcut="k" repeats {...step(above)}>
                Up
              </Button>
              <Button tone="ghost" shortcut="j" repeats {...step(below)}>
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

/** Selects the first row once. It stays selected as rows come and go, so that a key meant for it never acts on another. */
function useFirstSelected(first: Ref | undefined): void {
  // A change that is under way may be about to remove the row.
  const isDue = defaultSelection.value === undefined && pending.changes.value === 0
  useLayoutEffect(() => {
    if (isDue && first) defaultSelection.value = { id: first.id, scope: first.scope }
  })
}

/** The rows around the selected one or, if it has left the list, around the place that it had. */
function useNeighbours<Row extends Ref>({ rows, selected, query }: SplitProps<Row>): { above?: Ref; below?: Ref } {
  const last = useRef({ link: '', at: 0 })
  const link = linkWith(selecting(selected))
  const at = indexOf(rows, selected)
  if (at >= 0 && !query.isKept) last.current = { link, at }
  const gap = last.current.link === link ? last.current.at : 0
  return at >= 0 ? { above: rows[at - 1], below: rows[at + 1] } : { above: rows[gap - 1], below: rows[gap] }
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
      // A form that has just opened has put the focus in its field.
      if (opened && !details.current?.querySelector(':is(input, textarea):focus')) details.current?.focus()
      if (!opened && !isInList) (row?.isConnected ? row : index.current)?.focus()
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
function Rows<Row extends Ref>({ query, rows, selected, summary, beside }: SplitProps<Row>): VNode {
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
          {beside?.(row)}
        </li>
      ))}
    </ul>
  )
}
