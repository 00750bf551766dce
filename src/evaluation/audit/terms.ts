import { topicOf } from '../../learners/knowledge/language/lexicon.js'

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
const LIGHT = topicOf(`get gets got getting make makes made go goes went end ends cause causes lead leads result
  actually really being become becomes happen happens take takes ll re ve don doesn didn isn aren won wasn`)

/** "They aren't", "they are wrong" and "it fails to" all deny something. */
const DENIAL = /n['’]t\b|\b(?:not?|never|nothing|nobody|none|cannot|without|unable|wrong|incorrect|fails? to|stops?)\b/i

/** Words that say how much a rule matters, and nothing of what it is about. */
const STRESS =
  /\b(?:matters|important|critical|crucial|essential|vital|mandatory|skip(?:ped|ping)?|forget|remember)\b/gi

const FIRST_SYNONYM = new Map(
  SYNONYMS.flatMap((line) => {
    const stems = [...topicOf(line)]
    return stems.map((stem) => [stem, stems[0] ?? stem] as const)
  }),
)

/** What a text is about, with endings, filler and close synonyms levelled. */
export function termsOf(text: string): Set<string> {
  const stems = [...topicOf(text.normalize('NFKC'))].filter((stem) => !LIGHT.has(stem))
  return new Set(stems.map((stem) => FIRST_SYNONYM.get(stem) ?? stem.replace(/(?<=.{3})y$/, 'i')))
}

/** The terms that name what a rule is about: `diff` in "the diff step matters most". */
export function subjectOf(rule: string): Set<string> {
  return termsOf(rule.replace(STRESS, ' '))
}

export function denies(text: string): boolean {
  return DENIAL.test(text)
}

/** The share of `wanted` that `held` has; 0 when nothing is wanted. */
export function coverage(wanted: ReadonlySet<string>, held: ReadonlySet<string>): number {
  return [...wanted].filter((term) => held.has(term)).length / Math.max(1, wanted.size)
}
