import type { VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { describeBinding } from '../../../src/calls/bindings/describe.js'
import type { Binding, RuleTrial } from '../../api/types.js'
import { useAction } from '../../api/use-action.js'
import type { Query } from '../../api/use-query.js'
import { Button, Key } from '../../ui/button.js'
import { Field, Form } from '../../ui/form.js'
import { Section } from '../../ui/layout.js'
import { Failure } from '../../ui/loaded.js'
import { Prose, Text } from '../../ui/text.js'
import { backtestLine } from '../written/summary.js'
import { draftOfBinding, isUnfinished } from './binding-draft.js'
import { Bindings } from './binding-fields.js'
import { contentOf, draftOf, type Editable, isChanged, type RuleDraft } from './rule-draft.js'

interface EditorProps {
  rule: Editable
  /** Without it, the words cannot be changed. */
  wording?: { label: string; rows: number }
  draft: RuleDraft
  /** The rule as it is saved, and as the draft would leave it. */
  trials: { saved?: RuleTrial; drafted?: Query<RuleTrial> }
  /** With nothing, the edit is over. */
  onChange(draft: RuleDraft | undefined): void
  /** Is given all that the form shows. Returns the words that announce it. */
  save(content: Required<Editable>): Promise<string>
}

export function Editor({ rule, wording, draft, trials, onChange, save }: EditorProps): VNode {
  const frame = useRef<HTMLDivElement>(null)
  const hasChanges = isChanged(draft, rule)
  const focusFirstField = (): void => frame.current?.querySelector('textarea')?.focus()
  useLayoutEffect(() => {
    // Passing an unfinished edit in the list must not type the next key into it.
    if (!hasChanges) focusFirstField()
  }, [])
  const close = (): void => onChange(undefined)
  // An editor that is left with no change in it does not open again by itself.
  const leave = useRef<(() => void) | undefined>(undefined)
  leave.current = hasChanges ? undefined : close
  useLayoutEffect(() => () => leave.current?.(), [])
  const action = useAction(async () => {
    const done = hasChanges ? await save(contentOf(draft)) : 'Nothing was changed.'
    close()
    return done
  })
  const isOvertaken = hasChanges && isChanged(draftOf(draft.base), rule)
  const { stated, bindings: toSave } = (!trials.drafted?.isLoading && trials.drafted?.data) || {}
  const isAdjusted =
    toSave && String(sentencesOf(toSave).sort()) !== String(sentencesOf(contentOf(draft).bindings).sort())
  function adopt(bindings: Binding[]): void {
    onChange({ ...draft, bindings: bindings.map(draftOfBinding) })
    focusFirstField()
  }
  return (
    <div ref={frame}>
      {wording && <h2 class="unseen">Edit</h2>}
      {/* A stray Escape must not throw work away. */}
      <Form label="Edit" onSubmit={action.run} onCancel={hasChanges ? undefined : close}>
        {isOvertaken && <Overtaken rule={rule} />}
        {wording && <Field {...wording} value={draft.text} onChange={(text) => onChange({ ...draft, text })} />}
        {stated && (
          <Section title="The new words say something else than the bindings below" tone="warn">
            <Sentences bindings={stated} />
            <Button onPress={() => adopt(stated)}>Use this instead</Button>
          </Section>
        )}
        <Bindings bindings={draft.bindings} onChange={(bindings) => onChange({ ...draft, bindings })} />
        {isAdjusted && (
          <Section title="Bindings follow a rule’s steps and folder, so this is what will be saved" tone="warn">
            {toSave.length > 0 ? <Sentences bindings={toSave} /> : <p>No binding.</p>}
          </Section>
        )}
        {draft.bindings.length > 0 && (
          <label class="check">
            <input
              type="checkbox"
              checked={draft.strict}
              onChange={() => onChange({ ...draft, strict: !draft.strict })}
            />
            Strict: repeating a held call does not let it through
          </label>
        )}
        <div role="status">
          <Comparison {...trials} isUnfinished={draft.bindings.some(isUnfinished)} />
        </div>
        <Failure of={action} />
        <div class="actions">
          <Button tone="primary" isOff={action.isBusy}>
            {isOvertaken ? 'Save over it' : 'Save'} <Key name="Ctrl Enter" />
          </Button>
          <Button onPress={close}>{hasChanges ? 'Discard' : 'Cancel'}</Button>
        </div>
      </Form>
    </div>
  )
}

export function Sentences({ bindings = [] }: Pick<Editable, 'bindings'>): VNode {
  return (
    <>
      {sentencesOf(bindings).map((sentence) => (
        <p key={sentence}>
          <Prose>{sentence}</Prose>
        </p>
      ))}
    </>
  )
}

function sentencesOf(bindings: Binding[]): string[] {
  return [...new Set(bindings.map(describeBinding))]
}

function Overtaken({ rule }: { rule: Editable }): VNode {
  return (
    <Section title="It has changed since you began, and is now" tone="warn">
      <p class="verbatim">
        <Prose>{rule.text}</Prose>
      </p>
      <Sentences bindings={rule.bindings} />
    </Section>
  )
}

/** The backtest before and after the edit, or why there is none. */
function Comparison({ saved, drafted, isUnfinished }: EditorProps['trials'] & { isUnfinished: boolean }): VNode | null {
  if (isUnfinished) return <p class="hint">Fill in the empty fields to see what it would hold.</p>
  if (drafted?.error !== undefined) {
    return (
      <p class="failure">
        <Text>{drafted.error}</Text>
      </p>
    )
  }
  if (!drafted || !saved) return null
  const line = ({ bindings, backtest }: RuleTrial): string =>
    backtest ? backtestLine(backtest) : bindings.length > 0 ? 'Cannot be tried here.' : 'Holds nothing.'
  return (
    <dl class="terms comparison">
      <dt>As saved</dt>
      <dd>{line(saved)}</dd>
      <dt>With this edit</dt>
      <dd>{drafted.isLoading || !drafted.data ? 'Trying it…' : <strong>{line(drafted.data)}</strong>}</dd>
    </dl>
  )
}
