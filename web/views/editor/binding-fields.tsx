import type { RefObject, VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { withFlag } from '../../../src/calls/bindings/expand.js'
import { Button } from '../../ui/button.js'
import { Field, Select } from '../../ui/form.js'
import {
  type BindingDraft,
  BLANK_BINDING,
  BLANK_PATTERN,
  type Condition,
  hasSteps,
  hasWords,
  onlyCommand,
} from './binding-draft.js'
import { Patterns } from './pattern-fields.js'

const CONDITIONS: Record<Condition, string> = {
  never: 'Always hold it',
  instead: 'Offer another command',
  flag: 'Hold it without a flag',
  asked: 'Hold it unless the user asked',
  passed: 'Hold it until steps have passed',
  done: 'Hold it until steps were taken once',
  remind: 'Only remind',
}
const WORDS = { instead: 'Offer instead', flag: 'The flag', asked: 'Other ways to ask, one a line (optional)' }
const AT_FINISH: Condition[] = ['passed', 'done', 'remind']

interface BindingsProps {
  bindings: BindingDraft[]
  onChange(bindings: BindingDraft[]): void
}

/** Fields for every part of the binding language. */
export function Bindings({ bindings, onChange }: BindingsProps): VNode {
  return (
    <div class="form" ref={useFocusFollowingFields()}>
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
    </div>
  )
}

/**
 * A button that adds a field hands the focus to it, and one that removes itself hands it to the nearest button. What is
 * typed next would otherwise be taken for shortcuts.
 */
function useFocusFollowingFields(): RefObject<HTMLDivElement | null> {
  const frame = useRef<HTMLDivElement>(null)
  const all = (selector: string): HTMLElement[] => [...(frame.current?.querySelectorAll<HTMLElement>(selector) ?? [])]
  const [fields, pressed] = [all('textarea'), all('button').indexOf(document.activeElement as HTMLElement)]
  useLayoutEffect(() => {
    if (pressed < 0) return
    const added = all('textarea').length > fields.length && all('textarea').find((each) => !fields.includes(each))
    const buttons = all('button')
    if (added) added.focus()
    else if (document.activeElement === document.body) (buttons[pressed] ?? buttons.at(-1))?.focus()
  })
  return frame
}

interface BindingFieldsProps {
  binding: BindingDraft
  onChange(changes: Partial<BindingDraft>): void
  onRemove(): void
}

function BindingFields({ binding, onChange, onRemove }: BindingFieldsProps): VNode {
  const { atFinish, when, except, after, within, condition, words, steps } = binding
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
        nameOf={(each) => CONDITIONS[each]}
        onChange={(condition) => onChange({ condition })}
      />
      {hasWords(condition) && (
        <Field
          label={WORDS[condition]}
          value={words[condition]}
          rows={condition === 'asked' ? 1 : undefined}
          onChange={(typed) => onChange({ words: { ...words, [condition]: typed } })}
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
  const { words } = before
  const instead = words.flag.trim() && withFlag(onlyCommand(before) ?? '', words.flag)
  return { ...binding, condition: 'instead', words: { ...words, instead } }
}
