import type { VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { describeBinding } from '../../../src/calls/bindings/describe.js'
import type { Binding, Item, ReviewOptions } from '../../api/types.js'
import { useAction } from '../../api/use-action.js'
import { Button, Key } from '../../ui/button.js'
import { Field, Form, Select } from '../../ui/form.js'
import { Failure } from '../../ui/loaded.js'
import { Prose } from '../../ui/text.js'
import { decide } from './decisions.js'

const TYPES: Record<ShortDraft['type'], { when: string; other: string }> = {
  forbid: { when: 'Always', other: 'Offer instead (optional)' },
  require: { when: 'Without a flag', other: 'The flag' },
  order: { when: 'Until another has run', other: 'The other command' },
}

interface EditorProps {
  item: Item
  draft: ItemDraft
  /** With nothing, the edit is over. */
  onChange(draft: ItemDraft | undefined): void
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

interface BindingFieldsProps {
  bindings: BindingDraft[]
  onChange(bindings: BindingDraft[]): void
}

/** The commands that an item holds. */
function BindingFields({ bindings, onChange }: BindingFieldsProps): VNode {
  return (
    <>
      {bindings.map((binding, at) => {
        const remove = (
          <Button tone="ghost" onPress={() => onChange(bindings.toSpliced(at, 1))}>
            Remove
          </Button>
        )
        if (binding.type === 'check') {
          return (
            <fieldset key={at} class="binding" aria-label={`Binding ${at + 1}`}>
              <p>
                <Prose>{describeBinding(binding)}</Prose>
              </p>
              {remove}
            </fieldset>
          )
        }
        const change = (changes: Partial<ShortDraft>): void => onChange(bindings.with(at, { ...binding, ...changes }))
        return (
          <fieldset key={at} class="binding" aria-label={`Held command ${at + 1}`}>
            <Field
              label="Hold the command"
              value={binding.command}
              onChange={(command) => change({ command })}
              isCode
            />
            <Select
              label="When"
              value={binding.type}
              options={['forbid', 'require', 'order']}
              nameOf={(type) => TYPES[type].when}
              onChange={(type) => change({ type })}
            />
            <Field
              label={TYPES[binding.type].other}
              value={binding.other}
              onChange={(other) => change({ other })}
              isOptional={binding.type === 'forbid'}
              isCode
            />
            {remove}
          </fieldset>
        )
      })}
      <div class="actions">
        <Button onPress={() => onChange([...bindings, { type: 'forbid', command: '', other: '' }])}>
          Add a command to hold
        </Button>
      </div>
    </>
  )
}

/** A full binding is kept or removed whole. */
type BindingDraft = ShortDraft | Extract<Binding, { type: 'check' }>

/** A short binding as a form holds it: the command that is held, and the other words that its type needs. */
interface ShortDraft {
  type: Exclude<Binding['type'], 'check'>
  command: string
  other: string
}

export interface ItemDraft {
  text: string
  bindings: BindingDraft[]
  strict: boolean
}

export function draftOf({ text, bindings = [], strict = false }: Item): ItemDraft {
  return { text, strict, bindings: bindings.map(bindingDraftOf) }
}

/** Only what was changed, since new words bring their own bindings unless some are given. */
function changesOf(draft: ItemDraft, item: Item): ReviewOptions {
  const before = draftOf(item)
  const isRebound = JSON.stringify(draft.bindings) !== JSON.stringify(before.bindings)
  const strict = draft.strict && draft.bindings.length > 0
  return {
    ...(draft.text !== before.text && { text: draft.text }),
    ...(isRebound && { bindings: draft.bindings.map(bindingOf) }),
    ...(strict !== before.strict && { strict }),
  }
}

function bindingDraftOf(binding: Binding): BindingDraft {
  if (binding.type === 'check') return binding
  const { type } = binding
  if (type === 'order') return { type, command: binding.before, other: binding.first }
  return { type, command: binding.command, other: type === 'require' ? binding.flag : (binding.instead ?? '') }
}

function bindingOf(draft: BindingDraft): Binding {
  if (draft.type === 'check') return draft
  const { type, command, other } = draft
  if (type === 'order') return { type, before: command, first: other }
  return type === 'require' ? { type, command, flag: other } : { type, command, instead: other || undefined }
}
