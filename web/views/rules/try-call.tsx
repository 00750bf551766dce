import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { api } from '../../api/index.js'
import type { ResultOf } from '../../api/types.js'
import { linkWith, selecting } from '../../state/route.js'
import { Field } from '../../ui/form.js'
import { Section } from '../../ui/layout.js'
import { Prose } from '../../ui/text.js'
import { TryForm, useScopeField } from '../../ui/trial.js'

export function TryCall(): VNode {
  const [text, setText] = useState('')
  const [tool, setTool] = useState('Bash')
  const [cwd, setCwd] = useState('')
  const [branch, setBranch] = useState('')
  const [scope, scopeField] = useScopeField()
  const call = { tool: tool.trim(), text, cwd: cwd.trim() || undefined, branch: branch.trim() || undefined }
  return (
    <TryForm
      title="Try a call"
      purpose="See what an agent in a new session would be told, by learned and written rules. Nothing is run or stored."
      request={api('page.tryCall', call, scope)}
      show={(trial) => <Outcome trial={trial} scope={scope} />}
    >
      <Field
        label="Command, query or JSON input"
        value={text}
        onChange={setText}
        placeholder="npm run test"
        rows={1}
        submitsOnEnter
        isCode
      />
      <div class="fields">
        <Field label="Tool" value={tool} onChange={setTool} isCode />
        <Field label="Folder" value={cwd} onChange={setCwd} placeholder="The checkout" isCode isOptional />
        <Field label="Branch" value={branch} onChange={setBranch} placeholder="The checkout’s" isCode isOptional />
        {scopeField}
      </div>
    </TryForm>
  )
}

function Outcome({ trial, scope }: { trial: ResultOf<'page.tryCall'>; scope: string }): VNode {
  const { advice, cwd, seesMachine, assumedMissing } = trial
  const missing = assumedMissing.map((name) => `\`${name}\``).join(' and ')
  const setting = [
    cwd && `Tried in \`${cwd}\`.`,
    !seesMachine &&
      'The checkout cannot be seen from here, so its rules file was not asked. `hardwon check` there asks it too.',
  ]
  const note = (
    <p class="hint">
      <Prose>{setting.filter(Boolean).join(' ')}</Prose>
    </p>
  )
  if (advice.action === 'pass') {
    return (
      <Section title={seesMachine ? 'Passes' : 'Passes the rules in the store'} tone="good">
        {seesMachine && <p>The call would run, and the agent would hear nothing.</p>}
        {note}
      </Section>
    )
  }
  return (
    <Section title={advice.action === 'note' ? 'Noted' : missing ? 'Held, if nothing has changed' : 'Held'} tone="warn">
      <p class="verbatim">
        <Prose>{advice.message}</Prose>
      </p>
      {missing && (
        <p>
          <Prose>{`This server cannot look for ${missing}. Where that is there by now, the call passes.`}</Prose>
        </p>
      )}
      <a href={linkWith(selecting({ id: advice.id, scope }))}>See the evidence</a>
      {note}
    </Section>
  )
}
