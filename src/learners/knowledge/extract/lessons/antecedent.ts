import { callAtHand, isProhibited, isProhibitedCell } from '../context.js'
import { LEAD_IN } from '../grammar/mood.js'
import { PRONOUN } from '../grammar/signs.js'
import { sharedTopic } from '../grammar/words.js'
import type { Draft } from '../procedures/draft.js'
import { stressedIn } from '../procedures/emphasis.js'
import { REMARK_TURNS } from '../procedures/extend.js'
import { type Step, stepNamed } from '../procedures/steps.js'
import type { Sentence } from '../read.js'
import type { Reason } from './reason.js'

/** What a lesson is about. */
export interface Antecedent {
  step?: string
  procedure?: Draft
  procedureStep?: Step
  /** An earlier sentence that supplied the step. */
  from?: Sentence
}

/** What the reader has in mind at a sentence. */
export interface Surroundings {
  previous?: Sentence
  /** The procedure taught most recently. */
  procedure?: Draft
}

const VAGUE_RULE =
  /^(?:(?:never|don'?t|do not|stop|always)(?: ever)?(?: (?:run|do|use|skip|forget|running|doing|using))?)(?: (?:that|this|it)(?: command| one| step)?)?(?: again)?$/

function isNear(earlier: Sentence, later: Sentence, turns: number): boolean {
  return later.setting.position - earlier.setting.position <= turns && earlier.heading === later.heading
}

function inProcedure(
  { clause, ruleClause, trigger, rule, consequence }: Reason,
  { previous, procedure }: Surroundings,
): Antecedent | undefined {
  const { sentence } = clause
  if (!procedure) return undefined
  const { sentences, steps } = procedure
  const within = sentences.has(sentence)
  if (!within && !isNear(procedure.last, sentence, REMARK_TURNS)) return undefined
  const found = (step: Step | undefined): Antecedent => ({ procedure, procedureStep: step, step: step?.text })
  const own = sentences.get(sentence)
  if (own) return found(own)
  if (trigger && !PRONOUN.test(trigger.shape)) {
    const named = stepNamed(trigger.text, steps)
    return named && found(named)
  }
  // In a sentence of several steps, a reason follows its own.
  if (within && ruleClause?.sentence === sentence)
    return found(steps.findLast(({ phrase }) => sentence.phrase.holds(phrase) && phrase.start < consequence.start))
  if (ruleClause && rule && !sentences.has(ruleClause.sentence) && !VAGUE_RULE.test(rule.shape)) {
    const named = stepNamed(rule.text, steps)
    return named && sharedTopic(rule.text, named.text) > 1 ? found(named) : undefined
  }
  return previous && sentences.has(previous) ? found(sentences.get(previous)) : undefined
}

/** Binds a reason to what it warns about. A pronoun with no neighbour, or with several, stays unbound. */
export function antecedentOf(reason: Reason, surroundings: Surroundings): Antecedent {
  const bound = inProcedure(reason, surroundings)
  if (bound) return bound
  const { rule, ruleClause, trigger, clause } = reason
  const { previous } = surroundings
  const said = rule?.cut(LEAD_IN.exec(rule.shape)?.[0].length)
  if (said && ruleClause && !VAGUE_RULE.test(said.shape)) {
    const negated = isProhibited(ruleClause.sentence) || isProhibitedCell(ruleClause)
    const stressed = /^(?:never|do|don)/.test(said.shape) ? undefined : stressedIn(said)
    return { step: negated ? `Never: ${said.text}` : (stressed ?? said).text }
  }
  if (trigger && !PRONOUN.test(trigger.shape)) return { step: trigger.text }
  if (clause.sentence.setting.refused) return { step: callAtHand(clause.sentence.setting) }
  const own = stressedIn(clause.sentence.phrase)
  if (own && !PRONOUN.test(own.shape) && own.end <= clause.phrase.start) return { step: own.text }
  const stressed = previous && isNear(previous, clause.sentence, 1) ? stressedIn(previous.phrase) : undefined
  if (stressed && !PRONOUN.test(stressed.shape)) return { step: stressed.text, from: previous }
  return { step: callAtHand(clause.sentence.setting) }
}
