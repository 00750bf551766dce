// Turns extracted items into candidate events. Input and output are plain data, so that a worker thread can do it.
// This loads the rules, which takes tens of milliseconds, so whatever a check loads must import it on demand.

import { digest } from '../../../events/digest.js'
import type { Coverage } from '../../../events/instructions/coverage.js'
import { mustEndLine } from '../../../events/instructions/quotes.js'
import type { CandidateEvent } from '../../../events/knowledge-events.js'
import type { DiskOrigin, Evidence, Knowledge } from '../../../events/knowledge-items.js'
import { redactValue } from '../../../events/redaction/redact.js'
import type { StoredTurn } from '../../../store/tables/knowledge-turns.js'
import { dedupKey } from '../extract/candidate.js'
import { extract, extractWithGoAheads } from '../extract/extract.js'
import { limitItem } from './within.js'

/** A session's new turns, and those just before them. */
export interface TurnsToRead {
  earlier: StoredTurn[]
  fresh: StoredTurn[]
}

export interface InstructionFile extends Pick<Proposal, 'at' | 'source'> {
  file: string
  text: string
  covers: Coverage[]
  disk?: DiskOrigin
}

export type ExtractionInput = TurnsToRead | InstructionFile

/** A candidate event that has not been appended yet. */
export type Proposal = Omit<CandidateEvent, 'type'> & {
  at: string
  source: string
  /** It is appended only if it contradicts a known item. */
  needsConflict?: true
}

export async function extractProposals(input: ExtractionInput): Promise<Proposal[]> {
  return 'file' in input ? fromFile(input) : fromTurns(input)
}

async function fromFile({ file, text, covers, disk, ...header }: InstructionFile): Promise<Proposal[]> {
  // Imported on demand, since the Markdown parser comes with it.
  const { extractInstructions } = await import('../extract/instructions.js')
  const { at } = header
  const breaks = Array.from(text.matchAll(/\n/g), ({ index }) => index)
  const lineAt = (offset = 0): number => countBelow(breaks, offset) + 1
  const citeFile = ({ quote, lead, start, end = 0 }: Evidence): Evidence => {
    const endsLine = mustEndLine(quote, text, end)
    return { quote, lead, session: file, at, file, line: lineAt(start), disk, ...(endsLine && { endsLine }) }
  }
  const items = extractInstructions(text, file).map((item) => ({ ...item, evidence: item.evidence.map(citeFile) }))
  return covers.flatMap((coverage) => items.map((item) => toProposal(limitItem(item, coverage), header)))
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
function fromTurns({ earlier, fresh }: TurnsToRead): Proposal[] {
  const turns = [...earlier, ...fresh]
  const quotedTurn = ({ turn = 0 }: Evidence): StoredTurn => turns[turn] as StoredTurn
  const isFresh = ({ turn = 0 }: Evidence): boolean => turn >= earlier.length
  const { items: all, goAheads } = extractWithGoAheads(turns)
  const ids = new Set(all.map(({ id }) => id))
  const before = all.length > 0 ? extract(earlier) : []
  const outgrown = before.filter(({ id }) => !ids.has(id))
  const oldIds = new Set(before.map(({ id }) => id))
  // An adopted recommendation may quote only the reply, which came earlier.
  const isNew = (item: Knowledge): boolean => item.evidence.some(isFresh) || !oldIds.has(item.id)
  const propose = (item: Knowledge): Proposal => {
    const evidence = item.evidence.map((each) => cite(each, quotedTurn(each)))
    const replaces = outgrown.filter((shorter) => sharesWords(shorter, item)).map(({ id }) => id)
    const proposal = toProposal({ ...item, evidence }, quotedTurn(item.evidence.at(-1) as Evidence))
    return replaces.length > 0 ? { ...proposal, replaces } : proposal
  }
  const permissions = goAheads.filter(({ evidence }) => evidence.some(isFresh)).map(propose)
  return [...all.filter(isNew).map(propose), ...permissions.map((each): Proposal => ({ ...each, needsConflict: true }))]
}

function sharesWords(one: Knowledge, other: Knowledge): boolean {
  return one.evidence.some(({ turn, start = 0, end = 0 }) =>
    other.evidence.some((each) => each.turn === turn && (each.start ?? 0) < end && start < (each.end ?? 0)),
  )
}

/** Another extractor's candidates for one turn, redacted. */
export function fromCandidates(candidates: readonly Knowledge[], turn: StoredTurn, extractor: string): Proposal[] {
  return candidates
    .flatMap((item): Knowledge[] => (item.kind === 'procedure' ? [item, ...item.lessons] : [item]))
    .flatMap((item) => grounded({ ...(redactValue(item) as Knowledge), status: 'candidate', extractor }, turn))
    .map((item) => toProposal(item, turn))
}

/** The item with only those quotes that are in the turn. It is dropped if none is, or if its consequence is not. */
function grounded(item: Knowledge, turn: StoredTurn): Knowledge[] {
  const evidence = item.evidence.flatMap(({ quote, start: claimed = 0 }): Evidence[] => {
    const start = turn.text.startsWith(quote, claimed) ? claimed : turn.text.indexOf(quote)
    return start < 0 || !quote.trim() ? [] : [cite({ quote, start, end: start + quote.length }, turn)]
  })
  const isInvented = item.kind === 'lesson' && !turn.text.includes(item.consequence ?? '')
  return evidence.length === 0 || isInvented ? [] : [{ ...item, evidence }]
}

/** An item in the form that the ledger stores: with its dedup key, and with a procedure's lessons by id. */
export function toProposal(item: Knowledge, header: Pick<Proposal, 'at' | 'source'>): Proposal {
  const key = dedupKey(item)
  const base = { at: header.at, source: header.source, gist: key && digest(key, ...(item.within ?? [])) }
  if (item.kind !== 'procedure') return { ...base, item }
  return { ...base, item: { ...item, lessons: [] }, lessons: item.lessons.map(({ id }) => id) }
}

/** Evidence that points into the ledger, rather than into an extractor's input. */
export function cite({ quote, lead, start, end }: Evidence, { session, seq, at, file, line }: StoredTurn): Evidence {
  return { quote, ...(lead && { lead }), session, start, end, event: seq, at, file, line }
}
