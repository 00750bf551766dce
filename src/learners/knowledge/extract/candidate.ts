import { createHash } from 'node:crypto'
import type { Binding, Knowledge, KnowledgeBase } from '../types.js'
import { evidenceOf, type Phrase } from './text/phrase.js'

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
export function idOf(kind: Knowledge['kind'], ...content: string[]): string {
  return createHash('sha256')
    .update([kind, ...content.map(normalised)].join('\n'))
    .digest('hex')
    .slice(0, ID_CHARS)
}

/** The fields that every extracted item has. `confidence` is given in hundredths. */
export function candidate(
  fields: { id: string; text: string; confidence: number; bindings: Binding[] },
  quotes: readonly Phrase[],
): KnowledgeBase {
  const { id, text, confidence, bindings } = fields
  const base: KnowledgeBase = {
    id,
    text,
    status: 'candidate',
    evidence: evidenceOf(quotes),
    confidence: confidence / 100,
    extractor: EXTRACTOR,
  }
  return bindings.length > 0 ? { ...base, bindings } : base
}
