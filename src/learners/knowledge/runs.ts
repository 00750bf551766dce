import { actionsOf } from '../../calls/actions/index.js'
import { AccessError, InputError, NotFoundError } from '../../events/errors.js'
import { type CallEvent, eventId, type LedgerEvent, seqOf } from '../../events/events.js'
import { acceptTime } from '../../events/intake.js'
import type { RunEvent } from '../../events/knowledge-events.js'
import { type MemoryContext, searchableScopes } from '../../ledger/context.js'
import type { CallOutcome } from '../../ledger/ledger.js'
import type { Collection } from '../../store/tables/documents.js'
import type { ScopeStore, Transaction } from '../../store/transaction.js'
import { loadItems, loadWithLessons } from './items.js'
import type { Progress } from './procedures/advance.js'
import { findItem } from './queries.js'
import { lessonsAt, warningText } from './render.js'

export interface RunStep {
  /** From 1. */
  number: number
  text: string
  done: boolean
  critical: boolean
  /** The active lessons about this step. */
  warnings: { id: string; text: string; consequence?: string }[]
}

/** The progress of one run of a procedure. */
export interface Run {
  id: string
  procedure: string
  name?: string
  steps: RunStep[]
  /** The first step that is not done. Absent once all are. */
  next?: number
}

/** `skipped` are the earlier steps that are not done. Unless forced, a step that skips any is not `accepted`. */
export type StepResult = Run & { accepted: boolean; skipped: RunStep[] }

export interface Runs {
  /** Begins a run of an active procedure. A step that names commands or tools is done once those succeed. */
  start(procedure: string): Promise<Run>
  /** Marks a step, counted from 1, as done. Only the source that began the run may. */
  step(run: string, step: number, options?: { force?: boolean }): Promise<StepResult>
  get(run: string): Promise<Run>
}

/** A run that calls may take further. */
interface OpenRun {
  id: string
  startedAt: string
  steppedAt: string
}

const RUNS: Collection<Progress & { procedure?: string }> = { name: 'run', empty: () => ({ done: [] }) }
/** By source. While it has none, its calls are not read here. */
const OPEN_RUNS: Collection<{ runs: OpenRun[] }> = { name: 'open runs', empty: () => ({ runs: [] }) }

/** A run that was abandoned must not take a later day's calls for its own. */
const MAX_IDLE_MS = 24 * 60 * 60 * 1000
const MAX_OPEN_RUNS = 10

export async function foldRun(
  data: ScopeStore,
  { run, procedure, step, source, at }: LedgerEvent<RunEvent>,
): Promise<void> {
  const progress = await data.documents.edit(RUNS, run)
  progress.procedure = procedure
  if (step !== undefined && !progress.done.includes(step)) progress.done.push(step)

  const open = await data.documents.edit(OPEN_RUNS, source)
  const startedAt = open.runs.find(({ id }) => id === run)?.startedAt ?? at
  const others = open.runs.filter(({ id }) => id !== run)
  open.runs = [...others, { id: run, startedAt, steppedAt: at }].slice(-MAX_OPEN_RUNS)
}

/** A successful call does the steps that name it, in the open runs of its source. */
export async function foldCallInRuns(
  data: ScopeStore,
  event: LedgerEvent<CallEvent>,
  outcome?: CallOutcome,
): Promise<void> {
  const { call, source, at, amends } = event
  if (!outcome?.isOk || amends !== undefined) return
  if ((await data.documents.get(OPEN_RUNS, source)).runs.length === 0) return
  // Imported on demand, since the grammar comes with it.
  const { advance } = await import('./procedures/advance.js')
  const actions = actionsOf(call, outcome.paths)

  const afterCall = async (run: OpenRun): Promise<OpenRun[]> => {
    if (at < run.startedAt) return [run]
    const progress = await data.documents.edit(RUNS, run.id)
    const [item] = await loadItems(data, [progress.procedure ?? ''])
    if (item?.kind !== 'procedure' || Date.parse(at) - Date.parse(run.steppedAt) > MAX_IDLE_MS) return []
    const { isOpen, ...after } = advance(item.steps, progress, actions)
    const steppedAt = after.done.length > progress.done.length && at > run.steppedAt ? at : run.steppedAt
    Object.assign(progress, after)
    return isOpen ? [{ ...run, steppedAt }] : []
  }
  const open = await data.documents.edit(OPEN_RUNS, source)
  const stillOpen: OpenRun[] = []
  for (const run of open.runs) stillOpen.push(...(await afterCall(run)))
  open.runs = stillOpen
}

export function runMethods(context: MemoryContext): Runs {
  const append = async (data: ScopeStore, event: Omit<RunEvent, 'type'>): Promise<Run> => {
    await context.ledger.append(data, { type: 'run', at: acceptTime(undefined), source: context.source, ...event })
    return (await loadRun(data, event.run)) as Run
  }
  return {
    start: (procedure) =>
      context.store.write(async (tx) => {
        const { data, record } = await findItem(context, tx, procedure)
        const { kind, status } = await loadWithLessons(data, record)
        if (kind !== 'procedure' || status !== 'active')
          throw new InputError(`Only an active procedure can be run, and ${procedure} is a ${kind} that is ${status}.`)
        return append(data, { run: eventId({ scope: data.scope, seq: (await data.events.lastSeq()) + 1 }), procedure })
      }),
    step: (id, step, { force = false } = {}) =>
      context.store.write(async (tx) => {
        const { data, run } = await findRun(context, tx, id)
        const start = await data.events.get(seqOf(run.id, data.scope) ?? 0)
        if (start?.source !== context.source)
          throw new AccessError(
            `Only the source that began the run ${id} can step it, not the source ${context.source}.`,
          )
        if (!Number.isInteger(step) || step < 1 || step > run.steps.length)
          throw new InputError(`The step must be a number from 1 to ${run.steps.length}.`)
        const skipped = run.steps.slice(0, step - 1).filter(({ done }) => !done)
        if (skipped.length > 0 && !force) return { ...run, accepted: false, skipped }
        return { ...(await append(data, { run: id, procedure: run.procedure, step })), accepted: true, skipped }
      }),
    get: (id) => context.store.read(async (tx) => (await findRun(context, tx, id)).run),
  }
}

async function findRun(context: MemoryContext, tx: Transaction, id: string): Promise<{ data: ScopeStore; run: Run }> {
  for (const scope of await searchableScopes(context, tx)) {
    const data = await tx.scope(scope)
    const run = await loadRun(data, String(id))
    if (run) return { data, run }
  }
  throw new NotFoundError(`There is no run ${id}.`)
}

async function loadRun(data: ScopeStore, id: string): Promise<Run | undefined> {
  const { procedure, done } = await data.documents.get(RUNS, id)
  const [item] = procedure ? await loadItems(data, [procedure]) : []
  if (item?.kind !== 'procedure') return undefined
  const steps = item.steps.map((text, index) => ({
    text,
    critical: text === item.criticalStep,
    warnings: lessonsAt(item, text)
      .filter(({ status }) => status === 'active')
      .map((lesson) => ({ id: lesson.id, text: warningText(lesson, item), consequence: lesson.consequence })),
    number: index + 1,
    done: done.includes(index + 1),
  }))
  return { id, procedure: item.id, name: item.name, steps, next: steps.find((step) => !step.done)?.number }
}
