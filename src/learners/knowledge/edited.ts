// An item's content after its edits. An edit has all that an extractor found in it, so none is needed here.

import { isDeepStrictEqual } from 'node:util'
import type { StepChange, StoredEdit } from '../../events/knowledge-events.js'
import type { Knowledge, Lesson, Procedure } from '../../events/knowledge-items.js'
import { withStepNote } from './render.js'

export function applyEdits(item: Knowledge, edits: readonly StoredEdit[]): Knowledge {
  if (edits.length === 0) return item
  const { lesson, stepChanges, ...fields }: StoredEdit = Object.assign({}, ...edits)
  const edited = { ...item, ...fields }
  // The examples were verified against the bindings that they came with.
  if (!isDeepStrictEqual(edited.bindings, item.bindings)) delete edited.examples
  if (edited.kind === 'procedure' && !edited.steps.includes(edited.criticalStep ?? '')) delete edited.criticalStep
  if (edited.kind !== 'lesson' || edited.text === item.text) return edited
  return withOwnParts(edited, edits.findLast(({ text }) => text !== undefined)?.lesson)
}

/** A reworded lesson with the parts that were found in its new words, and of its old ones only those that they repeat. */
function withOwnParts({ trigger, consequence, step, ...lesson }: Lesson, found: StoredEdit['lesson']): Lesson {
  const repeated = (part: string | undefined): string | undefined =>
    part && lesson.text.includes(part) ? part : undefined
  const reason = found?.consequence ?? repeated(consequence)
  // A warning stays with its procedure's step, whatever its words.
  const about = lesson.procedure ? step : (found?.step ?? repeated(step))
  return {
    ...lesson,
    trigger: found?.trigger ?? repeated(trigger) ?? lesson.text,
    ...(reason && { consequence: reason }),
    ...(about && { step: about }),
  }
}

/** A procedure's lesson after the edits of the procedure: with its step's new words, or with no step if that is gone. */
export function followStep<Item extends Lesson>(
  lesson: Item,
  procedure: Procedure,
  edits: readonly StoredEdit[],
): Item {
  let { text, step } = lesson
  let { name } = procedure
  for (const edit of edits) {
    const now = { name: edit.name ?? name, step: step && stepAfter(step, edit.stepChanges ?? []) }
    // The note on a warning whose step is gone is all that says what it was about.
    if (now.step || !step) text = withStepNote(text, { name, step }, now)
    ;({ name, step } = now)
  }
  return text === lesson.text && step === lesson.step ? lesson : { ...lesson, text, step }
}

/** A step's words after an edit, unless it was removed. */
export function stepAfter(step: string, changes: readonly StepChange[]): string | undefined {
  const change = changes.find((each) => each.step === step)
  return change ? change.text : step
}
