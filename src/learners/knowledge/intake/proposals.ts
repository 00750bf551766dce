// Turns extracted items into candidate events. Input and output are plain data, so that a worker thread can do it.

import { digest } from '../../../events/digest.js'
import type { CandidateEvent } from '../../../events/knowledge-events.js'
import type { Evidence, Knowledge } from '../../../events/knowledge-items.js'
import type { StoredTurn } from '../../../store/tables/knowledge-turns.js'

/** A session's new turns, and those just before them. */
export interface TurnsToRead {
  earlier: StoredTurn[]
  fresh: StoredTurn[]
}

export interface InstructionFile extends Pick<Proposal, 'at' | 'source'> {
  file: string
  text: string
}

export type ExtractionInput = TurnsToRead | InstructionFile

/** A candidate event that has not been appended yet. */
export type Proposal = Omit<CandidateEvent, 'type'> & { at: string; source: string }

export type RuleExtractor = typeof import('../extract/extract.js')

/** The rules take tens of milliseconds to load, so a process that only checks calls never loads them. */
export function loadExtractor(): Promise<RuleExtractor> {
  return import('../extract/extract.js')
}

export function extractProposals(rules: RuleExtractor, input: ExtractionInput): Proposal[] {
  return 'file' in input ? fromFile(rules, input) : fromTurns(rules, input)
}

function fromFile(rules: RuleExtractor, { file, text, ...header }: InstructionFile): Proposal[] {
  const breaks = Array.from(text.matchAll(/\n/g), ({ index }) => index)
  const place = ({ quote, start = 0 }: Evidence): Evidence => {
    return { quote, session: file, at: header.at, file, line: countBelow(breaks, start) + 1 }
  }
  return rules
    .extractInstructions(text, file)
    .map((item) => toProposal({ ...item, evidence: item.evidence.map(place) }, rules, header))
}

function countBelow(sorted: readonly number[], value: number): number {
  let [low, high] = [0, sorted.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if ((sorted[middle] as number) < value) low = middle + 1
    else high = middle
  }
  return low
}

/** The items that the fresh turns add to those of the earlier ones. */
function fromTurns(rules: RuleExtractor, { earlier, fresh }: TurnsToRead): Proposal[] {
  const turns = [...earlier, ...fresh]
  const quotedTurn = ({ turn = 0 }: Evidence): StoredTurn => turns[turn] as StoredTurn
  const isFresh = ({ turn = 0 }: Evidence): boolean => turn >= earlier.length
  const all = rules.extract(turns)
  const ids = new Set(all.map(({ id }) => id))
  const before = all.length > 0 ? rules.extract(earlier) : []
  const outgrown = before.filter(({ id }) => !ids.has(id))
  const oldIds = new Set(before.map(({ id }) => id))
  // An adopted recommendation may quote only the reply, which came earlier.
  const isNew = (item: Knowledge): boolean => item.evidence.some(isFresh) || !oldIds.has(item.id)
  return all.filter(isNew).map((item) => {
    const evidence = item.evidence.map((each) => cite(each, quotedTurn(each)))
    const replaces = outgrown.filter((shorter) => sharesWords(shorter, item)).map(({ id }) => id)
    const proposal = toProposal({ ...item, evidence }, rules, quotedTurn(item.evidence.at(-1) as Evidence))
    return replaces.length > 0 ? { ...proposal, replaces } : proposal
  })
}

function sharesWords(one: Knowledge, other: Knowledge): boolean {
  return one.evidence.some(({ turn, start = 0, end = 0 }) =>
    other.evidence.some((each) => each.turn === turn && (each.start ?? 0) < end && start < (each.end ?? 0)),
  )
}

/** How many characters the rules will read. Earlier turns are read twice. */
export function inputChars(input: ExtractionInput): number {
  if ('file' in input) return input.text.length
  const { earlier, fresh } = input
  return [...earlier, ...earlier, ...fresh].reduce((sum, { text }) => sum + text.length, 0)
}

/** An item in the form that the ledger stores: with its dedup key, and with a procedure's lessons by id. */
export function toProposal(item: Knowledge, rules: RuleExtractor, header: Pick<Proposal, 'at' | 'source'>): Proposal {
  const key = rules.dedupKey(item)
  const base = { at: header.at, source: header.source, gist: key && digest(key) }
  if (item.kind !== 'procedure') return { ...base, item }
  return { ...base, item: { ...item, lessons: [] }, lessons: item.lessons.map(({ id }) => id) }
}

/** Evidence that points into the ledger, rather than into an extractor's input. */
export function cite({ quote, start, end }: Evidence, { session, seq, at, file, line }: StoredTurn): Evidence {
  return { quote, session, start, end, event: seq, at, file, line }
}
