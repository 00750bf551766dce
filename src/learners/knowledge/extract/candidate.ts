import { hash } from 'node:crypto'
import type { Binding } from '../../../events/bindings.js'
import type { Knowledge, KnowledgeBase, Lesson } from '../../../events/knowledge-items.js'
import { addsReason } from '../items.js'
import { contentStems } from '../language/lexicon.js'
import { type Phrase, type Quoted, toEvidence } from '../language/phrase.js'

/** Raise the number whenever the same input would give different candidates. */
export const EXTRACTOR = 'rules/2'

/** 48 bits are short enough to type, and make a collision within one store very unlikely. */
export const ID_CHARS = 12

/** Words that a restatement may add or drop without changing its meaning. */
const FILLER =
  /\b(?:please|also|just|again|remember|actually|really|like i said|as i said|i told you|the|an?)\b(?![-./])/g

/** Function words that change what a rule means. */
const PIVOT = /\b(?:not|never|no|don't|avoid|instead|rather|over|before|after|without|unless|from|to)\b/
const EMPHASIS = new Set(
  ['remember', 'really', 'actually', 'said', 'told', 'anymore', 'ever'].flatMap((word) => [...contentStems(word)]),
)

/** Only such a step is the rule itself. Any other may be what the rule warns against. */
const STATES_RULE = /^(?:never|always|do not|don['’]?t|avoid)\b/i
/** A closing condition that leaves the matter to the agent, and so narrows nothing. */
const HEDGE = / if (?:you think\b.*|possible|applicable)\W*$/
const JOINING = contentStems('why reason else skip forget avoid prevent')

/** The fields that every extracted item has. `confidence` is given in hundredths. */
export function candidateFields(
  { id, text, confidence, bindings }: { id: string; text: string; confidence: number; bindings: Binding[] },
  quotes: readonly Quoted[],
  lead?: Phrase,
): KnowledgeBase {
  const evidence = toEvidence(quotes).map((each, at) => (lead && at === 0 ? { ...each, lead: lead.verbatim } : each))
  const origin = { evidence, confidence: confidence / 100, extractor: EXTRACTOR }
  return { id, text, status: 'candidate', ...origin, ...(bindings.length > 0 && { bindings }) }
}

/** The id of an item with this content. Case, spacing, emphasis and punctuation make no difference. */
export function contentId(kind: Knowledge['kind'], ...content: string[]): string {
  return hash('sha256', [kind, ...content.map(normalise)].join('\n'), 'hex').slice(0, ID_CHARS)
}

function normalise(content: string): string {
  const plain = content.normalize('NFKC').replace(/[’‘]/g, "'")
  // `-D` and `-d` are different flags.
  const lowered = plain.replace(/(?<!\S)`?-\w+|\p{Lu}/gu, (found) => (found.length > 1 ? found : found.toLowerCase()))
  const spelled = lowered
    .replace(/\b(?:don'?t|do not)\b/g, 'never')
    .replace(/\bi am\b/g, "i'm")
    .replace(FILLER, ' ')
  return spelled
    .replace(/[.!:;](?=\s|$)|[`*"“”,—–]/g, ' ')
    .replace(/\s+/g, ' ')
    .trim()
}

/** A key that other wordings of a rule share, with a reason or without. A procedure and its lessons have none. */
export function dedupKey(item: Knowledge): string | undefined {
  if (item.kind === 'procedure' || (item.kind === 'lesson' && item.procedure)) return undefined
  // A reminder's binding says only when it is shown, and many are shown at the same moment.
  if (item.bindings?.some((binding) => binding.type !== 'check' || !binding.remind))
    return JSON.stringify(item.bindings)
  const words = item.kind === 'fact' ? item.text : withoutReason(item)
  return words && wordingKey(words)
}

/** A lesson's rule, unless the lesson says more than that and its reason, such as an exception. */
function withoutReason({ text, step = '', consequence = '' }: Lesson): string | undefined {
  const known = contentStems(`${step} ${consequence}`)
  const saysMore = [...contentStems(text)].some((word) => !known.has(word) && !JOINING.has(word) && !EMPHASIS.has(word))
  return STATES_RULE.test(step) && !saysMore ? step : undefined
}

function wordingKey(text: string): string {
  // The skeleton ignores short flags, numbers and symbols, which may be the only difference between two facts.
  const details = text.match(/`[^`]*`|\d+|[+#<>=]|\b(?:all|only|any|some|on|off|up|down|I|[Ww]e)\b/g)
  return `${skeleton(text)} ${details ?? ''}`
}

/** A fact's content stems and pivots, in order. Two facts with the same skeleton say the same. */
function skeleton(text: string): string {
  const plain = text
    .toLowerCase()
    .replace(HEDGE, '')
    .replace(/’/g, "'")
    .replace(/\b(?:do not|don't|never|avoid|instead of|rather than)\b/g, 'not')
  return plain
    .split(new RegExp(`(${PIVOT.source})`))
    .map((part, index) => (index % 2 ? part : [...contentStems(part)].filter((word) => !EMPHASIS.has(word)).join(' ')))
    .join('|')
}

/**
 * Merges items that say the same, in the order of the input. The first wording that has a reason, or else the very
 * first, gets the evidence of the others.
 */
export function mergeDuplicates(items: readonly Knowledge[]): Knowledge[] {
  const byKey = new Map<string, { item: Knowledge }>()
  for (const item of items.toSorted(byPlace)) {
    const keys = [item.id, dedupKey(item)].filter((key) => key !== undefined)
    const first = keys.map((key) => byKey.get(key)).find(Boolean)
    if (first) first.item = merged(first.item, item)
    const group = first ?? { item }
    for (const key of keys) byKey.set(key, group)
  }
  const kept = Array.from(new Set(byKey.values()), ({ item }) => item)
  for (const item of kept) {
    if (item.kind === 'procedure')
      item.lessons = [...new Set(item.lessons.map((lesson) => byKey.get(lesson.id)?.item))].filter(
        (lesson) => lesson?.kind === 'lesson',
      )
  }
  return kept
}

function byPlace({ evidence: [a] }: Knowledge, { evidence: [b] }: Knowledge): number {
  return (a?.turn ?? 0) - (b?.turn ?? 0) || (a?.start ?? 0) - (b?.start ?? 0)
}

function merged(first: Knowledge, duplicate: Knowledge): Knowledge {
  const last = first.evidence.at(-1)
  first.evidence.push(...duplicate.evidence.filter(({ turn, start }) => turn !== last?.turn || start !== last?.start))
  first.confidence = Math.max(first.confidence, duplicate.confidence)
  if (addsReason(first, duplicate)) return { ...duplicate, evidence: first.evidence, confidence: first.confidence }
  if (first.kind !== 'procedure' || duplicate.kind !== 'procedure') return first
  first.lessons.push(...duplicate.lessons)
  if (duplicate.criticalStep) first.criticalStep = first.steps[duplicate.steps.indexOf(duplicate.criticalStep)]
  return first
}
