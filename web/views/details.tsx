import type { VNode } from 'preact'
import { useLayoutEffect } from 'preact/hooks'
import { api } from '../api/index.js'
import type { Explanation, KnowledgeExplanation, Ref, WrittenRule } from '../api/types.js'
import { useQuery } from '../api/use-query.js'
import { focusTitle } from '../state/keyboard.js'
import { useRole } from '../state/session.js'
import { Empty } from '../ui/layout.js'
import { Loaded } from '../ui/loaded.js'
import { Evidence, Quotes } from './knowledge/evidence.js'
import { ItemDetails } from './knowledge/item-details.js'
import { ReflexDetails } from './knowledge/reflex-details.js'
import { RuleDetails } from './rules/rule-details.js'
import { FileRuleDetails } from './written/file-rule-details.js'

/** Whatever an id stands for, with its evidence. */
export function Details({ of }: { of: Ref }): VNode {
  const query = useQuery(api('why', { id: of.id }, of.scope))
  return <Loaded query={query}>{(thing) => <Explained thing={thing} scope={of.scope} />}</Loaded>
}

function Explained({ thing, scope }: { thing: Explanation; scope: string | undefined }): VNode {
  useLayoutEffect(focusTitle, [])
  if (thing.kind === 'rule') return <RuleDetails rule={thing} />
  if (thing.kind === 'reflex' && thing.about === 'rule') return <ReflexDetails reflex={thing} />
  if (thing.kind === 'reflex' || thing.kind === 'call') return <Elsewhere id={thing.id} what="a single event" />
  return <WrittenDetails thing={thing} scope={scope ?? ('scope' in thing ? thing.scope : undefined)} />
}

/** It is tried on the calls of `scope`, which may inherit it. Where the rules file has its id, the file's entry is shown. */
function WrittenDetails({ thing, scope }: { thing: KnowledgeExplanation | WrittenRule; scope?: string }): VNode {
  const mayReview = useRole('reviewer')
  const trial = useQuery(mayReview ? api('page.rule', { id: thing.id }, scope) : undefined)
  const rule = trial.data
  const isFixed = rule && rule.origin !== 'item' && rule.why !== 'unfiled'
  useLayoutEffect(focusTitle, [isFixed])
  if (isFixed) {
    const evidence = thing.kind === 'written' ? <Quotes quotes={thing.sources} /> : <Evidence item={thing} />
    return <FileRuleDetails rule={rule} query={trial} evidence={evidence} />
  }
  if (thing.kind !== 'written') return <ItemDetails item={thing} trial={trial} />
  return mayReview ? <Loaded query={trial}>{() => null}</Loaded> : <Elsewhere id={thing.id} what="a written rule" />
}

function Elsewhere({ id, what }: { id: string; what: string }): VNode {
  return (
    <Empty title={`This id is of ${what}`}>
      <p>
        <code>hardwon why {id}</code> shows it.
      </p>
    </Empty>
  )
}
