import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { api } from '../../api/index.js'
import type { ResultOf } from '../../api/types.js'
import { linkWith, selecting } from '../../state/route.js'
import { Field } from '../../ui/form.js'
import { Part } from '../../ui/layout.js'
import { useScopeField } from '../../ui/scope-field.js'
import { Text } from '../../ui/text.js'
import { Trial } from '../../ui/trial.js'
import { ReflexTitle } from './reflex-details.js'

export function TryRequest(): VNode {
  const [text, setText] = useState('')
  const [scope, scopeField] = useScopeField()
  return (
    <Trial
      title="Try a request"
      purpose="See whether a reflex would answer it. Nothing is stored."
      request={api('respond', { text }, scope)}
      show={(answer) => <Outcome answer={answer} scope={scope} />}
    >
      <Field label="Request" value={text} onChange={setText} />
      {scopeField}
    </Trial>
  )
}

function Outcome({ answer, scope }: { answer: ResultOf<'respond'>; scope: string }): VNode {
  if (!answer) {
    return (
      <Part title="No reflex is sure" tone="plain">
        <p>The request would go to the agent’s own planner.</p>
      </Part>
    )
  }
  return (
    <Part title="Answered" tone="good">
      <a href={linkWith(selecting({ id: answer.id, scope }))}>
        <ReflexTitle reflex={answer} />
      </a>
      {answer.response && (
        <p class="verbatim">
          <Text>{answer.response}</Text>
        </p>
      )}
    </Part>
  )
}
