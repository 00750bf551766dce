import type { Evidence, Knowledge } from '../../../events/knowledge-items.js'
import type { StoredTurn } from '../../../store/tables/knowledge-turns.js'
import { cite, type Proposal, type RuleExtractor, toProposal } from './propose.js'

// What some text teaches. It is a function of plain data, so that another thread can work it out.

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

export function extractProposals(rules: RuleExtractor, material: ExtractionInput): Proposal[] {
  return 'file' in material ? inFile(rules, material) : inConversation(rules, material)
}

/** How many characters the rules will read. Earlier turns are read twice. */
export function inputChars(material: ExtractionInput): number {
  if ('file' in material) return material.text.length
  const { earlier, fresh } = material
  return [...earlier, ...earlier, ...fresh].reduce((sum, { text }) => sum + text.length, 0)
}

function inFile(rules: RuleExtractor, { file, text, ...header }: InstructionFile): Proposal[] {
  const breaks = Array.from(text.matchAll(/\n/g), ({ index }) => index)
  const place = ({ quote, start = 0 }: Evidence): Evidence => {
    return { quote, session: file, at: header.at, file, line: countBelow(breaks, start) + 1 }
  }
  return rules
    .extractInstructions(text, file)
    .map((item) => toProposal({ ...item, evidence: item.evidence.map(place) }, rules, header))
}

/** What the fresh turns teach, read after the earlier ones. */
function inConversation(rules: RuleExtractor, { earlier, fresh }: TurnsToRead): Proposal[] {
  const turns = [...earlier, ...fresh]
  const turnOf = ({ turn = 0 }: Evidence): StoredTurn => turns[turn] as StoredTurn
  const isFresh = ({ turn = 0 }: Evidence): boolean => turn >= earlier.length
  const all = rules.extract(turns)
  const ids = new Set(all.map(({ id }) => id))
  const before = all.length > 0 ? rules.extract(earlier) : []
  const outgrown = before.filter(({ id }) => !ids.has(id))
  const oldIds = new Set(before.map(({ id }) => id))
  // An adopted recommendation may quote only the reply, which came earlier.
  const isNews = (item: Knowledge): boolean => item.evidence.some(isFresh) || !oldIds.has(item.id)
  return all.filter(isNews).map((item) => {
    const evidence = item.evidence.map((each) => cite(each, turnOf(each)))
    const replaces = outgrown.filter((shorter) => sharesWords(shorter, item)).map(({ id }) => id)
    const proposal = toProposal({ ...item, evidence }, rules, turnOf(item.evidence.at(-1) as Evidence))
    return replaces.length > 0 ? { ...proposal, replaces } : proposal
  })
}

function sharesWords(one: Knowledge, other: Knowledge): boolean {
  return one.evidence.some(({ turn, start = 0, end = 0 }) =>
    other.evidence.some((each) => each.turn === turn && (each.start ?? 0) < end && start < (each.end ?? 0)),
  )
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
