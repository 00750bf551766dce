import { contentStems } from '../../learners/knowledge/language/lexicon.js'
import type { Note } from './notes.js'

/** A retelling keeps most of a reason's words. Half would let "the numbers are in the doc" pass for it. */
const MIN_REASON_COVERAGE = 0.6
/** A note with every word of a reason this long counts as that reason, even far from its rule. */
const DISTINCTIVE_TERMS = 4
/**
 * Two wordings are of one rule when they share more than this of the shorter, which is often a summary: "the diff step
 * matters most" for "diff against last week". Exactly half is "never rebase main" and "never force-push main".
 */
const RULE_OVERLAP = 0.5

/** A rule's wordings, and the reason given for it. */
export interface RuleWording {
  wordings: string[]
  reason?: string
}

interface IndexedNote {
  note: Note
  terms: Set<string>
  subjectSize: number
}

/** A memory's notes, indexed by their words. */
export class NoteIndex {
  readonly #byTerm = new Map<string, IndexedNote[]>()

  constructor(notes: readonly Note[]) {
    for (const note of notes) {
      const indexed = { note, terms: termsOf(note.text), subjectSize: subjectOf(note.text).size }
      for (const term of indexed.terms) this.#byTerm.get(term)?.push(indexed) ?? this.#byTerm.set(term, [indexed])
    }
  }

  /** The note that gives this reason for this rule, word for word or closely. */
  findReason({ wordings, reason = '' }: RuleWording): Note | undefined {
    const rule = termsOf(wordings.join(' '))
    const all = termsOf(reason)
    // Words that the rule has too prove nothing: a note of the bare rule holds them.
    const own = new Set([...all].filter((term) => !rule.has(term)))
    const isExact = ({ note }: IndexedNote): boolean => plain(note.text).includes(plain(reason))
    if (own.size === 0) return this.#sharing(rule, () => true).find(isExact)?.note
    return this.#sharing(own, (shared) => shared >= MIN_REASON_COVERAGE * own.size).find(({ note, terms }) => {
      if (DENIAL.test(reason) && !DENIAL.test(note.text)) return false
      const standsAlone = all.size >= DISTINCTIVE_TERMS && coverage(all, terms) === 1
      return standsAlone || rule.size === 0 || coverage(rule, termsOf(note.context)) > 0
    })?.note
  }

  /** The note that best states the rule, with or without a reason. */
  findRule({ wordings }: RuleWording): Note | undefined {
    const matches = wordings
      .map(subjectOf)
      .flatMap((subject) =>
        this.#sharing(subject, (shared, note) => shared > RULE_OVERLAP * Math.min(subject.size, note.subjectSize)),
      )
    return matches[0]?.note
  }

  /** The notes that share enough of some terms, those that share most first. */
  #sharing(wanted: ReadonlySet<string>, isEnough: (shared: number, note: IndexedNote) => boolean): IndexedNote[] {
    const hits = new Map<IndexedNote, number>()
    for (const term of wanted)
      for (const each of this.#byTerm.get(term) ?? []) hits.set(each, (hits.get(each) ?? 0) + 1)
    return [...hits]
      .filter(([each, shared]) => isEnough(shared, each))
      .sort(([, a], [, b]) => b - a)
      .map(([each]) => each)
  }
}

function plain(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '')
}

/** Words that people swap when they retell what went wrong. Each line counts as one word. */
const SYNONYMS = [
  'look seem appear',
  'fine ok okay correct right good normal plausible healthy',
  'number figure total',
  'break broke broken fail failure crash die',
  'lose lost loss wipe erase delete destroy gone vanish disappear',
  'overwrite overwritten overwrote clobber',
  'hang hung freeze frozen stall stuck',
  'stale outdated old',
  'slow sluggish',
  'leak expose',
  'customer user client',
  'production prod',
  'database db',
  'mail email',
  'duplicate twice double',
  'reject refuse',
  'silent silently quietly',
  'send sent',
  'write written wrote',
]

/** Verbs and fillers that come and go in a retelling. */
const FILLER = contentStems(`get gets got getting make makes made go goes went end ends cause causes lead leads result
  actually really being become becomes happen happens take takes ll re ve don doesn didn isn aren won wasn`)

/** "They aren't", "they are wrong" and "it fails to" all deny something. */
const DENIAL = /n['’]t\b|\b(?:not?|never|nothing|nobody|none|cannot|without|unable|wrong|incorrect|fails? to|stops?)\b/i

/** Words that say how much a rule matters, and nothing of what it is about. */
const EMPHASIS =
  /\b(?:matters|important|critical|crucial|essential|vital|mandatory|skip(?:ped|ping)?|forget|remember)\b/gi

const FIRST_SYNONYM = new Map(
  SYNONYMS.flatMap((line) => {
    const stems = [...contentStems(line)]
    return stems.map((stem) => [stem, stems[0] ?? stem] as const)
  }),
)

/** What a text is about, as stems, without filler, and with one word for each set of synonyms. */
function termsOf(text: string): Set<string> {
  const stems = [...contentStems(text.normalize('NFKC'))].filter((stem) => !FILLER.has(stem))
  return new Set(stems.map((stem) => FIRST_SYNONYM.get(stem) ?? stem.replace(/(?<=.{3})y$/, 'i')))
}

/** The terms that name what a rule is about: `diff` in "the diff step matters most". */
function subjectOf(rule: string): Set<string> {
  return termsOf(rule.replace(EMPHASIS, ' '))
}

/** The share of `wanted` that `held` has; 0 when nothing is wanted. */
function coverage(wanted: ReadonlySet<string>, held: ReadonlySet<string>): number {
  return [...wanted].filter((term) => held.has(term)).length / Math.max(1, wanted.size)
}
