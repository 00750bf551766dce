import { existsSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { digest } from '../../events/digest.js'
import { InputError, messageOf } from '../../events/errors.js'
import type { SkippedLines } from '../../integrations/transcripts/read.js'
import { type LoggedTurn, readConversation } from '../conversation.js'
import { LABELS_FILE, SNAPSHOT_FILE, type SnapshotTurn } from './files.js'

export interface SampleOptions {
  /** Where the snapshot and the label file go. Neither is ever overwritten. */
  folder: string
  /** How many of the user's turns to draw. */
  size?: number
  seed?: string | number
}

export interface Sampled extends SkippedLines {
  snapshot: string
  labels: string
  /** The user's distinct turns, and how many of them were drawn. */
  turns: number
  drawn: number
  seed: string
  strata: Stratum[]
}

/** An hour's labelling, and within the model's default cap. */
const DEFAULT_SIZE = 100
/** 48 bits, as for every other id. */
const ID_CHARS = 12
/** They hold what a person said, redacted only of what looks like a secret. */
const PRIVATE_NEW_FILE = { flag: 'wx', mode: 0o600 }

/** Saves a redacted snapshot of the conversation in some logs, and writes a label file for a sample of the user's turns. */
export async function sample(logs: string | readonly string[], options: SampleOptions): Promise<Sampled> {
  const { folder, size = DEFAULT_SIZE } = options
  const seed = String(options.seed ?? 1)
  if (!Number.isInteger(size) || size < 1) throw new InputError('The size must be a whole number above 0.')
  const [snapshot, labels] = [join(folder, SNAPSHOT_FILE), join(folder, LABELS_FILE)]
  const taken = [snapshot, labels].find((file) => existsSync(file))
  if (taken) throw new InputError(`${taken} already exists, and may hold someone's work. Name another folder.`)

  const { turns: logged, skipped, problems } = await readConversation(logs)
  const turns = withIds(logged)
  // Labelling "continue" twenty times measures nothing.
  const distinct = [...new Map(turns.filter(({ role }) => role === 'user').map((turn) => [turn.text, turn])).values()]
  const { drawn, strata } = drawStratified(distinct, size, seed)
  try {
    await mkdir(folder, { recursive: true })
    await writeFile(snapshot, jsonLines(turns), PRIVATE_NEW_FILE)
    await writeFile(labels, jsonLines(drawn.map(({ id, text }) => ({ id, labels: null, text }))), PRIVATE_NEW_FILE)
  } catch (error) {
    throw new Error(`The sample could not be written to ${folder}: ${messageOf(error)}`, { cause: error })
  }
  return { snapshot, labels, turns: distinct.length, drawn: drawn.length, seed, strata, skipped, problems }
}

/** Ids come from the content, so labels outlive a new snapshot of logs that have grown. */
function withIds(turns: readonly LoggedTurn[]): SnapshotTurn[] {
  const occurrences = new Map<string, number>()
  return turns.map(({ session, role, text, refused }) => {
    const key = digest(session, role, text)
    const occurrence = occurrences.get(key) ?? 0
    occurrences.set(key, occurrence + 1)
    return { id: digest(key, occurrence).slice(0, ID_CHARS), session, role, text, refused }
  })
}

function jsonLines(rows: readonly object[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('')
}

/** The turns within a range of lengths, in characters. */
export interface Stratum {
  shortest: number
  longest: number
  turns: number
  drawn: number
}

/** Quartiles. They are of one size and are drawn from equally, so a sample's rates need no weighting. */
const STRATA = 4

/** Draws evenly from each quarter by length. The result depends on the seed and the items, never on their order. */
function drawStratified(
  items: SnapshotTurn[],
  size: number,
  seed: string,
): { drawn: SnapshotTurn[]; strata: Stratum[] } {
  const ranked = items.map((item) => ({ item, length: item.text.length, lot: digest(seed, item.id) }))
  const byLot = (a: { lot: string }, b: { lot: string }): number => (a.lot < b.lot ? -1 : 1)
  ranked.sort((a, b) => a.length - b.length || byLot(a, b))
  const edge = (index: number): number => Math.floor((index * ranked.length) / STRATA)
  const groups = Array.from({ length: STRATA }, (_, index) => ranked.slice(edge(index), edge(index + 1)))
  // The quarters take turns, so a person who stops labelling early still has every length.
  const dealt = groups
    .flatMap((group) => group.toSorted(byLot).map((entry, round) => ({ ...entry, group, round })))
    .sort((a, b) => a.round - b.round || byLot(a, b))
    .slice(0, size)
  const strata = groups
    .filter((group) => group.length > 0)
    .map((group) => ({
      shortest: group[0]?.length ?? 0,
      longest: group.at(-1)?.length ?? 0,
      turns: group.length,
      drawn: dealt.filter((entry) => entry.group === group).length,
    }))
  return { drawn: dealt.map(({ item }) => item), strata }
}
