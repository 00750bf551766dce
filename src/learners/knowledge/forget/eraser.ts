import { withoutDemands } from '../../../events/demands.js'
import type { EventBody, LedgerEvent } from '../../../events/events.js'
import { isRecord } from '../../../events/json.js'
import type { Tombstone } from '../../../events/knowledge-events.js'
import type { Evidence } from '../../../events/knowledge-items.js'
import { forgottenHold, HOLD_OPENING, whyHint } from '../../../events/own-words.js'
import type { Eraser } from '../../../ledger/rebuild/request.js'
import { blankForgotten, blankSpans } from './tombstones.js'

/** The fields that hold free text. The others are names and ids, which are never blanked. */
const PROSE = new Set(
  'text quote said trigger consequence step steps name notes criticalStep input output message fix response saw'.split(
    ' ',
  ),
)

/** The fields in which a failure rule quotes a call. */
const RULE_PROSE = new Set(['call', 'error', 'use', 'drop', 'example'])

/** Identifies forgotten words by place and by hash, without containing them. */
export interface KnowledgeTarget {
  ids: string[]
  spans: Pick<Evidence, 'event' | 'start' | 'end'>[]
  tombstones: Tombstone[]
}

export const KNOWLEDGE_ERASER: Eraser<KnowledgeTarget> = {
  name: 'knowledge',
  async erase(event, { data, target }) {
    if (quotesTarget(event, target)) await data.events.rewrite(event.seq, erased(event, target))
  },
  conceal: withProseBlanked,
}

/** Whether an event has any of the words. */
export function quotesTarget(event: LedgerEvent, target: KnowledgeTarget): boolean {
  return JSON.stringify(erased(event, target)) !== JSON.stringify(event)
}

function erased(event: LedgerEvent, target: KnowledgeTarget): EventBody {
  if (event.type === 'candidate' && target.ids.includes(event.item.id)) return { type: 'erased' }
  return withProseBlanked(withoutQuotes(withoutDemands(event, target.ids), target), target) as EventBody
}

function withoutQuotes(event: LedgerEvent, { ids, spans }: KnowledgeTarget): LedgerEvent {
  const within = ({ event: seq, start = 0 }: Partial<Evidence>): { start: number; end: number }[] =>
    spans
      .filter((span) => seq !== undefined && span.event === seq)
      .map((span) => ({ start: Math.max(0, (span.start ?? 0) - start), end: Math.max(0, (span.end ?? 0) - start) }))
  // A hold may have shortened its quote so that no tombstone matches, so its whole message is replaced.
  const replacementAdvice = (text: string | undefined): string | undefined => {
    const id = text?.includes(HOLD_OPENING) ? ids.find((each) => text.includes(whyHint(each))) : undefined
    return id && forgottenHold(id)
  }
  switch (event.type) {
    case 'turn':
      return { ...event, text: blankSpans(event.text, within({ event: event.seq })) }
    case 'candidate': {
      const evidence = event.item.evidence.map((each) => ({ ...each, quote: blankSpans(each.quote, within(each)) }))
      return { ...event, item: { ...event.item, evidence } }
    }
    case 'review':
      return ids.includes(event.id) ? { ...event, edit: undefined } : event
    case 'hold': {
      const message = replacementAdvice(event.advice.message)
      return message ? { ...event, advice: { id: event.advice.id, message } } : event
    }
    case 'call': {
      const output = replacementAdvice(event.result.output)
      return output ? { ...event, result: { ...event.result, output } } : event
    }
    default:
      return event
  }
}

function withProseBlanked(value: unknown, target: KnowledgeTarget): unknown {
  if (Array.isArray(value)) return value.map((each) => withProseBlanked(each, target))
  if (!isRecord(value)) return value
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [
      key,
      PROSE.has(key) || (RULE_PROSE.has(key) && typeof each === 'string')
        ? blankForgotten(each, target.tombstones)
        : withProseBlanked(each, target),
    ]),
  )
}
