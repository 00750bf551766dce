import { commandCovers } from '../../../calls/bindings/command.js'
import { type ExpandedBinding, expandBinding, listOf, plainCommands, wantedBy } from '../../../calls/bindings/expand.js'
import type { Binding } from '../../../events/bindings.js'
import type { Evidence, Knowledge } from '../../../events/knowledge-items.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { type Conflict, currentItem, decisionsInForce, type ItemRecord, isRewritten, itemStatus } from '../items.js'
import { indexTerms, queryTerms } from '../recall/terms.js'

/** A contradiction shares most of its words with what it contradicts, so it is among the first few matches. */
const NEAREST = 20

const NEGATION = /\b(?:not|never|no|avoid|stop(?:ped)?|without|cannot)\b|n['’]t\b/i
/** Words that mark a change or stress a rule, and are not part of its subject. */
const INCIDENTAL = new Set(
  indexTerms('actually always never now anymore longer please instead avoid stop again really decided agreed chose'),
)
const CONTRAST = /\b(?:over|instead of|rather than)\b|, not\b/i
/** The words that give a subject its value: `the port is 80`, `we deploy on Fridays`, `we use Jest`. */
const PREDICATE = /\b(?:is|are|lives? (?:in|at)|runs? on|uses?|prefer|(?:deploy|release|ship)s? (?:on|to|from))\b/i
const CHOICE = /\b(?:uses?|prefer)\b/i
const SWITCH = /\b(?:switched|moved|migrated) (?:away )?from (\S+(?: \S+)?) to\b/i
/** A number before one of these says which thing is meant: `port 80 must stay open`. */
const NAMING_NUMBER = /\d (?:is|are|must|should|has|needs)\b/
const PURPOSE = /\b(?:for|as) (?=\S)/i

/** Attributes of which a person has one at a time: their wordings, and search terms that find the earlier value. */
const SLOTS: [wording: RegExp, words: string][] = [
  [/\b(?:my name is|call me)\b/i, 'name call'],
  [
    /\bI(?: now)? live (?:in|at)\b|\b(?:I|we)(?:['’]ve| have)? moved to [A-Z]|\bI(?:['’]m| am) based in\b/,
    'live moved based',
  ],
  [/\bI(?: now)? work (?:as [^.]{1,60} )?(?:at|for) [A-Z]|\bI(?:['’]ve| have)? joined [A-Z]/, 'work joined'],
  [/\bI(?:['’]m| am)(?: now)?(?: an?)? (?:vegetarian|vegan|pescatarian)\b/i, 'vegetarian vegan pescatarian'],
]
const BRIEF = /\b(?:short(?:er)?|brief(?:er)?|concise|terse)\b/i
const THOROUGH = /\b(?:detailed|long(?:er)?|thorough|verbose)\b/i
const ANSWERS = /\b(?:answers?|repl(?:y|ies)|responses?|explanations?)\b/i

/** A value is a name or two. Anything longer is a description, and many descriptions can be true at once. */
const MAX_VALUE_TERMS = 3

/**
 * The items that an item seems to contradict, that it extends, or that have taken its place. Of `candidates`, only a
 * change and what it withdraws.
 */
export async function findConflicts(
  data: ScopeStore,
  record: ItemRecord,
  candidates: readonly ItemRecord[] = [],
): Promise<Conflict[]> {
  const { rivalsIn, withdraws } = await import('./changes.js')
  const item = currentItem(record, data.scope)
  const successor = await findSuccessor(data, record)
  const linked = [...(record.outgrows ?? []), ...listOf(successor)]
  const words = [relatedWords(item), ...rivalsIn(item.text), item.text].join(' ')
  const near = await data.knowledge.search.matching(queryTerms(words), NEAREST)
  const known = await data.knowledge.getAll<ItemRecord>([...new Set([...linked, ...near.map(({ id }) => id)])])
  // Both sides of a change are often read from old logs at once.
  const waiting = candidates.filter(
    (other) => other.source === record.source && (isDecision(item) || isDecision(other.item)),
  )
  return [...known.filter((other) => itemStatus(other) === 'active'), ...waiting].flatMap((other) => {
    const otherItem = currentItem(other, data.scope)
    const { id, text, status } = otherItem
    const clashes = (): boolean =>
      withdraws(item, otherItem) || withdraws(otherItem, item) || (status === 'active' && contradicts(item, otherItem))
    const mayClash = (item.status === 'active' && isRewritten(record)) || !saidTogether(record, other)
    if (id === item.id || !(linked.includes(id) || (mayClash && clashes()))) return []
    // Whoever brings back an item that was set aside chooses it over what is active, whichever was said last.
    const isChosen = id === successor || (status === 'active' && ['superseded', 'rejected'].includes(item.status))
    const newer = !isChosen && (other.at === record.at ? other.seq > record.seq : other.at > record.at)
    return [newer ? { id, text, newer } : { id, text }]
  })
}

/** The id of the active item that has taken a superseded one's place, directly or through others. */
async function findSuccessor(data: ScopeStore, record: ItemRecord, passed: string[] = []): Promise<string | undefined> {
  const last = decisionsInForce(record).findLast(({ action }) => action === 'promote' || action === 'supersede')
  if (last?.action !== 'supersede' || !last.by || passed.includes(last.by)) return undefined
  const next = await data.knowledge.get<ItemRecord>(last.by)
  return next && (itemStatus(next) === 'active' ? last.by : findSuccessor(data, next, [...passed, last.by]))
}

export function loadCandidates(data: ScopeStore): Promise<ItemRecord[]> {
  return data.knowledge.list<ItemRecord>({ status: 'candidate' })
}

function isDecision(item: Knowledge): boolean {
  return item.kind === 'fact' && item.stance === 'decision'
}

/** Search terms that a contradicted item may have, though this one does not. */
function relatedWords({ text, bindings = [] }: Knowledge): string {
  const slots = SLOTS.filter(([wording]) => wording.test(text)).map(([, words]) => words)
  const answers = ANSWERS.test(text) ? ['answer reply response explanation'] : []
  const commands = bindings
    .map(expandBinding)
    .flatMap((binding) => [...plainCommands(binding.when), ...wantedBy(binding)])
  return [...slots, ...answers, ...commands].join(' ')
}

/** Items from one turn, or from one reading of a file, are assumed not to contradict each other. */
function saidTogether(one: ItemRecord, other: ItemRecord): boolean {
  const occasion = ({ event, file, at }: Evidence): unknown => event ?? (file && `${file} ${at}`)
  const [latest, otherLatest] = [one, other].map(({ item }) => item.evidence.at(-1))
  // Each may have been read from another file as well, but one that was said again since has a later word.
  const occasions = ({ item }: ItemRecord, last?: Evidence): unknown[] =>
    item.evidence.filter((each) => each === last || (each.file && last?.event === undefined)).map(occasion)
  const others = occasions(other, otherLatest)
  return occasions(one, latest).some((each) => each !== undefined && others.includes(each))
}

/**
 * Whether two items are unlikely to be true at once. Promoting one supersedes the other, so every test requires that
 * both have exactly the same subject.
 */
function contradicts(one: Knowledge, other: Knowledge): boolean {
  // Each folder may have its own way.
  if (String(one.within) !== String(other.within)) return false
  if (one.kind === 'procedure' && other.kind === 'procedure')
    return Boolean(one.name && other.name && isSame(contentTerms(one.name), contentTerms(other.name)))
  if (one.kind === 'procedure' || other.kind === 'procedure') return false
  if (one.bindings?.length && other.bindings?.length) return bindingsClash(one.bindings, other.bindings)
  // Two things that happened are both true, and so are two warnings.
  if (one.kind !== 'fact' || other.kind !== 'fact' || one.type === 'episodic' || other.type === 'episodic') return false
  // `We moved to Postgres` is no change of address.
  if (!isDecision(one) && !isDecision(other) && fillsSameSlot(one.text, other.text)) return true
  const tests = [wantsOtherAnswers, isReversed, isAbandoned, isNegated, changesNumber, changesValue]
  return tests.some((test) => test(one.text, other.text) || test(other.text, one.text))
}

function isSame(some: readonly string[], others: readonly string[]): boolean {
  return some.length > 0 && isSubset(some, others) && isSubset(others, some)
}

function isSubset(some: readonly string[], others: readonly string[]): boolean {
  return some.every((term) => others.includes(term))
}

function contentTerms(text: string): string[] {
  return indexTerms(text).filter((term) => !INCIDENTAL.has(term))
}

function bindingsClash(some: readonly Binding[], others: readonly Binding[]): boolean {
  const expanded = others.map(expandBinding)
  return some.map(expandBinding).some((a) => expanded.some((b) => clashes(a, b) || clashes(b, a)))
}

/** Whether `a` always holds what `b` asks for, offers another way than `b` does, or wants two steps the other way round. */
function clashes(a: ExpandedBinding, b: ExpandedBinding): boolean {
  if (a.within.length + b.within.length + a.after.length > 0 || a.asked || a.remind) return false
  const held = plainCommands(a.when)
  const steps = plainCommands([...a.passed, ...a.done])
  if (a.passed.length + a.done.length > 0)
    return plainCommands(b.when).some((each) => steps.includes(each)) && wantedBy(b).some((each) => held.includes(each))
  const allowed = [...listOf(a.instead), ...plainCommands(a.except)]
  // An exception by folder, branch or text may be just where `b` applies, and a flag can be added to any command.
  if (a.adds || plainCommands(a.except).length < a.except.length) return false
  const refused = wantedBy(b).filter((wanted) => !allowed.some((each) => commandCovers(each, wanted)))
  if (refused.some((wanted) => held.some((each) => commandCovers(each, wanted)))) return true
  const isRival = a.instead && b.instead && !b.adds && refused.length > 0 && !commandCovers(b.instead, a.instead)
  return Boolean(isRival) && plainCommands(b.when).some((each) => held.includes(each))
}

function fillsSameSlot(a: string, b: string): boolean {
  return SLOTS.some(([wording]) => wording.test(a) && wording.test(b)) && !isSame(contentTerms(a), contentTerms(b))
}

function wantsOtherAnswers(a: string, b: string): boolean {
  const wants = (text: string, style: RegExp): boolean =>
    text.split(/[.;!?]/).some((part) => ANSWERS.test(part) && style.test(part) && !NEGATION.test(part))
  return wants(a, BRIEF) && wants(b, THOROUGH)
}

/** `tabs over spaces`, then `spaces over tabs`. */
function isReversed(a: string, b: string): boolean {
  const [forA = [], againstA = []] = a.split(CONTRAST).map(contentTerms)
  const [forB = [], againstB = []] = b.split(CONTRAST).map(contentTerms)
  return forA.includes(againstB[0] ?? '') && forB.includes(againstA[0] ?? '')
}

/** `We use Jest`, and `We switched from Jest to Vitest` or `Vitest over Jest`. */
function isAbandoned(a: string, b: string): boolean {
  const chosen = CHOICE.exec(a)
  const against = SWITCH.exec(b)?.[1] ?? b.split(CONTRAST)[1]
  if (!chosen || !against || NEGATION.test(a) || CONTRAST.test(a)) return false
  const choice = a.slice(chosen.index + chosen[0].length)
  return [choice, choice.split(PURPOSE)[0] ?? ''].some((each) => isSame(contentTerms(each), contentTerms(against)))
}

function isNegated(a: string, b: string): boolean {
  return NEGATION.test(a) && !NEGATION.test(b) && !CONTRAST.test(a) && isSame(contentTerms(a), contentTerms(b))
}

/** `Use Node 18`, then `Use Node 20`. */
function changesNumber(a: string, b: string): boolean {
  if (NAMING_NUMBER.test(a)) return false
  const [numbersA = [], numbersB = []] = [a, b].map((text): string[] => text.match(/\d[\d.]*\d|\d/g) ?? [])
  const words = (text: string): string[] => contentTerms(text.replace(/\d/g, ' '))
  const changed = numbersA.filter((number, at) => number !== numbersB[at])
  return numbersA.length === numbersB.length && changed.length === 1 && isSame(words(a), words(b))
}

/** `The default branch is main`, then `is trunk`; `We use Jest for tests`, then `Vitest for tests`. */
function changesValue(a: string, b: string): boolean {
  const [one, other] = [parseAssertion(a), parseAssertion(b)]
  if (!one || !other || NEGATION.test(a) || NEGATION.test(b) || !isSame(one.subject, other.subject)) return false
  return !isSubset(one.value, other.value) && !isSubset(other.value, one.value)
}

function parseAssertion(text: string): { subject: string[]; value: string[] } | undefined {
  const predicate = PREDICATE.exec(text)
  if (!predicate) return undefined
  const [value = '', ...purpose] = text.slice(predicate.index + predicate[0].length).split(PURPOSE)
  const named = contentTerms(`${text.slice(0, predicate.index)} ${purpose.join(' ')}`)
  // Two things are seldom used for one purpose, so `we use X` has one value only if it names a purpose.
  // `The importer is` has many true endings, unlike `the default branch is`, or `the database is` before a name.
  const isDescription = named.length < (/^ [A-Z`\d]/.test(value) ? 1 : 2)
  const isOpen = CHOICE.test(predicate[0]) ? purpose.length === 0 : /^(?:is|are)$/i.test(predicate[0]) && isDescription
  if (isOpen || contentTerms(value).length > MAX_VALUE_TERMS) return undefined
  return { subject: [...named, predicate[0].toLowerCase().replace(/s\b/, '')], value: contentTerms(value) }
}
