import type { VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import type { Item } from '../../api/types.js'
import { useAction } from '../../api/use-action.js'
import { Button, Key } from '../../ui/button.js'
import { Field, Form } from '../../ui/form.js'
import { Failure } from '../../ui/loaded.js'
import { BindingFields } from './binding-fields.js'
import { decide } from './decisions.js'
import { changesOf, type Draft } from './draft.js'

interface EditorProps {
  item: Item
  draft: Draft
  /** With nothing, the edit is over. */
  onChange(draft: Draft | undefined): void
}

export function Editor({ item, draft, onChange }: EditorProps): VNode {
  const frame = useRef<HTMLDivElement>(null)
  const changes = changesOf(draft, item)
  const isChanged = Object.keys(changes).length > 0
  useLayoutEffect(() => {
    // Passing an unfinished edit in the list must not type the next key into it.
    if (!isChanged) frame.current?.querySelector('textarea')?.focus()
  }, [])
  const close = (): void => onChange(undefined)
  const save = useAction(async () => {
    if (isChanged) await decide(item, 'edit', changes)
    close()
    return isChanged ? 'Saved.' : 'Nothing was changed.'
  })
  return (
    <div ref={frame}>
      <h2 class="unseen">Edit</h2>
      {/* A stray Escape must not throw work away. */}
      <Form label="Edit" onSubmit={save.run} onCancel={isChanged ? undefined : close}>
        <Field
          label={item.kind === 'procedure' ? 'Its name and a colon, then one step a line' : 'Wording'}
          rows={item.kind === 'procedure' ? item.steps.length + 3 : 4}
          value={draft.text}
          onChange={(text) => onChange({ ...draft, text })}
        />
        <BindingFields bindings={draft.bindings} onChange={(bindings) => onChange({ ...draft, bindings })} />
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
        <Failure of={save} />
        <div class="actions">
          <Button tone="primary" isOff={save.isBusy}>
            Save <Key name="Ctrl Enter" />
          </Button>
          <Button onPress={close}>{isChanged ? 'Discard' : 'Cancel'}</Button>
        </div>
      </Form>
    </div>
  )
}
