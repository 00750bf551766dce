import type { VNode } from 'preact'
import { withFlag } from '../../../src/calls/bindings/expand.js'
import { Button } from '../../ui/button.js'
import { Field, Select } from '../../ui/form.js'
import {
  type BindingDraft,
  BLANK_BINDING,
  BLANK_PATTERN,
  type Condition,
  hasSteps,
  onlyCommand,
} from './binding-draft.js'
import { Patterns } from './pattern-fields.js'

const CONDITIONS: Record<Condition, { name: string; words?: string }> = {
  never: { name: 'Always hold it' },
  instead: { name: 'Offer another command', words: 'Offer instead' },
  flag: { name: 'Hold it without a flag', words: 'The flag' },
  asked: { name: 'Hold it unless the user asked', words: 'Other ways to ask, one a line (optional)' },
  passed: { name: 'Hold it until steps have passed' },
  done: { name: 'Hold it until steps were taken once' },
  remind: { name: 'Only remind' },
}
const AT_FINISH: Condition[] = ['passed', 'done', 'remind']

interface BindingsProps {
  bindings: BindingDraft[]
  onChange(bindings: BindingDraft[]): void
}

/** Fields for every part of the binding language. */
export function Bindings({ bindings, onChange }: BindingsProps): VNode {
  return (
    <>
      {bindings.map((binding, at) => (
        <fieldset key={at} class="binding" aria-label={`Binding ${at + 1}`}>
          <BindingFields
            binding={binding}
            onChange={(changes) => onChange(bindings.with(at, withChanges(binding, changes)))}
            onRemove={() => onChange(bindings.toSpliced(at, 1))}
          />
        </fieldset>
      ))}
      <div class="actions">
        <Button onPress={() => onChange([...bindings, BLANK_BINDING])}>Add a binding</Button>
        {bindings.length > 0 && <span class="hint">A field takes one value a line. Paths are globs.</span>}
      </div>
    </>
  )
}

interface BindingFieldsProps {
  binding: BindingDraft
  onChange(changes: Partial<BindingDraft>): void
  onRemove(): void
}

function BindingFields({ binding, onChange, onRemove }: BindingFieldsProps): VNode {
  const { atFinish, when, except, after, within, condition, words, steps } = binding
  const wordsLabel = CONDITIONS[condition].words
  const addition = (name: string, changes: Partial<BindingDraft>): VNode => (
    <Button tone="ghost" onPress={() => onChange(changes)}>
      {name}
    </Button>
  )
  return (
    <>
      <Select
        label="It comes up"
        value={atFinish ? 'finish' : 'call'}
        options={['call', 'finish']}
        nameOf={(moment) => (moment === 'call' ? 'At a call' : 'At the end of a turn')}
        onChange={(moment) => onChange({ atFinish: moment === 'finish' })}
      />
      {!atFinish && <Patterns legend="When" joint="or" patterns={when} onChange={(when) => onChange({ when })} />}
      <Patterns legend="Except" joint="or" patterns={except} onChange={(except) => onChange({ except })} isOptional />
      <Patterns legend="Only after" joint="or" patterns={after} onChange={(after) => onChange({ after })} isOptional />
      {within !== undefined && (
        <Field
          label="Only for work on these paths (optional)"
          value={within}
          rows={1}
          onChange={(within) => onChange({ within })}
          isCode
          isOptional
        />
      )}
      <Select
        label="What then"
        value={condition}
        options={conditionsFor(binding)}
        nameOf={(each) => CONDITIONS[each].name}
        onChange={(condition) => onChange({ condition })}
      />
      {wordsLabel && (
        <Field
          label={wordsLabel}
          value={words}
          rows={condition === 'asked' ? 1 : undefined}
          onChange={(words) => onChange({ words })}
          isCode={condition !== 'asked'}
          isOptional={condition === 'asked'}
        />
      )}
      {hasSteps(condition) && (
        <Patterns legend="Steps" joint="and" patterns={steps} onChange={(steps) => onChange({ steps })} />
      )}
      <div class="actions">
        {except.length === 0 && addition('Except…', { except: [BLANK_PATTERN] })}
        {after.length === 0 && addition('Only after…', { after: [[{ field: 'change', value: '' }]] })}
        {within === undefined && addition('Only for paths…', { within: '' })}
        <Button tone="ghost" onPress={onRemove}>
          Remove the binding
        </Button>
      </div>
    </>
  )
}

function conditionsFor(binding: BindingDraft): Condition[] {
  if (binding.atFinish) return AT_FINISH
  return (Object.keys(CONDITIONS) as Condition[]).filter(
    (each) => each !== 'flag' || onlyCommand(binding) !== undefined,
  )
}

/** A change may rule the condition out. The form then shows the nearest one that is left, so that nothing hidden is saved. */
function withChanges(before: BindingDraft, changes: Partial<BindingDraft>): BindingDraft {
  const binding = { ...before, ...changes }
  if (conditionsFor(binding).includes(binding.condition)) return binding
  if (binding.atFinish) return { ...binding, condition: 'passed' }
  return { ...binding, condition: 'instead', words: withFlag(onlyCommand(before) ?? '', before.words) }
}
