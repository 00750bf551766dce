import { InputError } from '../../../events/errors.js'
import { LETTER } from '../language/lexicon.js'
import {
  clausesOf,
  parseInstructionFile,
  parseSessions,
  type Sentence,
  type SpokenTurn,
} from '../language/sentences.js'
import { MAX_INSTRUCTIONS_CHARS } from '../limits.js'
import type { Knowledge, Lesson } from '../types.js'
import { extractBindings, uniqueBindings } from './bindings.js'
import { mergeDuplicates } from './candidate.js'
import type { Reason } from './cues.js'
import { extractFact, QUALIFIER } from './facts.js'
import { extractCorrection, resolveAntecedent, toLesson } from './lessons.js'
import { findProcedures, toProcedure } from './procedures.js'
import { findReasons } from './reasons.js'
import type { ProcedureDraft, WithoutReason } from './steps.js'

function checkTurn(turn: Partial<SpokenTurn> | null | undefined, index: number): void {
  if (turn?.role !== 'user' && turn?.role !== 'assistant') {
    throw new InputError(`turns[${index}].role must be "user" or "assistant"`)
  }
  for (const field of ['text', 'session'] as const) {
    if (typeof turn[field] !== 'string') throw new InputError(`turns[${index}].${field} must be a string`)
  }
}

/**
 * The lessons, procedures and facts that the user teaches in some turns, as candidates for review. Pure, synchronous
 * and linear in the input; the rules read English. A procedure's lessons are returned inside it and beside it.
 *
 * A pronoun is bound only to turns given in the same call, so pass the session's last few along with a new one: what
 * they taught already comes back under the same ids. Of each turn, the first `MAX_TURN_CHARS` characters are read.
 *
 * @throws InputError if `turns` is not an array of turns.
 */
export function extract(turns: readonly SpokenTurn[]): Knowledge[] {
  if (!Array.isArray(turns)) throw new InputError('turns must be an array')
  for (const [index, turn] of turns.entries()) checkTurn(turn, index)
  return mergeDuplicates(parseSessions(turns).flatMap(knowledgeIn))
}

/**
 * The same for an instruction file such as AGENTS.md, where every rule is meant to last.
 *
 * @param session Names the file in the evidence.
 * @throws InputError if the text is longer than `MAX_INSTRUCTIONS_CHARS`.
 */
export function extractInstructions(markdown: string, session: string): Knowledge[] {
  if (typeof markdown !== 'string') throw new InputError(`the instructions in ${session} must be a string`)
  if (markdown.length > MAX_INSTRUCTIONS_CHARS) {
    throw new InputError(`${session} has ${markdown.length} characters; the limit is ${MAX_INSTRUCTIONS_CHARS}`)
  }
  return mergeDuplicates(knowledgeIn(parseInstructionFile({ text: markdown, session, turn: 0 })))
}

/** The one item that the rules see in words which somebody asked to have kept, with all that the words bind. */
export function readStatement(text: string): { seen?: Knowledge; bindings: NonNullable<Knowledge['bindings']> } {
  const said = extract([{ role: 'user', text, session: '' }])
  const taught = said.find(isProcedure)
  if (taught) return { seen: taught, bindings: taught.bindings ?? [] }
  // In a chat, bare steps are one job. Steps that are to be kept are a routine, as in an instruction file.
  const listed = extractInstructions(text, '').find(isProcedure)
  if (listed) return { seen: listed, bindings: uniqueBindings([...(listed.bindings ?? []), ...extractBindings(text)]) }
  return { seen: said.find(({ kind }) => kind === 'lesson') ?? said[0], bindings: extractBindings(text) }
}

function isProcedure({ kind }: Knowledge): boolean {
  return kind === 'procedure'
}

function bySentence(reasons: readonly Reason[]): Map<Sentence, Reason[]> {
  const groups = new Map<Sentence, Reason[]>()
  for (const reason of reasons)
    groups.set(reason.clause.sentence, [...(groups.get(reason.clause.sentence) ?? []), reason])
  return groups
}

/** A step is told without a reason that ends its sentence; the lesson beside it keeps that. */
function reasonCutter(reasons: Map<Sentence, Reason[]>): WithoutReason {
  return (sentence, part = sentence.phrase) => {
    const reason = reasons.get(sentence)?.at(-1)
    if (!reason || LETTER.test(sentence.phrase.after(reason.consequence).text)) return part
    return reason.rule && reason.ruleClause === reason.clause
      ? part.upTo(reason.rule)
      : part.before(reason.clause.phrase)
  }
}

/** Everything taught in one session or file. A sentence goes to a procedure or a lesson first, and else may be a fact. */
export function knowledgeIn(sentences: readonly Sentence[]): Knowledge[] {
  const reasons = bySentence(findReasons(sentences.flatMap(clausesOf)))
  const drafts = findProcedures(sentences, reasonCutter(reasons))
  const owners = new Map(drafts.flatMap((draft) => [...draft.sentences.keys()].map((sentence) => [sentence, draft])))
  const positions = new Map(sentences.map((sentence, index) => [sentence, index]))
  const riderOf = (sentence: Sentence): Sentence | undefined => {
    const next = sentences[(positions.get(sentence) ?? 0) + 1]
    return next?.block === sentence.block && QUALIFIER.test(next.phrase.shape) && !reasons.has(next) ? next : undefined
  }
  const used = new Set(owners.keys())
  const taught = new Map<ProcedureDraft, Lesson[]>(drafts.map((draft) => [draft, []]))
  const found: Knowledge[] = []

  let procedure: ProcedureDraft | undefined
  sentences.forEach((sentence, index) => {
    procedure = owners.get(sentence) ?? procedure
    for (const reason of reasons.get(sentence) ?? []) {
      const antecedent = resolveAntecedent(reason, { previous: sentences[index - 1], procedure })
      const ruleSentence = antecedent.procedure ? undefined : reason.ruleClause?.sentence
      const parts = [antecedent.from, ruleSentence, ruleSentence && riderOf(ruleSentence), sentence, riderOf(sentence)]
      const support = [...new Set(parts.filter((part) => part !== undefined))].sort(
        (a, b) => (positions.get(a) ?? 0) - (positions.get(b) ?? 0),
      )
      const lesson = toLesson(reason, antecedent, support)
      for (const part of support) used.add(part)
      found.push(lesson)
      if (!antecedent.procedure) continue
      taught.get(antecedent.procedure)?.push(lesson)
      // Failing an explicit word, the critical step is the first whose omission was warned of.
      if (reason.cue === 'omission') antecedent.procedure.critical ??= antecedent.procedureStep
    }
  })

  for (const sentence of sentences) {
    if (used.has(sentence)) continue
    const rider = riderOf(sentence)
    const item = extractCorrection(sentence) ?? extractFact(sentence, rider)
    if (item) found.push(item)
    if (item?.kind === 'fact' && rider) used.add(rider)
  }
  return [...drafts.map((draft) => toProcedure(draft, taught.get(draft) ?? [])), ...found]
}
