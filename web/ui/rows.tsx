import type { ComponentChildren, VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import type { Ref } from '../api/types.js'
import { linkWith, selecting } from '../state/route.js'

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
