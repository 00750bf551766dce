import type { VNode } from 'preact'
import { useLayoutEffect } from 'preact/hooks'
import { api } from '../api/index.js'
import type { Explanation, Ref } from '../api/types.js'
import { useQuery } from '../api/use-query.js'
import { focusTitle } from '../state/keyboard.js'
import { Empty } from '../ui/layout.js'
import { Loaded } from '../ui/loaded.js'
import { ItemDetails } from './knowledge/item-details.js'
import { ReflexDetails } from './knowledge/reflex-details.js'
import { RuleDetails } from './rules/rule-details.js'

/** Whatever an id stands for, with its evidence. */
export function Details({ of }: { of: Ref }): VNode {
  return <Loaded query={useQuery(api('why', { id: of.id }, of.scope))}>{(thing) => <Explained thing={thing} />}</Loaded>
}

function Explained({ thing }: { thing: Explanation }): VNode {
  useLayoutEffect(focusTitle, [])
  if (thing.kind === 'rule') return <RuleDetails rule={thing} />
  if (thing.kind === 'reflex' && thing.about === 'rule') return <ReflexDetails reflex={thing} />
  if (thing.kind !== 'reflex' && thing.kind !== 'call' && thing.kind !== 'written') return <ItemDetails item={thing} />
  return (
    <Empty title={thing.kind === 'written' ? "This id is of Hardwon's own rule" : 'This id is of a single event'}>
      <p>
        <code>hardwon why {thing.id}</code> shows it.
      </p>
    </Empty>
  )
}
