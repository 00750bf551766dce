import type { Binding } from '../../../events/bindings.js'
import { InputError } from '../../../events/errors.js'
import type { Knowledge } from '../../../events/knowledge-items.js'
import { unique } from '../grammar/phrases.js'
import { bindEnglish, extractBindings, type Rule, readRules } from '../grammar/rules.js'
import { LETTER } from '../language/lexicon.js'
import {
  type ConversationTurn,
  isTalk,
  parseSessions,
  parseStatement,
  parseTurn,
  type Sentence,
} from '../language/sentences.js'
import { readBans } from '../multilingual/bans.js'
import { toBanCandidate } from '../multilingual/candidate.js'
import { mergeDuplicates } from './candidate.js'
import type { Reason } from './cues.js'
import { referencedCommand, referencedFile } from './decontextualise.js'
import { extractFact, QUALIFIER, toRuleFact } from './facts.js'
import { type Antecedent, extractCorrection, resolveAntecedent, toLesson } from './lessons.js'
import { extractPermissions } from './permissions.js'
import { findProcedures, toProcedure } from './procedures.js'
import { findReasons } from './reasons.js'
import { extractReproach } from './reproaches.js'
import { explainsPractice, STANDING, standingOf } from './standing.js'
import type { ProcedureDraft, WithoutReason } from './steps.js'

/** In hundredths. A rule that the user took the trouble to explain comes before one that they did not. */
const WITH_REASON = 5

/**
 * The lessons, procedures and facts that the user teaches in some turns, as candidates for review. Pure, synchronous
 * and linear in the input; the rules read English, and plain bans in six other languages. A procedure's lessons are returned inside it and beside it.
 *
 * A pronoun is resolved only within the turns of one call, so pass the session's last few along with a new one: what
 * they taught already comes back under the same ids. Of each turn, the first `MAX_TURN_CHARS` characters are read.
 *
 * @throws InputError if `turns` is not an array of turns.
 */
export function extract(turns: readonly ConversationTurn[]): Knowledge[] {
  if (!Array.isArray(turns)) throw new InputError('turns must be an array')
  for (const [index, turn] of turns.entries()) checkTurn(turn, index)
  return extractWithGoAheads(turns).items
}

/** As `extract`, with the permissions that are worth a review only if they lift a rule that the memory has. */
export function extractWithGoAheads(turns: readonly ConversationTurn[]): { items: Knowledge[]; goAheads: Knowledge[] } {
  const sessions = parseSessions(turns)
  const permissions = sessions.flatMap(extractPermissions)
  const lasting = permissions.filter(({ mayBeGoAhead }) => !mayBeGoAhead)
  // `No need to lint any more` also reads as a ban.
  const withdrawing = new Set(lasting.map(({ sentence }) => sentence))
  const stated = sessions.flatMap((sentences) =>
    extractFromSentences(sentences.filter((each) => !withdrawing.has(each))),
  )
  return {
    items: mergeDuplicates([...stated, ...lasting.map(({ item }) => item)]),
    goAheads: permissions.filter(({ mayBeGoAhead }) => mayBeGoAhead).map(({ item }) => item),
  }
}

function checkTurn(turn: Partial<ConversationTurn> | null | undefined, index: number): void {
  if (turn?.role !== 'user' && turn?.role !== 'assistant') {
    throw new InputError(`turns[${index}].role must be "user" or "assistant"`)
  }
  for (const field of ['text', 'session'] as const) {
    if (typeof turn[field] !== 'string') throw new InputError(`turns[${index}].${field} must be a string`)
  }
}

/** Classifies words that someone asked to have kept. Returns the main item in them, if any, and all their bindings. */
export function readStatement(text: string): { item?: Knowledge; bindings: Binding[] } {
  const sentences = parseTurn({ text, session: '', turn: 0 }, { position: 0, isKept: true })
  const items = mergeDuplicates(extractFromSentences(sentences))
  const procedure = items.find(({ kind }) => kind === 'procedure')
  if (procedure) return { item: procedure, bindings: procedure.bindings ?? [] }
  // In a chat, bare steps are a one-off task. Steps that are to be kept are a routine, as in an instruction file.
  const listed = extractFromSentences(parseStatement({ text, session: '', turn: 0 })).find(
    ({ kind }) => kind === 'procedure',
  )
  if (listed) return { item: listed, bindings: unique([...(listed.bindings ?? []), ...extractBindings(text)]) }
  return { item: items.find(({ kind }) => kind === 'lesson') ?? items[0], bindings: extractBindings(text) }
}

