// The bindings of an item after an edit. Only those that followed from its old words follow its new ones.

import { isDeepStrictEqual } from 'node:util'
import { acceptBindings } from '../../../calls/bindings/accept.js'
import { toCheckBinding } from '../../../calls/bindings/expand.js'
import type { Binding } from '../../../events/bindings.js'
import { digest } from '../../../events/digest.js'
import { type Coverage, coverageOf } from '../../../events/instructions/coverage.js'
import type { StoredEdit } from '../../../events/knowledge-events.js'
import type { Knowledge, Procedure } from '../../../events/knowledge-items.js'
import { stepAfter } from '../edited.js'
import { unique } from '../grammar/phrases.js'
import { extractBindings } from '../grammar/rules.js'
import { limitBinding } from '../intake/within.js'
import { orderBindingsByStep } from '../procedures/order.js'
import { isWritten } from '../sources.js'

/** `given` are the bindings that the reviewer chose, if any. */
export async function bindingsAfterEdit(item: Knowledge, edit: StoredEdit, given: unknown): Promise<Binding[]> {
  const { bindings: old = [], within } = item
  // A form sends back the bindings that it was shown, and a release may have stored some that are refused today.
  const isSame = given === undefined || isDeepStrictEqual(given, old)
  const chosen = isSame ? old : (await acceptBindings(given)).map((each) => keptWithin(each, within))
  if (item.kind === 'procedure') return withNewOrder(withNewSteps(chosen, item, edit), item, edit)
  if (given !== undefined || edit.text === undefined) return chosen
  const stated = statedBy(item.text, item)
  const own = old.filter((each) => !isAmong(stated, each))
  // Someone has chosen these over what the words say, so other words do not overrule them either.
  const areChosen = stated.length === 0 ? own.length > 0 : !stated.every((each) => isAmong(old, each))
  return areChosen ? old : unique([...own, ...statedBy(edit.text, item)])
}

/** A binding that names no paths of its own is for those of its item. */
function keptWithin(binding: Binding, within: string[] | undefined): Binding {
  return within && !toCheckBinding(binding).within ? limitBinding(binding, { paths: within }) : binding
}

/** What a step stated, as in `never pass --force`, gives way to what its new words state. */
function withNewSteps(bindings: Binding[], item: Procedure, { stepChanges = [] }: StoredEdit): Binding[] {
  const unchanged = item.steps.filter((step) => stepAfter(step, stepChanges) === step)
  const staying = unchanged.flatMap((step) => statedBy(step, item))
  return stepChanges.reduce((kept, { step, text = '' }) => {
    const stated = statedBy(step, item)
    if (stated.length === 0 || !stated.every((each) => isAmong(kept, each))) return kept
    return [...kept.filter((each) => !isAmong(stated, each) || isAmong(staying, each)), ...statedBy(text, item)]
  }, bindings)
}

/** The order of the old steps gives way to that of the new, except for a step whose bindings were changed or removed. */
function withNewOrder(bindings: Binding[], item: Procedure, edit: StoredEdit): Binding[] {
  const { steps = item.steps, criticalStep = item.criticalStep, stepChanges = [] } = edit
  if (digest(steps, criticalStep) === digest(item.steps, item.criticalStep)) return bindings
  const orderOf = (all: readonly string[], warned: readonly string[]): Binding[][] =>
    orderBindingsByStep(all, warned).map((ofStep) => limited(ofStep, item))
  const [ifUnwarned, ifWarned] = [orderOf(item.steps, []), orderOf(item.steps, item.steps)]
  const hasAll = (some: Binding[] = []): boolean => some.every((each) => isAmong(bindings, each))
  const warned: (string | undefined)[] = [criticalStep]
  const overruled: (string | undefined)[] = []
  const derived: Binding[] = []
  for (const [at, step] of item.steps.entries()) {
    const now = stepAfter(step, stepChanges)
    const isCritical = step === item.criticalStep
    // A lesson was a warning against skipping its step if the step was bound for it.
    const isBoundForWarning = digest(ifWarned[at]) !== digest(ifUnwarned[at]) && hasAll(ifWarned[at])
    const own = (isCritical || isBoundForWarning ? ifWarned : ifUnwarned)[at] ?? []
    if (isBoundForWarning && item.lessons.some((lesson) => lesson.step === step)) warned.push(now)
    const staysAsChosen = !hasAll(own) && now !== undefined && (isCritical || now !== criticalStep)
    if (staysAsChosen) overruled.push(now)
    else derived.push(...own)
  }
  const order = orderOf(
    steps,
    warned.filter((step) => step !== undefined),
  )
  return unique([
    ...bindings.filter((each) => !isAmong(derived, each)),
    ...order.filter((_, at) => !overruled.includes(steps[at])).flat(),
  ])
}

function statedBy(text: string, item: Knowledge): Binding[] {
  return limited(extractBindings(text), item)
}

/** Bindings as they would be if the item's file had their words. */
function limited(bindings: Binding[], item: Knowledge): Binding[] {
  return bindings.map((binding) => limitBinding(binding, coverageOfItem(item)))
}

/** An item keeps only its globs. The folder from which its paths start is its file's, if the globs lie there. */
function coverageOfItem({ within, evidence }: Knowledge): Coverage {
  const { folder } = coverageOf(evidence.find(isWritten)?.file ?? '', '')
  const isInFolder = within?.every((glob) => glob.replace(/^!/, '').startsWith(`${folder}/`))
  return { folder: isInFolder ? folder : undefined, paths: within }
}

/** A binding's short form and its full one are the same. */
function isAmong(bindings: readonly Binding[], binding: Binding): boolean {
  const sought = digest(toCheckBinding(binding))
  return bindings.some((each) => digest(toCheckBinding(each)) === sought)
}
