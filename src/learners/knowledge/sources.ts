// Where an item is written. An item that is known only from files lasts as long as one of them has its words.

import { isAbsolute } from '../../calls/paths.js'
import type { RuleSource } from '../../events/bindings.js'
import { PASSAGE_BREAK } from '../../events/instructions/quotes.js'
import type { Evidence, Knowledge } from '../../events/knowledge-items.js'

/** A quote from an instruction file. One from a conversation may name its log, but also has its `event`. */
export type WrittenEvidence = Evidence & { file: string }

export function isWritten(evidence: Evidence): evidence is WrittenEvidence {
  return evidence.file !== undefined && evidence.event === undefined
}

/** The extractor of items whose bindings a model wrote. The model's name may follow, after a colon. */
export const SKILL_EXTRACTOR = 'skill/1'

export function isFromSkill({ extractor }: Knowledge): boolean {
  return extractor.startsWith('skill/')
}

/** The extractor of items whose text a model wrote for a group of tellings. The model's name may follow here too. */
export const WORDING_EXTRACTOR = 'wording/1'

export function isModelWording({ extractor }: Knowledge): boolean {
  return extractor.startsWith('wording/')
}

/** Whether an item's text stands for several tellings, and so may be in the words of none. */
export function isSummary(item: Knowledge): boolean {
  return isModelWording(item) || item.extractor.startsWith('repeats/')
}

/** Whether two items are drawn from the same words of a file. A procedure is more than any one of its steps. */
export function isSameSentence(one: Knowledge, other: Knowledge): boolean {
  if ([one, other].some(({ kind }) => kind === 'procedure') || String(one.within) !== String(other.within)) return false
  const includes = (outer: Evidence, inner: Evidence): boolean =>
    outer.quote.replace(/\s+/g, ' ').includes(inner.quote.replace(/\s+/g, ' '))
  const [ours, theirs] = [one.evidence.filter(isWritten), other.evidence.filter(isWritten)]
  // A few words may also be part of another sentence, so then their line must be the same too.
  const isSame = (a: Evidence, b: Evidence): boolean =>
    a.file === b.file &&
    (a.line === b.line ? includes(a, b) || includes(b, a) : a.lead === b.lead && includes(a, b) && includes(b, a))
  return ours.some((a) => theirs.some((b) => isSame(a, b)))
}

/** Whether every quote of an item has gone from its file. */
export function isUnwritten({ evidence }: Knowledge): boolean {
  return evidence.length > 0 && evidence.every(({ goneAt }) => goneAt !== undefined)
}

/** A fact's quotes each say the whole of it. Those of a lesson or a procedure are its parts. */
export function needsAllQuotes({ kind }: Knowledge): boolean {
  return kind !== 'fact'
}

/** A quote as `quoteFinder` looks for it. */
export function passagesOf({ lead, quote, endsLine }: Evidence): string {
  return `${lead ? lead + PASSAGE_BREAK : ''}${quote}${endsLine ? '\n' : ''}`
}

/**
 * The places to check before a hold. There are none if the item holds whatever the files say: it was also said, the
 * owner has put it in their own words, or its file is only a name that a program gave to some text.
 */
export function sourcesOf(item: Knowledge & { edited?: boolean }): RuleSource[] {
  const present = item.evidence.filter(({ goneAt }) => goneAt === undefined)
  // The first release stored absolute paths, and did not say whether they were on the disk.
  const written = present.filter(isWritten).filter(({ disk, file }) => disk !== undefined || isAbsolute(file))
  return item.edited || written.length < present.length ? [] : toSources(item, written)
}

/** Some of an item's quotes, grouped into the places that each have the whole of it. */
export function toSources(item: Knowledge, written: readonly WrittenEvidence[]): RuleSource[] {
  const groups = new Map<unknown, WrittenEvidence[]>()
  for (const each of written) {
    const key = needsAllQuotes(item) ? each.file : each
    groups.set(key, [...(groups.get(key) ?? []), each])
  }
  return [...groups.values()].map((quotes) => {
    const { file, disk } = quotes[0] as WrittenEvidence
    return { file, quote: [...new Set(quotes.map(passagesOf))].join(PASSAGE_BREAK), mustExist: disk !== undefined }
  })
}
