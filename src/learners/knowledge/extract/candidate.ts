import { hash } from 'node:crypto'
import type { Binding } from '../../../events/bindings.js'
import type { Knowledge, KnowledgeBase } from '../../../events/knowledge-items.js'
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

/** A key that other wordings of a fact share. Lessons and procedures have none, and are compared by id. */
export function dedupKey(item: Knowledge): string | undefined {
  if (item.kind !== 'fact') return undefined
  if (item.bindings) return JSON.stringify(item.bindings)
  // The skeleton ignores short flags, numbers and symbols, which may be the only difference between two facts.
  const details = item.text.match(/`[^`]*`|\d+|[+#<>=]|\b(?:all|only|any|some|on|off|up|down|I|[Ww]e)\b/g)
  return `${skeleton(item.text)} ${details ?? ''}`
}

/** A fact's content stems and pivots, in order. Two facts with the same skeleton say the same. */
function skeleton(text: string): string {
  const plain = text
    .toLowerCase()
    .replace(/’/g, "'")
    .replace(/\b(?:do not|don't|never|avoid|instead of|rather than)\b/g, 'not')
  return plain
    .split(new RegExp(`(${PIVOT.source})`))
    .map((part, index) => (index % 2 ? part : [...contentStems(part)].filter((word) => !EMPHASIS.has(word)).join(' ')))
    .join('|')
}

/** Merges items that say the same, in the order of the input. The first wording gets the evidence of the later ones. */
export function mergeDuplicates(items: readonly Knowledge[]): Knowledge[] {
  const byKey = new Map<string, Knowledge>()
  for (const item of items.toSorted(byPlace)) {
    const keys = [item.id, dedupKey(item)].filter((key) => key !== undefined)
    const first = keys.map((key) => byKey.get(key)).find(Boolean)
    if (first) mergeInto(first, item)
    for (const key of keys) byKey.set(key, first ?? item)
  }
  const kept = [...new Set(byKey.values())]
  for (const item of kept) {
    if (item.kind === 'procedure')
      item.lessons = [...new Set(item.lessons.map((lesson) => byKey.get(lesson.id)))].filter(
        (lesson) => lesson?.kind === 'lesson',
      )
  }
  return kept
}

function byPlace({ evidence: [a] }: Knowledge, { evidence: [b] }: Knowledge): number {
  return (a?.turn ?? 0) - (b?.turn ?? 0) || (a?.start ?? 0) - (b?.start ?? 0)
}

function mergeInto(first: Knowledge, duplicate: Knowledge): void {
  const last = first.evidence.at(-1)
  first.evidence.push(...duplicate.evidence.filter(({ turn, start }) => turn !== last?.turn || start !== last?.start))
  first.confidence = Math.max(first.confidence, duplicate.confidence)
  if (first.kind !== 'procedure' || duplicate.kind !== 'procedure') return
  first.lessons.push(...duplicate.lessons)
  if (duplicate.criticalStep) first.criticalStep = first.steps[duplicate.steps.indexOf(duplicate.criticalStep)]
}
