import type { VNode } from 'preact'
import { onlyReminds } from '../../../src/calls/bindings/expand.js'
import type { Item, QueueEntry } from '../../api/types.js'
import { count } from '../../ui/format.js'
import { Badge, Counted, Meta, type Tone } from '../../ui/layout.js'
import { Prose } from '../../ui/text.js'
import { kindOf, titleOf } from '../knowledge/summary.js'

/** A candidate as a row, with the evidence by which the queue is ranked. */
export function CandidateSummary({ entry }: { entry: QueueEntry }): VNode {
  const { item, said, backtest, wordings, isWarning, isCovered } = entry
  const isWritten = item.evidence.some(({ file, event }) => file && event === undefined)
  const broken = isWritten && backtest && !backtest.tooBroad ? backtest.broken : 0
  const told = said.sessions > 1 ? said.times : 0
  const covered = item.bindings?.length ? 'In force already' : 'A telling of an active item'
  const evidence = [broken > 0 && 'broken', told > 0 && 'said'].filter(Boolean).join(' or ')
  return (
    <Counted amount={broken + told || undefined} meaning={`times ${evidence}`}>
      <span class="clamped">
        <Prose>{titleOf(item)}</Prose>
      </span>
      <Meta scope={item.scope}>
        {cautionsOf(entry)}
        {isCovered ? covered : isWarning ? 'Warning of the procedure above' : effectOf(item)}
        {broken > 0 && `Broken in ${count(backtest?.sessions ?? 0, 'session')}`}
        {told > 0 && `Said in ${count(said.sessions, 'session')}`}
        {wordings.length > 0 && count(wordings.length + 1, 'wording')}
      </Meta>
    </Counted>
  )
}

/** A badge for each thing that calls for a closer look before a candidate is promoted. */
export function cautionsOf({ item, backtest, isFailing }: QueueEntry): VNode[] {
  const cautions: [applies: unknown, tone: Tone, name: string][] = [
    [item.conflicts, 'warn', 'Conflict'],
    [item.untrusted, 'bad', 'Untrusted'],
    [backtest?.tooBroad, 'warn', 'Too broad?'],
    [isFailing, 'bad', 'Keeps failing'],
  ]
  return cautions
    .filter(([applies]) => applies)
    .map(([, tone, name]) => (
      <Badge key={name} tone={tone}>
        {name}
      </Badge>
    ))
}

export function effectOf(item: Item): string {
  if (item.kind === 'procedure') return kindOf(item)
  if (!item.bindings?.length) return 'Holds nothing'
  return onlyReminds(item.bindings) ? 'Would remind' : 'Would hold'
}
