import type { Knowledge } from '../../../events/knowledge-items.js'
import { extract } from '../extract/extract.js'
import type { Extraction, PendingTurn } from '../intake/pending.js'
import type { ConversationTurn } from '../language/sentences.js'
import { type ModelFailure, StopCondition } from './client.js'
import type { Dropped, ModelExtractor } from './extractor.js'

/** The part of a `Memory` that a run needs. Every candidate goes to its scope. */
export interface PendingSource {
  readonly extraction: Extraction
}

/** The totals of one run. */
export interface ModelRun {
  extractor: string
  calls: number
  /** Turns that were read, and will not be sent again. */
  read: number
  /** Turns that could not be read. They stay pending. */
  failed: number
  /** New candidates for review. */
  candidates: number
  dropped: Dropped
  /** Each distinct failure once. */
  errors: ModelFailure[]
  /** Why the run ended with turns still untried. */
  stopped?: ModelFailure
}

const PAGE_TURNS = 50

/**
 * Has a model read the stored turns that it has not read yet, oldest first, and proposes what it finds for review.
 * Each turn is saved as it is read, so stopping loses nothing.
 *
 * @param memories One for each scope to read.
 */
export async function readPending(
  memories: PendingSource | readonly PendingSource[],
  extractor: ModelExtractor,
  options: { onProgress?(run: ModelRun): void } = {},
): Promise<ModelRun> {
  const dropped: Dropped = { malformed: 0, unquoted: 0 }
  const run: ModelRun = { extractor: extractor.name, calls: 0, read: 0, failed: 0, candidates: 0, dropped, errors: [] }
  const callsBefore = extractor.calls
  const stopCondition = new StopCondition()
  for (const { extraction } of [memories].flat()) {
    for await (const { id, turn, before } of eachPending(extraction, extractor.name)) {
      const { candidates, error, dropped: lost } = await extractor.extractVerbose(turn, before)
      run.calls = extractor.calls - callsBefore
      if (!error) {
        const added = await extraction.complete(id, extractor.name, withoutDuplicates(candidates, turn, before))
        run.read++
        run.candidates += added.candidates.length
        dropped.malformed += lost.malformed
        dropped.unquoted += lost.unquoted
      } else if (error.kind !== 'cap') {
        run.failed++
        if (!run.errors.some(({ message }) => message === error.message)) run.errors.push(error)
      }
      if (stopCondition.shouldStop(error)) return { ...run, stopped: error }
      options.onProgress?.(run)
    }
  }
  return run
}

/** Yields each pending turn once, although a turn that fails stays at the head of the list. */
async function* eachPending(extraction: Extraction, extractor: string): AsyncGenerator<PendingTurn> {
  const tried = new Set<string>()
  for (let limit = PAGE_TURNS; ; ) {
    const page = await extraction.pending(extractor, { limit })
    const fresh = page.filter(({ id }) => !tried.has(id))
    for (const { id } of fresh) tried.add(id)
    yield* fresh
    if (page.length < limit) return
    limit = PAGE_TURNS + page.length - fresh.length
  }
}

/**
 * Drops the candidates that the rules already extracted from the same words. In a new wording they would be reviewed
 * twice, and a rejected one would come back.
 */
function withoutDuplicates(
  candidates: readonly Knowledge[],
  turn: ConversationTurn,
  before: readonly ConversationTurn[],
): Knowledge[] {
  const byRules = candidates.length > 0 ? extract([...before, turn]) : []
  const findDuplicate = (item: Knowledge | undefined): Knowledge | undefined =>
    item && byRules.find((rule) => covers(rule, item))
  return candidates.flatMap((item): Knowledge[] => {
    if (item.kind !== 'lesson' || !item.procedure) return findDuplicate(item) ? [] : [item]
    const procedure = candidates.find(({ id }) => id === item.procedure)
    const duplicateProcedure = findDuplicate(procedure)
    if (duplicateProcedure?.kind !== 'procedure') return [item]
    const step = duplicateProcedure.steps.find((each) => overlaps(each, item.step ?? '')) ?? item.step
    return findDuplicate(item) ? [] : [{ ...item, step, procedure: duplicateProcedure.id }]
  })
}

function covers(rule: Knowledge, item: Knowledge): boolean {
  const sharesWords = rule.evidence.some((one) =>
    item.evidence.some((other) => one.turn === other.turn && overlaps(one.quote, other.quote)),
  )
  if (!sharesWords || item.kind === 'fact') return sharesWords
  if (item.kind === 'procedure') return rule.kind === 'procedure'
  return rule.kind === 'lesson' && overlaps(rule.consequence ?? '', item.consequence ?? '')
}

function overlaps(a: string, b: string): boolean {
  const [one, other] = [a.toLowerCase(), b.toLowerCase()]
  return one !== '' && other !== '' && (one.includes(other) || other.includes(one))
}
