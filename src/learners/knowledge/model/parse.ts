import { isRecord, parseJson } from '../../../events/json.js'
import { FACT_TYPES, type FactType } from '../../../events/knowledge-items.js'
import { scanJson } from '../../../events/text/json.js'

/** An item as the model gave it. It becomes a candidate only if its quotes are found in the transcript. */
export type ReplyItem = { content: string; confidence: number } & (
  | { type: 'lesson'; consequence: string; trigger: string }
  | { type: 'procedure'; steps: string[]; critical: string }
  | { type: FactType; quote: string }
)

/** With an `error` there are no proposals, which is not the same as a reply that proposes none. */
export interface ParsedReply {
  proposals: ReplyItem[]
  /** Items of an unknown type or with no content. */
  malformed: number
  error?: string
}

/** Twenty times what a reply is allowed, in case a server ignores the limit. */
const MAX_REPLY_CHARS = 100_000
/** More than fit in a reply of the allowed length. Each is looked for in the whole turn. */
const MAX_ITEMS = 100
/** For an item that gives none: in the middle of the review queue. */
const DEFAULT_CONFIDENCE = 0.5
const END_OF_THINKING = '</think>'
/** Keys in single quotes or in none open a value too, so that it is seen to be damaged. `[ ]` is a checkbox. */
const OPENS_RECORDS = /(?:\[\s*)?\{\s*(?:["']|\w{1,40}:)|\[\]/g

/** Reads a model's reply, with or without code fences, reasoning or prose around the JSON. Never throws. */
export function parseReply(raw: string): ParsedReply {
  const failed = (error: string): ParsedReply => ({ proposals: [], malformed: 0, error })
  if (typeof raw !== 'string' || raw.trim() === '') return failed('The reply is empty.')
  if (raw.length > MAX_REPLY_CHARS) return failed(`The reply is longer than ${MAX_REPLY_CHARS} characters.`)
  const items = itemsIn(findJson(withoutThinking(raw)) ?? [])
  if (!items) return failed('The reply holds no valid JSON list of items.')
  if (items.length > MAX_ITEMS) return failed(`The reply lists more than ${MAX_ITEMS} items.`)
  const proposals = items.flatMap((item) => (isRecord(item) && toReplyItem(item)) || [])
  return { proposals, malformed: items.length - proposals.length }
}

function withoutThinking(raw: string): string {
  if (!raw.trimStart().startsWith('<think>')) return raw
  const end = raw.indexOf(END_OF_THINKING)
  return end < 0 ? '' : raw.slice(end + END_OF_THINKING.length)
}

/**
 * The JSON objects and lists of objects in some prose. Undefined if one of them never closes, or the last is damaged:
 * repairing it, or reading its inner parts, would pass off part of a reply as the whole.
 */
function findJson(text: string): unknown[] | undefined {
  const values: unknown[] = []
  let end = 0
  for (const { index } of text.matchAll(OPENS_RECORDS)) {
    if (index < end) continue
    const length = lengthOfValue(text.slice(index))
    if (length === undefined) return undefined
    end = index + length
    values.push(parseJson(text.slice(index, end)))
  }
  return values.at(-1) === undefined ? undefined : values
}

/** How long the object or list that opens `text` is, if it closes. */
function lengthOfValue(text: string): number | undefined {
  let depth = 0
  for (const { mark, end, isUnclosed } of scanJson(text)) {
    if (isUnclosed) break
    if ('{['.includes(mark)) depth++
    else if ('}]'.includes(mark) && --depth === 0) return end
  }
  return undefined
}

/** Prose may echo the empty form, so the last list with anything in it is the answer. */
function itemsIn(values: unknown[]): unknown[] | undefined {
  const loose = values.filter((value) => isRecord(value) && 'type' in value && 'content' in value)
  const lists = values.map((value) => (isRecord(value) ? value.items : value)).filter(Array.isArray)
  return lists.findLast((list) => list.length > 0) ?? (loose.length > 0 ? loose : lists[0])
}

function toReplyItem(item: Record<string, unknown>): ReplyItem | undefined {
  const type = toText(item.type).toLowerCase()
  const common = { content: toText(item.content), confidence: toConfidence(item.confidence) }
  if (type === 'procedure') {
    // Its content is its steps; a name is optional.
    const steps = Array.isArray(item.steps) ? item.steps.map(toText).filter(Boolean) : []
    return steps.length > 1 ? { type, ...common, steps, critical: toText(item.critical) } : undefined
  }
  if (common.content === '') return undefined
  if (type === 'lesson')
    return { type, ...common, consequence: toText(item.consequence), trigger: toText(item.trigger) }
  const factType = FACT_TYPES.find((known) => known === type)
  return factType && { type: factType, ...common, quote: toText(item.quote) }
}

function toConfidence(value: unknown): number {
  const given = typeof value === 'string' ? Number.parseFloat(value) : value
  return typeof given === 'number' && !Number.isNaN(given) ? Math.min(1, Math.max(0, given)) : DEFAULT_CONFIDENCE
}

function toText(value: unknown): string {
  return typeof value === 'string' ? value.replace(/\s+/g, ' ').trim() : ''
}
