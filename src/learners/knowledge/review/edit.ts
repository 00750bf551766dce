import { InputError } from '../../../events/errors.js'
import type { Edit, StoredEdit } from '../../../events/knowledge-events.js'
import type { Knowledge, Procedure } from '../../../events/knowledge-items.js'
import { redact } from '../../../events/redaction/redact.js'
import { stepAfter } from '../edited.js'
import { readStatement } from '../extract/extract.js'
import { MAX_STEPS } from '../limits.js'
import { findStepChanges } from '../procedures/step-changes.js'
import { procedureText } from '../render.js'
import { bindingsAfterEdit } from './rebind.js'

/** A model must be able to read an item whole, beside its task. */
export const MAX_ITEM_CHARS = 20_000
const STEP_MARK = /^\s{0,8}(?:\d{1,2}[.)]|[-*]) +/

/** Checks and redacts words that are to be kept as they are. */
export function acceptText(text: unknown, field = 'text'): string {
  if (typeof text !== 'string' || text.trim() === '')
    throw new InputError(`The ${field} must be a string that is not empty.`)
  if (text.length > MAX_ITEM_CHARS) throw new InputError(`The ${field} is longer than ${MAX_ITEM_CHARS} characters.`)
  return redact(text)
}

/** Validates an edit and adds the steps, parts and bindings that follow from it, so that the fold needs no extractor. */
export async function acceptEdit(given: Edit, item: Knowledge & Pick<Edit, 'strict'>): Promise<StoredEdit> {
  const { text, name, steps, criticalStep, bindings, strict, inRulesFile } = given ?? {}
  const changesProcedure = [name, steps, criticalStep].some((field) => field !== undefined)
  if (changesProcedure && item.kind !== 'procedure') throw new InputError('Only a procedure has a name and steps.')
  const edit: StoredEdit = text === undefined ? {} : { text: acceptText(text) }
  if (item.kind === 'procedure' && (changesProcedure || edit.text))
    Object.assign(edit, procedureEdit(item, { ...(edit.text && parseProcedureText(edit.text)), ...given }))
  if (item.kind === 'lesson' && edit.text) Object.assign(edit, lessonEdit(edit.text))
  if (bindings !== undefined || edit.text) edit.bindings = await bindingsAfterEdit(item, edit, bindings)
  if (strict !== undefined && typeof strict !== 'boolean') throw new InputError('Strict must be true or false.')
  if (strict && (edit.bindings ?? item.bindings ?? []).length === 0)
    throw new InputError('Only an item that is bound to calls can be strict. Give it a binding first.')
  if (strict !== undefined) edit.strict = strict
  else if (item.strict && edit.bindings?.length === 0) edit.strict = false
  if (inRulesFile !== undefined && typeof inRulesFile !== 'boolean')
    throw new InputError('inRulesFile must be true or false.')
  if (inRulesFile !== undefined) edit.inRulesFile = inRulesFile
  if (Object.keys(edit).length === 0) throw new InputError('The edit changes nothing.')
  return edit
}

/** The inverse of `procedureText`. It also accepts bullets, or no marks at all. */
function parseProcedureText(text: string): Edit {
  const lines = text.split('\n').filter((line) => line.trim())
  const name = lines[0]?.trimEnd().endsWith(':') ? lines.shift()?.trim().slice(0, -1) : undefined
  return { name, steps: lines.map((line) => line.replace(STEP_MARK, '').trim()) }
}

function procedureEdit(item: Procedure, { name = item.name, steps = item.steps, criticalStep }: Edit): StoredEdit {
  if (!Array.isArray(steps) || steps.length < 2 || steps.length > MAX_STEPS)
    throw new InputError(`A procedure has from 2 to ${MAX_STEPS} steps, one a line.`)
  if (criticalStep !== undefined && !steps.includes(criticalStep))
    throw new InputError('The critical step must be one of the steps.')
  const edit = { steps: steps.map((step) => acceptText(step, 'step')), ...(name && { name: acceptText(name, 'name') }) }
  const text = acceptText(procedureText(edit.name, edit.steps))
  const stepChanges = findStepChanges(item.steps, edit.steps)
  const critical = criticalStep ? redact(criticalStep) : item.criticalStep && stepAfter(item.criticalStep, stepChanges)
  return { ...edit, text, ...(critical && { criticalStep: critical }), ...(stepChanges.length > 0 && { stepChanges }) }
}

function lessonEdit(text: string): StoredEdit {
  const { item } = readStatement(text)
  return item?.kind === 'lesson'
    ? { lesson: { trigger: item.trigger, consequence: item.consequence, step: item.step } }
    : {}
}
