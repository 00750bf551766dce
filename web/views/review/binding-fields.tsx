import type { VNode } from 'preact'
import { Button } from '../../ui/button.js'
import { Field } from '../../ui/form.js'
import type { BindingDraft } from './draft.js'

const TYPES: Record<BindingDraft['type'], { when: string; other: string }> = {
  forbid: { when: 'Always', other: 'Offer instead (optional)' },
  require: { when: 'Without a flag', other: 'The flag' },
  order: { when: 'Until another has run', other: 'The other command' },
}

interface BindingFieldsProps {
  bindings: BindingDraft[]
  onChange(bindings: BindingDraft[]): void
}

/** The commands that an item holds. */
export function BindingFields({ bindings, onChange }: BindingFieldsProps): VNode {
  return (
    <>
      {bindings.map((binding, at) => {
        const change = (changes: Partial<BindingDraft>): void => onChange(bindings.with(at, { ...binding, ...changes }))
        return (
          <fieldset key={at} class="binding" aria-label={`Held command ${at + 1}`}>
            <Field
              label="Hold the command"
              value={binding.command}
              onChange={(command) => change({ command })}
              isCode
            />
            <label class="field">
              When
              <select
                value={binding.type}
                onChange={(event) => change({ type: event.currentTarget.value as BindingDraft['type'] })}
              >
                {Object.entries(TYPES).map(([type, { when }]) => (
                  <option key={type} value={type}>
                    {when}
                  </option>
                ))}
              </select>
            </label>
            <Field
              label={TYPES[binding.type].other}
              value={binding.other}
              onChange={(other) => change({ other })}
              isOptional={binding.type === 'forbid'}
              isCode
            />
            <Button tone="ghost" onPress={() => onChange(bindings.toSpliced(at, 1))}>
              Remove
            </Button>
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
