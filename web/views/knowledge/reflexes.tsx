import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { api } from '../../api/index.js'
import type { ResultOf } from '../../api/types.js'
import { useQuery } from '../../api/use-query.js'
import { go, linkWith, route, selecting, selection } from '../../state/route.js'
import { useSession } from '../../state/session.js'
import { Button } from '../../ui/button.js'
import { Search } from '../../ui/filters.js'
import { Field } from '../../ui/form.js'
import { count } from '../../ui/format.js'
import { Empty, Meta, Section } from '../../ui/layout.js'
import { OffsetPager, PAGE_ROWS, pageRange } from '../../ui/pager.js'
import { Split } from '../../ui/split.js'
import { Text } from '../../ui/text.js'
import { TryForm, useScopeField } from '../../ui/trial.js'
import { Details } from '../details.js'
import { ReflexTitle } from './reflex-details.js'

export function Reflexes({ kinds }: { kinds: VNode }): VNode {
  const { params } = route.value
  const { search } = params
  const { scope, status } = useSession()
  const range = pageRange()
  const query = useQuery(api('reflexes', { all: true, search, ...range }, scope), { keep: true })
  const rows = query.data?.slice(0, PAGE_ROWS) ?? []
  const selected = selection()
  const header = (
    <div class="filters">
      <Search label="Search reflexes" />
      <Button shortcut="t" onPress={() => go(linkWith({ id: undefined, in: selected?.scope, try: 'request' }))}>
        Try a request
      </Button>
      {kinds}
    </div>
  )
  return (
    <Split
      name="Reflexes"
      header={header}
      query={query}
      rows={rows}
      selected={selected}
      summary={(reflex) => (
        <>
          <span class="clamped">
            <ReflexTitle reflex={reflex} />
          </span>
          <Meta scope={reflex.scope}>{count(reflex.support, 'example')}</Meta>
        </>
      )}
      empty={<NoReflexes isFiltered={search !== undefined || range.offset > 0} />}
      pager={<OffsetPager query={query} total={search ? undefined : status.data?.reflexes} />}
    >
      {selected ? <Details of={selected} /> : params.try && <TryRequest />}
    </Split>
  )
}

function NoReflexes({ isFiltered }: { isFiltered: boolean }): VNode {
  if (isFiltered) return <Empty title="No reflex matches" />
  return (
    <Empty title="No reflexes yet">
      <p>
        A reflex answers a familiar request without a model. <code>hardwon teach</code> gives it examples.
      </p>
    </Empty>
  )
}

function TryRequest(): VNode {
  const [text, setText] = useState('')
  const [scope, scopeField] = useScopeField()
  return (
    <TryForm
      title="Try a request"
      purpose="See whether a reflex would answer it. Nothing is stored."
      request={api('respond', { text }, scope)}
      show={(answer) => <Outcome answer={answer} scope={scope} />}
    >
      <Field label="Request" value={text} onChange={setText} />
      {scopeField}
    </TryForm>
  )
}

function Outcome({ answer, scope }: { answer: ResultOf<'respond'>; scope: string }): VNode {
  if (!answer) {
    return (
      <Section title="No reflex is sure" tone="plain">
        <p>The request would go to the agent’s own planner.</p>
      </Section>
    )
  }
  return (
    <Section title="Answered" tone="good">
      <a href={linkWith(selecting({ id: answer.id, scope }))}>
        <ReflexTitle reflex={answer} />
      </a>
      {answer.response && (
        <p class="verbatim">
          <Text>{answer.response}</Text>
        </p>
      )}
    </Section>
  )
}