/** All items in one session or file. Only a sentence that is in no procedure and no lesson can be a fact. */
export function extractFromSentences(sentences: readonly Sentence[]): Knowledge[] {
  const bans = readBans(sentences, bindEnglish).filter(({ lasting }) => lasting)
  const foreign = new Set(bans.flatMap(({ quoted }) => quoted))
  const rules = readRules(sentences, referencedCommand, referencedFile).filter(({ sentence }) => !foreign.has(sentence))
  const stated = new Map(rules.filter(({ isStated }) => isStated).map((rule) => [rule.sentence, rule]))
  const unclaimed = new Set(rules)
  const reasons = bySentence(findReasons(sentences.flatMap((sentence) => sentence.clauses)))
  const drafts = findProcedures(sentences, reasonCutter(reasons))
  const owners = new Map(drafts.flatMap((draft) => [...draft.sentences.keys()].map((sentence) => [sentence, draft])))
  const positions = new Map(sentences.map((sentence, index) => [sentence, index]))
  const qualifierAfter = (sentence: Sentence): Sentence | undefined => {
    const next = sentences[(positions.get(sentence) ?? 0) + 1]
    return next?.block === sentence.block && QUALIFIER.test(next.phrase.norm) && !reasons.has(next) ? next : undefined
  }
  const reproachIn = (sentence: Sentence): Knowledge | undefined =>
    extractReproach(sentence, sentences[(positions.get(sentence) ?? 0) - 1])
  const used = new Set([...owners.keys(), ...foreign])
  const found: Knowledge[] = bans.map(toBanCandidate)

  let procedure: ProcedureDraft | undefined
  sentences.forEach((sentence, index) => {
    procedure = owners.get(sentence) ?? procedure
    for (const reason of reasons.get(sentence) ?? []) {
      const antecedent = resolveAntecedent(reason, sentences[index - 1], procedure)
      const ruleSentence = antecedent.procedure ? undefined : reason.ruleClause?.sentence
      const qualified = [ruleSentence, sentence].flatMap((part) => (part ? [part, qualifierAfter(part)] : []))
      const parts = [antecedent.from, ...qualified].filter((part) => part !== undefined)
      const support = [...new Set(parts)].sort((a, b) => (positions.get(a) ?? 0) - (positions.get(b) ?? 0))
      const own = support.flatMap((part) => stated.get(part) ?? []).filter((rule) => isQuotedBy(rule, support))
      const confidence = lessonConfidence(reason, antecedent, own)
      if (confidence === undefined) continue
      // What looks like the reason for `never do that again` is the deed itself.
      if (!antecedent.step && ruleSentence && reproachIn(ruleSentence)) continue
      const lesson = toLesson({ ...reason, confidence }, antecedent, support, own)
      for (const rule of own) unclaimed.delete(rule)
      for (const part of support) used.add(part)
      found.push(lesson)
      if (!antecedent.procedure) continue
      antecedent.procedure.lessons.push(lesson)
      const step = antecedent.procedureStep
      if (step && (reason.cue === 'omission' || reason.cue === 'otherwise')) antecedent.procedure.warned.push(step)
      // Unless a step was stressed, the critical step is the first whose omission was warned against.
      if (reason.cue === 'omission') antecedent.procedure.critical ??= step
    }
  })

  for (const sentence of sentences) {
    if (used.has(sentence)) continue
    const rider = qualifierAfter(sentence)
    const rule = stated.get(sentence)
    const item = extractCorrection(sentence, rule) ?? extractFact(sentence, rider, rule) ?? reproachIn(sentence)
    if (item) found.push(item)
    if (item?.kind === 'fact' && rider && !stated.has(rider) && (!rule || rule.range.end > rider.phrase.start))
      used.add(rider)
    unclaimed.delete(rule as Rule)
  }
  // A rule among a procedure's steps, or in a code block, is also a candidate of its own.
  const others = [...unclaimed].filter(({ sentence }) => sentence.context.register === 'file' || !owners.has(sentence))
  const lasting = others.filter(({ isStated, sentence }) => isStated || sentence.context.register === 'file')
  return [...drafts.map(toProcedure), ...found, ...lasting.map((rule) => toRuleFact(rule))]
}

/** A reason in a turn makes a lesson only if what it explains outlasts the task. */
function lessonConfidence(reason: Reason, { procedure }: Antecedent, rules: readonly Rule[]): number | undefined {
  const { sentence } = reason.ruleClause ?? reason.clause
  if (!isTalk(sentence.context)) return reason.confidence
  const bindings = rules.flatMap((rule) => rule.bindings)
  const standing = standingOf(sentence, bindings)
  if (standing) return Math.min(standing + WITH_REASON, STANDING.insisted)
  const isTaught = procedure !== undefined || explainsPractice(reason)
  return isTaught
    ? Math.min(reason.confidence, procedure || bindings.length > 0 ? STANDING.explicit : STANDING.customary)
    : undefined
}

function isQuotedBy({ range }: Rule, sentences: readonly Sentence[]): boolean {
  return (
    sentences.some(({ phrase }) => phrase.start <= range.start) &&
    sentences.some(({ phrase }) => phrase.end >= range.end)
  )
}

function bySentence(reasons: readonly Reason[]): Map<Sentence, Reason[]> {
  const groups = new Map<Sentence, Reason[]>()
  for (const reason of reasons)
    groups.set(reason.clause.sentence, [...(groups.get(reason.clause.sentence) ?? []), reason])
  return groups
}

/** A step leaves out a reason that ends its sentence, because the step's lesson keeps that. */
function reasonCutter(reasons: Map<Sentence, Reason[]>): WithoutReason {
  return (sentence, part = sentence.phrase) => {
    const reason = reasons.get(sentence)?.at(-1)
    if (!reason || LETTER.test(sentence.phrase.after(reason.consequence).text)) return part
    return reason.rule && reason.ruleClause === reason.clause
      ? part.upTo(reason.rule)
      : part.before(reason.clause.phrase)
  }
}
