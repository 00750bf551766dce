import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { api, type Request } from '../../api/index.js'
import type { Advice } from '../../api/types.js'
import { linkWith, selecting } from '../../state/route.js'
import { Field } from '../../ui/form.js'
import { Section } from '../../ui/layout.js'
import { Prose } from '../../ui/text.js'
import { TryForm, useScopeField } from '../../ui/trial.js'

export function TryCall(): VNode {
  const [text, setText] = useState('')
  const [tool, setTool] = useState('Bash')
  const [cwd, setCwd] = useState('')
  const [scope, scopeField] = useScopeField()
  const call = { tool, input: parseInput(text), cwd: cwd || undefined, session: 'hardwon ui' }
  // The page offers to look nothing up, so the answer is never a question.
  const request = api('preview', { call }, scope) as Request<Advice>
  return (
    <TryForm
      title="Try a call"
      purpose="See what an agent in a new session would be told. Nothing is run, and nothing is stored."
      request={request}
      show={(advice) => <Outcome advice={advice} scope={scope} />}
    >
      <Field label="Command, query or JSON input" value={text} onChange={setText} placeholder="npm run test" isCode />
      <div class="fields">
        <Field label="Tool" value={tool} onChange={setTool} isCode />
        <Field label="Folder (optional)" value={cwd} onChange={setCwd} isCode isOptional />
        {scopeField}
      </div>
    </TryForm>
  )
}

function Outcome({ advice, scope }: { advice: Advice; scope: string }): VNode {
  if (advice.action === 'pass') {
    return (
      <Section title="Passes" tone="good">
        <p>The call would run, and the agent would hear nothing.</p>
      </Section>
    )
  }
  return (
    <Section title={advice.action === 'hold' ? 'Held' : 'Noted'} tone="warn">
      <p>
        <Prose>{advice.message}</Prose>
      </p>
      <a href={linkWith(selecting({ id: advice.id, scope }))}>See the evidence</a>
    </Section>
  )
}

/** What is not a JSON object is the tool's input as it stands, as a shell command is. */
function parseInput(text: string): unknown {
  try {
    return text.trimStart().startsWith('{') ? JSON.parse(text) : text
  } catch {
    return text
  }
}
