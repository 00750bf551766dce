// What the agent did, in the terms of a binding. Its answer to a telling shows which command or path was meant.

import type { Action } from '../../../calls/actions/action.js'
import { actionsOf } from '../../../calls/actions/index.js'
import { commandText } from '../../../calls/bindings/command.js'
import type { LedgerEvent } from '../../../events/events.js'
import { clip } from '../../../events/limits.js'
import { loadPathContext } from '../../../ledger/checkouts.js'
import type { StoredTurn } from '../../../store/tables/knowledge-turns.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { conversationKey } from '../intake/turns.js'
import { oneLine } from '../render.js'

/** How far after a telling its answer is looked for. */
const ANSWER = { ms: 30 * 60_000, calls: 60 }
const SHOWN_ACTIONS = 10
const ACTION_CHARS = 100

/** The first few distinct commands and changes of a turn's session, up to the user's next message. */
export async function loadActionsAfter(data: ScopeStore, turn: StoredTurn): Promise<string[]> {
  const shown = new Set<string>()
  for (const event of await loadAnswer(data, turn)) {
    for (const text of (await loadActions(data, event)).flatMap(describe)) shown.add(clip(text, ACTION_CHARS, '…'))
    if (shown.size >= SHOWN_ACTIONS) break
  }
  return [...shown].slice(0, SHOWN_ACTIONS)
}

/** The calls with which a turn was answered. */
export async function loadAnswer({ knowledge: { turns } }: ScopeStore, turn: StoredTurn): Promise<LedgerEvent[]> {
  const next = (await turns.after(conversationKey(turn), turn.seq, 2)).find(({ role }) => role === 'user')
  const latest = new Date(Date.parse(turn.at) + ANSWER.ms).toISOString()
  return turns.callsNear(turn, next && next.at >= turn.at && next.at < latest ? next.at : latest, ANSWER.calls)
}

export async function loadActions(data: ScopeStore, event: LedgerEvent): Promise<Action[]> {
  return event.type === 'call' ? actionsOf(event.call, await loadPathContext(data, event.call, undefined)) : []
}

function describe(action: Action): string[] {
  if (action.kind === 'run') return action.readOnly || action.inner ? [] : [`run ${oneLine(commandText(action.words))}`]
  return action.kind === 'edit' || action.kind === 'create' ? [`change ${action.path}`] : []
}
