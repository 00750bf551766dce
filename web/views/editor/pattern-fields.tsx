import type { VNode } from 'preact'
import { SUBJECTS } from '../../../src/events/bindings.js'
import { Button } from '../../ui/button.js'
import { Field, Select } from '../../ui/form.js'
import { BLANK_PATTERN, isRegex, type PatternDraft, type PatternField } from './binding-draft.js'

const FIELDS: Record<PatternField, { name: string; example: string }> = {
  run: { name: 'Command', example: 'git push --force' },
  read: { name: 'Reading', example: '.env' },
  change: { name: 'Changing', example: 'src/generated/**' },
  create: { name: 'Creating', example: '**/*.md' },
  delete: { name: 'Deleting', example: 'migrations/**' },
  commit: { name: 'Committing', example: 'dist/**' },
  tool: { name: 'Tool', example: 'close_ticket' },
  sql: { name: 'SQL statement', example: 'DELETE FROM accounts' },
  branch: { name: 'On the branch', example: 'main' },
  in: { name: 'In the folder', example: 'web' },
  args: { name: 'With arguments', example: 'state = closed' },
  text: { name: 'Text matches', example: 'TODO|FIXME' },
  code: { name: 'Code matches', example: 'console\\.log' },
  title: { name: 'Title matches', example: '^(feat|fix):' },
  bare: { name: 'No other operand', example: '' },
}
/** A pattern usually has one subject, so a field that is added begins as a limit. */
const LIMITS_FIRST = (Object.keys(FIELDS) as PatternField[]).toSorted(
  (a, b) => Number(isSubject(a)) - Number(isSubject(b)),
)

interface PatternsProps {
  legend: string
  /** How one pattern is joined to the next. */
  joint: 'or' | 'and'
  patterns: PatternDraft[]
  /** The last pattern may be removed. */
  isOptional?: boolean
  onChange(patterns: PatternDraft[]): void
}

/** Some patterns, each with its subject and its limits. */
export function Patterns({ legend, joint, patterns, isOptional, onChange }: PatternsProps): VNode | null {
  if (patterns.length === 0) return null
  const change = (at: number, pattern: PatternDraft): void =>
    onChange(pattern.length > 0 ? patterns.with(at, pattern) : patterns.toSpliced(at, 1))
  const mayRemove = isOptional || patterns.flat().length > 1
  return (
    <fieldset class="patterns">
      <legend>{legend}</legend>
      {patterns.map((pattern, at) => (
        <div key={at} class="pattern">
          {at > 0 && <span class="joint">{joint}</span>}
          <Pattern pattern={pattern} mayRemove={mayRemove} onChange={(changed) => change(at, changed)} />
          <div class="actions">
            <AddField pattern={pattern} onChange={(changed) => change(at, changed)} />
            {at === patterns.length - 1 && (
              <Button tone="ghost" onPress={() => onChange([...patterns, BLANK_PATTERN])}>
                {joint === 'or' ? 'Add an alternative' : 'Add a step'}
              </Button>
            )}
          </div>
        </div>
      ))}
    </fieldset>
  )
}

interface PatternProps {
  pattern: PatternDraft
  onChange(pattern: PatternDraft): void
}

function Pattern({ pattern, mayRemove, onChange }: PatternProps & { mayRemove: boolean }): VNode {
  return (
    <>
      {pattern.map(({ field, value }, at) => {
        const { name, example } = FIELDS[field]
        const options = (Object.keys(FIELDS) as PatternField[]).filter((each) => each === field || !has(pattern, each))
        return (
          <div key={at} class="pattern-field">
            <Select
              label="Kind"
              value={field}
              options={options}
              nameOf={(each) => FIELDS[each].name}
              onChange={(picked) => onChange(pattern.with(at, { field: picked, value }))}
              isBare
            />
            {field !== 'bare' && (
              <Field
                label={name}
                value={value}
                placeholder={example}
                // A text input would hide the lines of a list whose kind was changed, and yet save them.
                rows={1}
                submitsOnEnter={isRegex(field)}
                onChange={(typed) => onChange(pattern.with(at, { field, value: typed }))}
                isCode
                isBare
              />
            )}
            {mayRemove && (
              <Button tone="ghost" label={`Remove: ${name}`} onPress={() => onChange(pattern.toSpliced(at, 1))}>
                ×
              </Button>
            )}
          </div>
        )
      })}
    </>
  )
}

function AddField({ pattern, onChange }: PatternProps): VNode | null {
  const field = LIMITS_FIRST.find((each) => !has(pattern, each))
  if (!field) return null
  return (
    <Button tone="ghost" onPress={() => onChange([...pattern, { field, value: '' }])}>
      Add a limit
    </Button>
  )
}

function has(pattern: PatternDraft, field: PatternField): boolean {
  return pattern.some((each) => each.field === field)
}

function isSubject(field: PatternField): boolean {
  return SUBJECTS.some((each) => each === field)
}
