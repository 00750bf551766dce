import { InputError } from '../../events/errors.js'
import { EXTRACTOR } from '../../learners/knowledge/extract/candidate.js'
import { extract } from '../../learners/knowledge/extract/extract.js'
import { CONTEXT_TURNS } from '../../learners/knowledge/limits.js'
import { StopCondition } from '../../learners/knowledge/model/client.js'
import type { Dropped, ModelExtraction, ModelExtractor } from '../../learners/knowledge/model/extractor.js'
import {
  CLASSES,
  classNamed,
  type LabelClass,
  readLabels,
  readSnapshot,
  type SnapshotTurn,
  type TurnLabel,
} from './files.js'
import {
  type ExtractionScore,
  isOfClass,
  matchLabels,
  passes,
  score,
  type Thresholds,
  type TurnResult,
  toPrediction,
} from './score.js'

export interface EvaluateOptions extends Thresholds {
  /** The paths of the two files. */
  snapshot: string
  labels: string
  /** Score this model rather than the rules. */
  extractor?: ModelExtractor
  /** Score only these classes, for labels that cover no others. */
  classes?: readonly string[]
  onProgress?(done: number, total: number): void
}

export interface Evaluation extends ExtractionScore {
  extractor: string
  /** Rows whose labels are still null. They are not scored. */
  unlabelled: number
  dropped: Dropped
  passed: boolean
}

interface Case {
  turn: SnapshotTurn
  before: SnapshotTurn[]
  labels: TurnLabel[]
}

/**
 * Scores an extractor on a snapshot. The rules and a model both read each labelled turn with the same few turns before it.
 *
 * @throws InputError if a file is bad, nothing is labelled, or the model's cap is too low to finish.
 */
export async function evaluate(options: EvaluateOptions): Promise<Evaluation> {
  const { extractor } = options
  const classes = options.classes?.map(acceptClass) ?? CLASSES
  const isScored = (item: { class: LabelClass }): boolean => classes.some((named) => isOfClass(item.class, named))
  const turns = await readSnapshot(options.snapshot)
  const labels = await readLabels(options.labels, turns)
  const cases = casesOf(turns, labels)
  if (cases.length === 0)
    throw new InputError(`No turn in ${options.labels} is labelled. Replace each null with a list of labels, or [].`)
  if (extractor && cases.length > extractor.maxCalls - extractor.calls)
    throw new InputError(
      `${cases.length} turns are labelled, over the cap of ${extractor.maxCalls} calls. Raise --max-calls.`,
    )

  const results: TurnResult[] = []
  const dropped: Dropped = { malformed: 0, unquoted: 0 }
  const stopCondition = new StopCondition()
  for (const { turn, before, labels } of cases) {
    const reading = extractor ? await extractor.extractVerbose(turn, before) : readByRules(turn, before)
    if (stopCondition.shouldStop(reading.error))
      throw new Error(
        `The evaluation stopped after ${results.length} of ${cases.length} turns. ${reading.error?.message}`,
      )
    const predictions = reading.candidates.flatMap((item) => toPrediction(item, before.length, turn.text) ?? [])
    results.push({
      id: turn.id,
      error: reading.error?.message,
      ...matchLabels(labels.filter(isScored), predictions.filter(isScored)),
    })
    dropped.malformed += reading.dropped.malformed
    dropped.unquoted += reading.dropped.unquoted
    options.onProgress?.(results.length, cases.length)
  }
  const scored = score(results)
  const unlabelled = labels.size - cases.length
  return { extractor: extractor?.name ?? EXTRACTOR, ...scored, unlabelled, dropped, passed: passes(scored, options) }
}

function acceptClass(name: string): LabelClass {
  const known = classNamed(name)
  if (!known) throw new InputError(`"${name}" is no class. Use ${CLASSES.join(', ')}.`)
  return known
}

function casesOf(turns: readonly SnapshotTurn[], labelled: Map<string, TurnLabel[] | null>): Case[] {
  const recent = new Map<string, SnapshotTurn[]>()
  return turns.flatMap((turn) => {
    const before = recent.get(turn.session) ?? []
    recent.set(turn.session, [...before, turn].slice(-CONTEXT_TURNS))
    const labels = labelled.get(turn.id)
    return labels ? [{ turn, before, labels }] : []
  })
}

/** A remark on an earlier procedure adds to its evidence, but does not teach it again. */
function readByRules(turn: SnapshotTurn, before: SnapshotTurn[]): ModelExtraction {
  const earlier = new Set(extract(before).map(({ id }) => id))
  const here = new Set(extract([turn]).map(({ id }) => id))
  const candidates = extract([...before, turn]).filter(
    ({ kind, id }) => kind !== 'procedure' || !earlier.has(id) || here.has(id),
  )
  return { candidates, raw: '', dropped: { malformed: 0, unquoted: 0 } }
}
