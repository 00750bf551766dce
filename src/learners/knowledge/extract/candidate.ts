import { createHash } from 'node:crypto'
import { topicOf } from '../language/lexicon.js'
import { type Phrase, toEvidence } from '../language/phrase.js'
import type { Binding, Knowledge, KnowledgeBase } from '../types.js'

/** Raise the number whenever the same input would give different candidates. */
export const EXTRACTOR = 'rules/1'

/** 48 bits: short enough to type, and a collision within one store is out of reach. */
const ID_CHARS = 12

/** What a restatement may add or drop without saying anything new. */
const FILLER =
  /\b(?:please|also|just|again|remember|actually|really|like i said|as i said|i told you|the|an?)\b(?![-./])/g

function normalised(content: string): string {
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

/** The id of an item with this content. Case, spacing, emphasis and punctuation make no difference. */
export function contentId(kind: Knowledge['kind'], ...content: string[]): string {
  return createHash('sha256')
    .update([kind, ...content.map(normalised)].join('\n'))
    .digest('hex')
    .slice(0, ID_CHARS)
}

/** The fields that every extracted item has. `confidence` is given in hundredths. */
export function candidateFields(
  fields: { id: string; text: string; confidence: number; bindings: Binding[] },
  quotes: readonly Phrase[],
): KnowledgeBase {
  const { id, text, confidence, bindings } = fields
  const base: KnowledgeBase = {
    id,
    text,
    status: 'candidate',
    evidence: toEvidence(quotes),
    confidence: confidence / 100,
    extractor: EXTRACTOR,
  }
  return bindings.length > 0 ? { ...base, bindings } : base
}

/** Words on which a rule turns, though they carry no topic. */
const PIVOT = /\b(?:not|never|no|don't|avoid|instead|rather|over|before|after|without|unless|from|to)\b/
const STRESS = new Set(
  ['remember', 'really', 'actually', 'said', 'told', 'anymore', 'ever'].flatMap((word) => [...topicOf(word)]),
)

/** Facts with the same topic words and pivots, in the same order, say the same. */
function gist(text: string): string {
  const plain = text
    .toLowerCase()
    .replace(/’/g, "'")
    .replace(/\b(?:do not|don't|never|avoid)\b/g, 'not')
    .replace(/\b(?:instead of|rather than)\b/g, 'not')
  return plain
    .split(new RegExp(`(${PIVOT.source})`))
    .map((part, index) => (index % 2 ? part : [...topicOf(part)].filter((word) => !STRESS.has(word)).join(' ')))
    .join('|')
}

function keysOf(item: Knowledge): string[] {
  if (item.kind !== 'fact') return [item.id]
  // The gist ignores short flags and symbols, which are the whole difference between two commands.
  return [
    item.id,
    item.bindings
      ? JSON.stringify(item.bindings)
      : `${gist(item.text)} ${item.text.match(/`[^`]*`|\d+|[+#<>=]|\b(?:all|only|any|some|on|off|up|down|I|[Ww]e)\b/g) ?? ''}`,
  ]
}

/** What other wordings of a fact have in common with it. Lessons and procedures have only their ids. */
export function dedupKey(item: Knowledge): string | undefined {
  return keysOf(item)[1]
}

function absorb(first: Knowledge, again: Knowledge): void {
  const last = first.evidence.at(-1)
  first.evidence.push(...again.evidence.filter(({ turn, start }) => turn !== last?.turn || start !== last?.start))
  first.confidence = Math.max(first.confidence, again.confidence)
  if (first.kind !== 'procedure' || again.kind !== 'procedure') return
  first.lessons.push(...again.lessons)
  if (again.criticalStep) first.criticalStep = first.steps[again.steps.indexOf(again.criticalStep)]
}

/** One item for each teaching, in the order first taught. A restatement adds its evidence to the first wording. */
export function mergeDuplicates(items: readonly Knowledge[]): Knowledge[] {
  const byKey = new Map<string, Knowledge>()
  for (const item of items.toSorted(byPlace)) {
    const keys = keysOf(item)
    const first = keys.map((key) => byKey.get(key)).find(Boolean)
    if (first) absorb(first, item)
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
