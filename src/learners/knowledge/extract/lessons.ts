import type { Lesson } from '../../../events/knowledge-items.js'
import { unique } from '../grammar/phrases.js'
import type { Rule } from '../grammar/rules.js'
import { PRONOUN, sharedStems, TEMPORARY } from '../language/lexicon.js'
import { directiveForce, isQuestion, LEAD_IN } from '../language/mood.js'
import type { Sentence } from '../language/sentences.js'
import { stressedIn } from './announcements.js'
import { candidateFields, contentId } from './candidate.js'
import type { Reason } from './cues.js'
import {
  isProhibited,
  isProhibitedCell,
  referencedCall,
  replacesRefused,
  ruleText,
  standaloneText,
} from './decontextualise.js'
import { procedureId, REMARK_TURNS } from './procedures.js'
import { type ProcedureDraft, type ProcedureStep, stepNamed } from './steps.js'

/** What a lesson is about. */
export interface Antecedent {
  step?: string
  procedure?: ProcedureDraft
  procedureStep?: ProcedureStep
  /** An earlier sentence that supplied the step. */
  from?: Sentence
}

const VAGUE_RULE =
  /^(?:(?:never|don'?t|do not|stop|always)(?: ever)?(?: (?:run|do|use|skip|forget|running|doing|using))?)(?: (?:that|this|it)(?: command| one| step)?)?(?: again)?$/

/** In hundredths. A warning whose step is unknown goes to the end of the review queue. */
const UNATTACHED_CONFIDENCE = 40

const DIRECTIVE_OPENING =
  /^(?:(?:you |we )?(?:always|never|do not|don'?t|must(?: not)?|should(?: not)?|avoid|stop|make sure (?:to|you)|remember to|be sure to)(?: ever)? )?(?:(?:skip|forget(?: to)?|(?:do|run|use)(?= (?:that|this|it)$)) )?/

/** In hundredths: no reason was given, but the user cared enough to stop a call. */
const CORRECTION_CONFIDENCE = 65

const VERB_AND_PRONOUN = /\b(?:run|do|use|touch|edit|running|doing|using) (that|this|it)\b/

/** The lesson for a reason, with `sentences` as its evidence. `rules` are those that the sentences state. */
export function toLesson(
  reason: Reason,
  antecedent: Antecedent,
  sentences: readonly Sentence[],
  rules: readonly Rule[],
): Lesson {
  const { step, procedure } = antecedent
  const led = rules.find(({ lead }) => lead)
  const textOf = (sentence: Sentence): string =>
    sentence === led?.sentence && sentence.block.kind !== 'row'
      ? ruleText({ ...led, text: sentence.phrase.text })
      : standaloneText(sentence)
  const said = sentences.map(textOf).join(' ')
  const replaced = sentences.flatMap(replacesRefused)
  const about = [procedure?.name, step].filter((part) => part && !said.includes(part.replace('Never: ', ''))).join(': ')
  const trigger = triggerText(reason, step)
  const consequence = reason.consequence.verbatim
  const fields = {
    id: contentId('lesson', step ?? trigger, reason.consequence.text),
    text: about ? `${said} (${about})` : said,
    confidence: step ? reason.confidence : UNATTACHED_CONFIDENCE,
    bindings: replaced.length > 0 ? replaced : unique(rules.flatMap(({ bindings }) => bindings)),
  }
  const quotes = sentences.map(({ phrase }) => phrase)
  return {
    ...candidateFields(fields, quotes, led?.lead),
    kind: 'lesson',
    trigger,
    consequence,
    ...(step && { step }),
    ...(procedure && { procedure: procedureId(procedure) }),
  }
}

/** What is done or left undone, in the user's own words. */
function triggerText({ trigger, rule, clause }: Reason, step: string | undefined): string {
  if (trigger) return trigger.text
  if (!rule) return step ?? clause.phrase.text
  const said = rule.without(LEAD_IN)
  return (stressedIn(said) ?? said.without(DIRECTIVE_OPENING)).text || said.text
}

/** A lesson without a reason, from a refusal that states a rule: `Never run that.` `No, use pnpm.` */
export function extractCorrection(sentence: Sentence, rule?: Rule): Lesson | undefined {
  const { phrase, context } = sentence
  if (isQuestion(phrase.norm) || TEMPORARY.test(phrase.norm)) return undefined
  const pronoun = VERB_AND_PRONOUN.exec(phrase.norm)?.[1]
  const step = context.refused || pronoun ? referencedCall(context) : undefined
  if (!step) return undefined
  const replaced = replacesRefused(sentence)
  const bindings = replaced.length > 0 ? replaced : (rule?.bindings ?? [])
  const lasting = directiveForce(phrase.topLevel) === 'lasting' || /\bagain\b/.test(phrase.norm)
  // A bare "don't run that" is about this one call.
  if (pronoun ? !lasting || !directiveForce(phrase.topLevel) : bindings.length === 0) return undefined
  const id = contentId('lesson', pronoun ? step : '', phrase.text)
  const text = pronoun ? `${phrase.text} (${step})` : phrase.text
  return {
    ...candidateFields({ id, text, confidence: CORRECTION_CONFIDENCE, bindings }, [phrase]),
    kind: 'lesson',
    trigger: pronoun ?? step,
    step,
  }
}

/**
 * Finds the step that a reason warns about, given the sentence before it and the procedure taught last. A pronoun with
 * no antecedent, or with several, stays unresolved.
 */
export function resolveAntecedent(reason: Reason, previous?: Sentence, procedure?: ProcedureDraft): Antecedent {
  const bound = procedure && resolveInProcedure(reason, procedure, previous)
  if (bound) return bound
  const { rule, ruleClause, trigger, clause } = reason
  const said = rule?.without(LEAD_IN)
  if (said && ruleClause && !VAGUE_RULE.test(said.norm)) {
    const negated = isProhibited(ruleClause.sentence) || isProhibitedCell(ruleClause)
    const stressed = /^(?:never|do|don)/.test(said.norm) ? undefined : stressedIn(said)
    return { step: negated ? `Never: ${said.text}` : (stressed ?? said).text }
  }
  if (trigger && !PRONOUN.test(trigger.norm)) return { step: trigger.text }
  if (clause.sentence.context.refused) return { step: referencedCall(clause.sentence.context) }
  const own = stressedIn(clause.sentence.phrase)
  if (own && !PRONOUN.test(own.norm) && own.end <= clause.phrase.start) return { step: own.text }
  const stressed = previous && isNear(previous, clause.sentence, 1) ? stressedIn(previous.phrase) : undefined
  if (stressed && !PRONOUN.test(stressed.norm)) return { step: stressed.text, from: previous }
  return { step: referencedCall(clause.sentence.context) }
}

function resolveInProcedure(
  { clause, ruleClause, trigger, rule, consequence }: Reason,
  procedure: ProcedureDraft,
  previous: Sentence | undefined,
): Antecedent | undefined {
  const { sentence } = clause
  const { sentences, steps } = procedure
  const within = sentences.has(sentence)
  if (!within && !isNear(procedure.last, sentence, REMARK_TURNS)) return undefined
  const found = (step: ProcedureStep | undefined): Antecedent => ({ procedure, procedureStep: step, step: step?.text })
  const own = sentences.get(sentence)
  if (own) return found(own)
  if (trigger && !PRONOUN.test(trigger.norm)) {
    const named = stepNamed(trigger.text, steps)
    return named && found(named)
  }
  // In a sentence of several steps, a reason belongs to the step before it.
  if (within && ruleClause?.sentence === sentence)
    return found(
      steps.findLast(({ phrase }) => sentence.phrase.containsStartOf(phrase) && phrase.start < consequence.start),
    )
  if (ruleClause && rule && !sentences.has(ruleClause.sentence) && !VAGUE_RULE.test(rule.norm)) {
    const named = stepNamed(rule.text, steps)
    return named && sharedStems(rule.text, named.text) > 1 ? found(named) : undefined
  }
  return previous && sentences.has(previous) ? found(sentences.get(previous)) : undefined
}

function isNear(earlier: Sentence, later: Sentence, turns: number): boolean {
  return later.context.position - earlier.context.position <= turns && earlier.heading === later.heading
}
