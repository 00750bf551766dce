import { withoutDemands } from '../../../events/demands.js'
import type { EventBody, LedgerEvent } from '../../../events/events.js'
import { forgottenHold, HOLD_OPENING } from '../../../events/own-words.js'
import { saveRule, storedRules } from '../../../learners/failures/rules/storage.js'
import { BLANK } from '../../../learners/knowledge/forget/tombstones.js'
import { deleteRecord, type ItemRecord } from '../../../learners/knowledge/items.js'
import type { Eraser, ErasureContext } from '../../../ledger/rebuild/request.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { belongsTo, type ErasurePlan, isInSession, refuses } from './plan.js'

/** The words of a hold, between its opening and its id. They are at most 500 characters, of which a log may escape some. */
const QUOTED_HOLD = new RegExp(`(?<=${HOLD_OPENING})[^]{0,1000}?(?=\\(hardwon why ([\\w-]+)\\))`, 'g')

/** Keeps the first transaction short. Any other rule loses the words when the new state takes over. */
const MAX_HIDDEN_RULES = 100

/** Erases a session, or one call of it. */
export const SESSION_ERASER: Eraser<ErasurePlan> = {
  name: 'session',
  async erase(event, context) {
    const lean = withoutDemands(event, context.target.quoting)
    const replacement = isErasedWhole(event, context)
      ? await loadReplacement(event, context)
      : (withoutQuotes(lean, context.target) ?? lean)
    if (replacement !== event) await context.data.events.rewrite(event.seq, replacement)
  },
}

/** Removes the words from the live rules and items, which go on answering until the scope has been rebuilt. */
export async function hideAtOnce(data: ScopeStore, plan: ErasurePlan): Promise<void> {
  const isErased = async (seq = 0): Promise<boolean> => {
    const event = await data.events.get(seq)
    return event !== undefined && belongsTo(plan, event)
  }
  for (const record of await data.knowledge.getAll<ItemRecord>(plan.items)) await deleteRecord(data, record)
  for (const id of plan.quoting.slice(-MAX_HIDDEN_RULES)) {
    const rule = await storedRules(data).get(id)
    if (!rule) continue
    if (await isErased(rule.history.findLast(({ what }) => what === 'failed')?.event))
      Object.assign(rule.last, { call: BLANK, error: BLANK })
    for (const fix of rule.fixes) if (await isErased(fix.event)) rule.fixes = rule.fixes.filter((each) => each !== fix)
    await saveRule(data, rule)
  }
  if (plan.call) await data.events.rewrite(plan.call.seq, { type: 'erased' })
}

/** A session may go on after it has been erased, so its events after `until` stay. */
function isErasedWhole(event: LedgerEvent, { target, until }: ErasureContext<ErasurePlan>): boolean {
  if (event.type === 'erased') return false
  const amends = event.type === 'call' ? event.amends : undefined
  if (amends !== undefined && (amends === target.call?.seq || target.seqs.includes(amends))) return true
  return target.seqs.includes(event.seq) || (event.seq <= until && belongsTo(target, event))
}

/** If another session stated an item again, that later candidate takes its place, so that it comes before its reviews. */
async function loadReplacement(event: LedgerEvent, { data, target }: ErasureContext<ErasurePlan>): Promise<EventBody> {
  const retold = event.type === 'candidate' ? target.retold[event.item.id] : undefined
  return (retold && (await data.events.get(retold))) || { type: 'erased' }
}

/** Nothing if the event stays as it is. */
function withoutQuotes(event: LedgerEvent, plan: ErasurePlan): EventBody | undefined {
  switch (event.type) {
    case 'hold': {
      const { id } = event.advice
      const message = forgottenHold(id)
      const isQuoting = plan.quoting.includes(id) && event.advice.message !== message
      return isQuoting ? { ...event, advice: { id, message } } : undefined
    }
    case 'call': {
      const output = event.result.output && withoutAdvice(event.result.output, plan)
      return output === event.result.output ? undefined : { ...event, result: { ...event.result, output } }
    }
    case 'turn': {
      const text = withoutAdvice(event.text, plan)
      if (refuses(plan, event)) return { ...event, text, refused: undefined }
      return text === event.text ? undefined : { ...event, text }
    }
    case 'probe':
      return plan.quoting.includes(event.rule) && event.saw !== BLANK ? { ...event, saw: BLANK } : undefined
    case 'review':
      return event.edit && plan.items.includes(event.id) ? { ...event, edit: undefined } : undefined
    case 'expire': {
      const sessions = event.sessions.filter((each) => plan.call || !isInSession(plan, ...each))
      return sessions.length < event.sessions.length ? { ...event, sessions } : undefined
    }
    default:
      return undefined
  }
}

/** The length stays, so that the offsets of quotes in a turn stay true. */
function withoutAdvice(text: string, { quoting }: ErasurePlan): string {
  if (!text.includes(HOLD_OPENING)) return text
  return text.replace(QUOTED_HOLD, (words, id: string) => (quoting.includes(id) ? BLANK.repeat(words.length) : words))
}
