// Reads the two files of an evaluation: a snapshot of turns, and a person's labels for them.
import { InputError } from '../../events/errors.js'
import { isRecord } from '../../events/json.js'
import { FACT_TYPES } from '../../events/knowledge-items.js'
import { readText } from '../../events/text/read.js'
import { nameOf, objectOf } from '../../integrations/fields.js'
import type { Range } from '../../learners/knowledge/language/phrase.js'
import type { ConversationTurn } from '../../learners/knowledge/language/sentences.js'
import { quoteFinder } from '../../learners/knowledge/model/find-quote.js'
import { type JsonRecord, parseRecords } from '../json-records.js'

/** A turn of a snapshot. Labels name it by its id. */
export interface SnapshotTurn extends ConversationTurn {
  id: string
}

export const SNAPSHOT_FILE = 'snapshot.jsonl'

/** Room for the largest conversation that `eval sample` reads, in any script. */
const MAX_SNAPSHOT_BYTES = 400_000_000

/** @throws InputError naming the line of a turn that cannot be used. */
export async function readSnapshot(file: string): Promise<SnapshotTurn[]> {
  const lines = new Map<string, number>()
  return parseRecords(await readText(file, MAX_SNAPSHOT_BYTES), file).map((record) => {
    const turn = parseTurn(record, file)
    const taken = lines.get(turn.id)
    if (taken) throw new InputError(`${file}:${record.line}: the id "${turn.id}" is already used on line ${taken}.`)
    lines.set(turn.id, record.line)
    return turn
  })
}

function parseTurn({ value, line }: JsonRecord, file: string): SnapshotTurn {
  const { id, role = 'user', text, session, refused } = objectOf(value)
  const name = nameOf(id)?.trim()
  if (!name || typeof text !== 'string') throw new InputError(`${file}:${line}: a turn needs an "id" and a "text".`)
  const speaker = nameOf(role)?.trim().toLowerCase()
  if (speaker !== 'user' && speaker !== 'assistant')
    throw new InputError(`${file}:${line}: "role" must be "user" or "assistant".`)
  return {
    id: name,
    role: speaker,
    text,
    // With no session, a turn stands alone.
    session: nameOf(session) ?? name,
    ...(isRecord(refused) && { refused: { tool: nameOf(refused.tool) ?? '', input: refused.input } }),
  }
}

/** `fact` stands for a fact of any type. */
export const CLASSES = ['lesson', 'procedure', 'fact', ...FACT_TYPES] as const

export type LabelClass = (typeof CLASSES)[number]

/** Something that an extractor should find in a turn. */
export interface TurnLabel {
  class: LabelClass
  /** For a lesson, its consequence; for the rest, any words that it rests on. Without one, the class is enough. */
  quote?: string
  span?: Range
}

export const LABELS_FILE = 'labels.jsonl'

const MAX_LABELS_BYTES = 50_000_000
const FORM = 'A row looks like {"id": "t1", "labels": [{"class": "lesson", "quote": "the lock file drifts"}]}.'

type Refuse = (reason: string) => never

/**
 * The labels of each turn, by its id: `[]` for a turn that holds nothing, null for one not yet labelled.
 *
 * @throws InputError naming the line of a row that is malformed or does not fit the snapshot.
 */
export async function readLabels(
  file: string,
  turns: readonly SnapshotTurn[],
): Promise<Map<string, TurnLabel[] | null>> {
  const byId = new Map(turns.map((turn) => [turn.id, turn]))
  const labelled = new Map<string, TurnLabel[] | null>()
  for (const { value, line } of parseRecords(await readText(file, MAX_LABELS_BYTES), file)) {
    const refuse: Refuse = (reason) => {
      throw new InputError(`${file}:${line}: ${reason}`)
    }
    const { id, text, labels } = objectOf(value)
    const name = nameOf(id)?.trim() ?? refuse(`this row has no "id". ${FORM}`)
    const turn = byId.get(name) ?? refuse(`the snapshot has no turn "${name}".`)
    if (labelled.has(name)) refuse(`the turn "${name}" is labelled twice.`)
    if (turn.role !== 'user') refuse(`the turn "${name}" is the assistant's; only the user's are labelled.`)
    if (typeof text === 'string' && withoutSpaces(text) !== withoutSpaces(turn.text))
      refuse(`the "text" of "${name}" is not the snapshot's. One of the two was changed after sampling.`)
    if (labels === undefined) refuse(`this row has no "labels". ${FORM}`)
    const find = quoteFinder(turn.text)
    const locate = (quote: string): Range => find(quote) ?? refuse(`the quote "${quote}" is not in the turn "${name}".`)
    labelled.set(name, labels === null ? null : [labels].flat().map((label) => parseLabel(label, locate, refuse)))
  }
  return labelled
}

/** The class of this name, in any case. */
export function classNamed(name: unknown): LabelClass | undefined {
  return CLASSES.find((known) => typeof name === 'string' && known === name.trim().toLowerCase())
}

function parseLabel(label: unknown, locate: (quote: string) => Range, refuse: Refuse): TurnLabel {
  const { class: name, quote, ...others } = isRecord(label) ? label : { class: label, quote: undefined }
  // A misspelt "quote" would silently loosen the label.
  const unknown = Object.keys(others).find((key) => key !== 'note')
  if (unknown !== undefined) refuse(`a label has "class", "quote" and "note", but no "${unknown}".`)
  const known =
    classNamed(name) ??
    refuse(`${JSON.stringify(name ?? '')} is no class. Use ${CLASSES.join(', ')}, or [] for nothing.`)
  if (quote === undefined || quote === null || quote === '') return { class: known }
  if (typeof quote !== 'string') refuse('"quote" must be text.')
  return { class: known, quote, span: locate(quote) }
}

function withoutSpaces(text: string): string {
  return text.normalize().replace(/\s+/g, '')
}
