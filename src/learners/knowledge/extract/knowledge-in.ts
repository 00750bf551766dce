import type { Knowledge, Lesson } from '../types.js'
import { factIn, RIDER } from './facts/fact-in.js'
import { clausesOf } from './grammar/clauses.js'
import { LETTER } from './grammar/words.js'
import { antecedentOf } from './lessons/antecedent.js'
import { correctionIn } from './lessons/correction.js'
import { findReasons } from './lessons/find-reasons.js'
import type { Reason } from './lessons/reason.js'
import { toLesson } from './lessons/to-lesson.js'
import type { Draft, WithoutReason } from './procedures/draft.js'
import { findProcedures } from './procedures/find-procedures.js'
import { toProcedure } from './procedures/to-procedure.js'
import type { Sentence } from './read.js'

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
    return next?.block === sentence.block && RIDER.test(next.phrase.shape) && !reasons.has(next) ? next : undefined
  }
  const used = new Set(owners.keys())
  const taught = new Map<Draft, Lesson[]>(drafts.map((draft) => [draft, []]))
  const found: Knowledge[] = []

  let procedure: Draft | undefined
  sentences.forEach((sentence, index) => {
    procedure = owners.get(sentence) ?? procedure
    for (const reason of reasons.get(sentence) ?? []) {
      const antecedent = antecedentOf(reason, { previous: sentences[index - 1], procedure })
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
    const item = correctionIn(sentence) ?? factIn(sentence, rider)
    if (item) found.push(item)
    if (item?.kind === 'fact' && rider) used.add(rider)
  }
  return [...drafts.map((draft) => toProcedure(draft, taught.get(draft) ?? [])), ...found]
}
