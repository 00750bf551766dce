import { conversationKey } from '../../../learners/knowledge/intake/turns.js'
import type { ScopeStore } from '../../../store/scope-store.js'
import type { StoredTurn } from '../../../store/tables/knowledge-turns.js'

/** Citations are fetched for this many events at a time, since each fetch searches every rule and item. */
const BLOCK = 1000
/** How many turns `background` shows around one that is quoted. */
const SHOWN = { before: 2, after: 1 }

/** Which events of one scope `why` and `background` show. */
export class Citations {
  private readonly blocks = new Map<number, Set<number>>()
  private generation = 0

  async has(data: ScopeStore, seq: number): Promise<boolean> {
    if (data.generation !== this.generation) this.blocks.clear()
    this.generation = data.generation
    const block = Math.floor(seq / BLOCK)
    const cited = this.blocks.get(block) ?? new Set(await data.rows.cited(block === 0 ? '' : String(block)))
    this.blocks.set(block, cited)
    this.blocks.delete(block - 2)
    return cited.has(seq)
  }

  /** Whether a turn is quoted, or stands beside one that is. */
  async shows(data: ScopeStore, turn: StoredTurn): Promise<boolean> {
    const { turns } = data.knowledge
    const near = [
      turn,
      ...(await turns.before(conversationKey(turn), turn.seq, SHOWN.after)),
      ...(await turns.after(conversationKey(turn), turn.seq, SHOWN.before)),
    ]
    for (const { seq } of near) if (await this.has(data, seq)) return true
    return false
  }
}
