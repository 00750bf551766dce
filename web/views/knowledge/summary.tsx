import type { VNode } from 'preact'
import type { Binding, Item } from '../../api/types.js'
import { capital, count } from '../../ui/format.js'
import { Badge, Meta } from '../../ui/layout.js'
import { Prose, Time } from '../../ui/text.js'

/** A row shows two lines, and a whole item may be pages. */
const ROW_CHARS = 300

export function kindOf(item: Item): string {
  if (item.kind === 'procedure') return `Procedure of ${count(item.steps.length, 'step')}`
  return item.kind === 'lesson' ? 'Lesson' : `Fact: ${item.stance ?? item.type}`
}

export function titleOf(item: Item): string {
  return (item.kind === 'procedure' ? capital(item.name ?? item.steps.join(' → ')) : item.text).slice(0, ROW_CHARS)
}

/** Those of a procedure's lessons, which are promoted with it. */
export function warningBindings(item: Item): Binding[] {
  return item.kind === 'procedure' ? item.lessons.flatMap(({ bindings = [] }) => bindings) : []
}

/** An item as a row. */
export function ItemSummary({ item }: { item: Item }): VNode {
  return (
    <>
      <span class="clamped">
        <Prose>{titleOf(item)}</Prose>
      </span>
      <Meta scope={item.scope}>
        {item.conflicts && item.status === 'active' && <Badge tone="warn">Conflict</Badge>}
        {item.untrusted && <Badge tone="bad">Untrusted</Badge>}
        {kindOf(item)}
        <Time at={item.at} />
      </Meta>
    </>
  )
}
