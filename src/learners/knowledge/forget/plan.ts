import type { CandidateEvent, ReviewEvent, Tombstone } from '../../../events/knowledge-events.js'
import type { Evidence, Knowledge } from '../types.js'
import { tombstoneOf } from './tombstones.js'

/** What forgetting one item takes with it. */
export interface Plan {
  ids: Set<string>
  gists: string[]
  /** Where its words stand in stored turns. */
  spans: Evidence[]
  tombstones: Tombstone[]
}

/** An item's whole text is always hunted down. A shorter piece of it, like `run the tests`, is everybody's. */
const MIN_PIECE_WORDS = 4

/** Decides from every candidate in a ledger, masked ones too, since a rollback can be undone. */
export function planOf(id: string, candidates: CandidateEvent[], reviews: ReviewEvent[]): Plan | undefined {
  const named = candidates.filter(({ item }) => item.id === id)
  if (named.length === 0) return undefined
  const gists = new Set(named.flatMap(({ gist }) => gist ?? []))
  const restatements = candidates.filter(({ gist = '', verbatim }) => gists.has(gist) && !verbatim)
  const ids = new Set([...named, ...restatements].flatMap(({ item, lessons = [] }) => [item.id, ...lessons]))
  const itemsOf = (doomed: boolean): Knowledge[] =>
    candidates.map(({ item }) => item).filter((item) => ids.has(item.id) === doomed)
  const isProcedure = named.some(({ item }) => item.kind === 'procedure')
  for (const each of restingOnly(itemsOf(false), itemsOf(true), isProcedure)) ids.add(each)

  const [doomed, others] = [itemsOf(true), itemsOf(false)]
  const cited = others.flatMap(({ evidence }) => evidence)
  const spans = doomed.flatMap((item) => item.evidence.filter((each) => !isBorrowed(each, item, cited)))
  const edits = reviews.flatMap((review) => (ids.has(review.id) ? (review.edit ?? []) : []))
  const texts = [...doomed, ...edits].flatMap(({ text }) => text ?? [])
  const pieces = [
    ...spans.map(({ quote }) => quote),
    ...doomed.flatMap(piecesOf),
    ...edits.flatMap(({ steps }) => steps ?? []),
  ]
  const tombstones = [
    ...texts.flatMap((text) => tombstoneOf(text) ?? []),
    ...pieces.flatMap((piece) => tombstoneOf(piece) ?? []).filter(({ words }) => words >= MIN_PIECE_WORDS),
  ]
  return {
    ids,
    gists: [...gists],
    spans,
    tombstones: [...new Map(tombstones.map((each) => [each.digest, each])).values()],
  }
}

function piecesOf(item: Knowledge): string[] {
  if (item.kind === 'procedure') return item.steps
  return item.kind === 'lesson' && item.consequence ? [item.consequence] : []
}

/** The ids of items that have no ground but the doomed words: a model's paraphrase, or a shorter telling. */
function restingOnly(others: Knowledge[], doomed: Knowledge[], withProcedures: boolean): Set<string> {
  const spans = doomed.flatMap(({ evidence }) => evidence)
  const ids = new Set(others.map(({ id }) => id))
  for (const { id, kind, evidence } of others) {
    const stands = evidence.some((each) => !spans.some((span) => overlaps(each, span)))
    if (stands || (kind === 'procedure' && !withProcedures)) ids.delete(id)
  }
  return ids
}

/** A lesson also quotes the sentence that its pronoun points to. If that is a step of a procedure, it stays. */
function isBorrowed(quoted: Evidence, item: Knowledge, cited: Evidence[]): boolean {
  if (item.kind !== 'lesson' || quoted.quote.includes(item.consequence ?? '')) return false
  return cited.some((other) => overlaps(quoted, other) || other.quote.includes(quoted.quote))
}

function overlaps(a: Evidence, b: Evidence): boolean {
  if (a.event === undefined) return a.quote === b.quote
  return a.event === b.event && (a.start ?? 0) < (b.end ?? 0) && (b.start ?? 0) < (a.end ?? 0)
}
