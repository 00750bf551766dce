// A binding as a form holds it, and back. Every binding of the language has a draft, and an untouched one is saved as it was.

import { expandBinding, listOf } from '../../../src/calls/bindings/expand.js'
import {
  type ActionPattern,
  type Binding,
  type CheckBinding,
  FINISH,
  TEXT_LIMITS,
} from '../../../src/events/bindings.js'

export type PatternField = keyof ActionPattern
/** A list is typed as one value a line. */
export type PatternDraft = { field: PatternField; value: string }[]
export type Condition = 'never' | 'instead' | 'flag' | 'asked' | 'passed' | 'done' | 'remind'

export interface BindingDraft {
  atFinish: boolean
  when: PatternDraft[]
  except: PatternDraft[]
  after: PatternDraft[]
  within?: string
  condition: Condition
  /** Each of these conditions keeps its own, since one's words would mean something else to another. */
  words: Record<'instead' | 'flag' | 'asked', string>
  /** For `passed` and `done`. */
  steps: PatternDraft[]
  original?: Binding
}

export const BLANK_PATTERN: PatternDraft = [{ field: 'run', value: '' }]
export const BLANK_BINDING: BindingDraft = {
  ...{ atFinish: false, when: [BLANK_PATTERN], except: [], after: [] },
  ...{ condition: 'never', words: { instead: '', flag: '', asked: '' }, steps: [BLANK_PATTERN] },
}

export function draftOfBinding(original: Binding): BindingDraft {
  const { atFinish, when, except, after, within, instead, adds, asked, passed, done, remind } = expandBinding(original)
  const conditions = { flag: adds, instead, asked, passed: passed[0], done: done[0], remind }
  const steps = [...passed, ...done]
  return {
    atFinish,
    when: atFinish ? [BLANK_PATTERN] : when.map(draftOfPattern),
    except: except.map(draftOfPattern),
    after: after.map(draftOfPattern),
    within: within.length > 0 ? within.join('\n') : undefined,
    condition: (Object.entries(conditions).find(([, value]) => value)?.[0] ?? 'never') as Condition,
    words: { instead: instead ?? '', flag: adds ?? '', asked: Array.isArray(asked) ? asked.join('\n') : '' },
    steps: steps.length > 0 ? steps.map(draftOfPattern) : [BLANK_PATTERN],
    original,
  }
}

export function bindingOfDraft(draft: BindingDraft): Binding {
  const { original, condition, words } = draft
  const binding = checkOf(draft)
  if (original && JSON.stringify([condition, binding]) === signatureOf(draftOfBinding(original))) return original
  return condition === 'flag'
    ? { type: 'require', command: onlyCommand(draft) ?? '', flag: words.flag.trim() }
    : binding
}

/** The command of a binding that is about one command and has no limit. Only such a one can ask for a flag. */
export function onlyCommand({ atFinish, when, except, after, within }: BindingDraft): string | undefined {
  const [only, ...others] = when.flat()
  const isPlain = !atFinish && others.length + except.length + after.length === 0 && within === undefined
  return isPlain && only?.field === 'run' && linesOf(only.value).length <= 1 ? only.value.trim() : undefined
}

/** Whether a field that is needed is still empty, so that there is nothing to try yet. */
export function isUnfinished({ atFinish, when, except, after, condition, words, steps }: BindingDraft): boolean {
  const patterns = [...(atFinish ? [] : when), ...except, ...after, ...(hasSteps(condition) ? steps : [])]
  const isBlank = patterns.flat().some(({ field, value }) => field !== 'bare' && value.trim() === '')
  return isBlank || ((condition === 'instead' || condition === 'flag') && words[condition].trim() === '')
}

export function hasSteps(condition: Condition): condition is 'passed' | 'done' {
  return condition === 'passed' || condition === 'done'
}

export function hasWords(condition: Condition): condition is keyof BindingDraft['words'] {
  return condition in BLANK_BINDING.words
}

export function isRegex(field: PatternField): boolean {
  return TEXT_LIMITS.some((each) => each === field)
}

function signatureOf(draft: BindingDraft): string {
  return JSON.stringify([draft.condition, checkOf(draft)])
}

function checkOf({ atFinish, when, except, after, within = '', condition, words, steps }: BindingDraft): CheckBinding {
  const patterns = (drafts: PatternDraft[]): CheckBinding['when'] => oneOrMore(drafts.map(patternOfDraft))
  return {
    type: 'check',
    when: atFinish ? FINISH : patterns(when),
    ...(except.length > 0 && { except: patterns(except) }),
    ...(after.length > 0 && { after: patterns(after) }),
    ...(within.trim() && { within: oneOrMore(linesOf(within)) }),
    ...((condition === 'instead' || condition === 'flag') && { instead: words[condition].trim() }),
    ...(condition === 'asked' && { asked: words.asked.trim() ? linesOf(words.asked) : true }),
    ...(hasSteps(condition) && { [condition]: patterns(steps) }),
    ...(condition === 'remind' && { remind: true }),
  }
}

function draftOfPattern({ bare, args, ...lists }: ActionPattern): PatternDraft {
  const values = {
    ...lists,
    ...(args && { args: Object.entries(args).map(([name, value]) => `${name} = ${value}`) }),
    ...(bare && { bare: [] }),
  }
  return Object.entries(values).map(([field, value]) => ({
    field: field as PatternField,
    value: listOf(value).join('\n'),
  }))
}

/** A single command is written as a string, unless that would be read as the end of a turn. */
function patternOfDraft(draft: PatternDraft): ActionPattern | string {
  const pattern: ActionPattern = Object.fromEntries(
    draft.map(({ field, value }) => [field, valueOfField(field, value)]),
  )
  return draft.length === 1 && typeof pattern.run === 'string' && pattern.run !== FINISH ? pattern.run : pattern
}

function valueOfField(field: PatternField, value: string): ActionPattern[PatternField] {
  if (field === 'bare') return true
  if (isRegex(field)) return value
  if (field !== 'args') return oneOrMore(linesOf(value))
  return Object.fromEntries(
    linesOf(value)
      .map((line) => line.split(/\s*=\s*(.*)/))
      .map(([name, wanted = '']) => [name, wanted]),
  )
}

function linesOf(text: string): string[] {
  return text.split('\n').flatMap((line) => line.trim() || [])
}

function oneOrMore<Value>(values: Value[]): Value | Value[] {
  return values.length === 1 ? (values[0] as Value) : values
}
