import { InputError } from '../../errors.js'
import { wasTurnErased } from '../../governance/erasures.js'
import type { Core } from '../../governance/learner.js'
import type { TurnEvent } from '../../ledger/knowledge-events.js'
import type { StoredTurn } from '../../store/knowledge-turns.js'
import type { ScopeData } from '../../store/scope-data.js'
import { wholeItems } from '../dossier.js'
import type { SpokenTurn } from '../extract/index.js'
import { withoutForgotten } from '../forget/graveyard.js'
import type { Evidence, Knowledge, KnownItem } from '../types.js'
import { cite, type Extractor, loadExtractor, type Proposal, proposalOf, propose } from './propose.js'
import { acceptTurn, checkTurn, type HeardTurn, isFrozen, isKnownTurn, type NewTurn, talkOf, turnKey } from './turns.js'

/** How much of a session is read again with its new turns: room for a procedure told one step a turn. */
const CONTEXT = { turns: 24, chars: 30_000 }

/** Stores turns and proposes what they teach. */
export async function ingest(core: Core, turns: readonly SpokenTurn[]): Promise<{ candidates: KnownItem[] }> {
  if (!Array.isArray(turns)) throw new InputError('The turns must be an array.')
  const heard = turns.map((turn) => ({ turn, refused: turn?.refused }))
  heard.forEach(checkTurn)
  return core.store.write(async (access) => {
    const data = await access.scope(core.locate().scope)
    return { candidates: await wholeItems(data, await hear(core, data, heard)) }
  })
}

/** Takes the turns of one batch of a log, all of one scope, and returns the number of new candidates. */
export async function absorbTurns(core: Core, data: ScopeData, turns: readonly HeardTurn[]): Promise<number> {
  return (await hear(core, data, turns.filter(isSound))).length
}

/** One bad line must not cost a log the rest of its batch. */
function isSound(turn: HeardTurn): boolean {
  try {
    checkTurn(turn)
    return true
  } catch {
    return false
  }
}

async function hear(core: Core, data: ScopeData, turns: readonly HeardTurn[]): Promise<string[]> {
  const sessions = new Map<string, HeardTurn[]>()
  for (const heard of turns) {
    const { session } = heard.turn
    sessions.get(session)?.push(heard) ?? sessions.set(session, [heard])
  }
  const added: string[] = []
  for (const session of sessions.values()) {
    const fresh = await keep(core, data, session)
    const [first] = fresh
    if (!first || !fresh.some(({ role }) => role === 'user')) continue
    const earlier = lastFew(await data.knowledge.turns.before(talkOf(first), first.seq, CONTEXT.turns))
    added.push(...(await propose(core, data, taught(await loadExtractor(), earlier, fresh))))
  }
  return added
}

/** Appends a session's new turns. Of the assistant's, only one that the user answered, or may yet answer, is kept. */
async function keep(core: Core, data: ScopeData, session: readonly HeardTurn[]): Promise<StoredTurn[]> {
  const kept: StoredTurn[] = []
  const ifNew = async (heard: HeardTurn | undefined): Promise<NewTurn | undefined> => {
    const turn = heard && acceptTurn(heard, core.source)
    if (!heard || !turn?.text.trim() || (await isKnownTurn(data, turn, heard.turn.at != null))) return undefined
    return heard.place && (await wasTurnErased(data, turn, heard.turn.at)) ? undefined : turn
  }
  const append = async (turn: NewTurn | undefined): Promise<void> => {
    if (!turn) return
    const text = await withoutForgotten(data, turn.text)
    const refused = turn.refused && { ...turn.refused, input: await withoutForgotten(data, turn.refused.input) }
    const event = await core.journal.append<TurnEvent>(data, { ...turn, text, refused }, turnKey(turn))
    if (!isFrozen(event)) kept.push(event)
  }
  let reply: HeardTurn | undefined
  for (const heard of session) {
    const said = heard.turn.role === 'user' ? await ifNew(heard) : undefined
    if (said) await append(await ifNew(reply))
    await append(said)
    reply = heard.turn.role === 'assistant' ? heard : undefined
  }
  await append(await ifNew(reply))
  return kept
}

function lastFew(turns: StoredTurn[]): StoredTurn[] {
  let chars = 0
  const tooFar = turns.findLastIndex(({ text }) => {
    chars += text.length
    return chars > CONTEXT.chars
  })
  return turns.slice(tooFar + 1)
}

/** What the fresh turns teach, read after the earlier ones. */
function taught(rules: Extractor, earlier: StoredTurn[], fresh: StoredTurn[]): Proposal[] {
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
    const proposal = proposalOf({ ...item, evidence }, rules, turnOf(item.evidence.at(-1) as Evidence))
    return replaces.length > 0 ? { ...proposal, replaces } : proposal
  })
}

function sharesWords(one: Knowledge, other: Knowledge): boolean {
  return one.evidence.some(({ turn, start = 0, end = 0 }) =>
    other.evidence.some((each) => each.turn === turn && (each.start ?? 0) < end && start < (each.end ?? 0)),
  )
}
