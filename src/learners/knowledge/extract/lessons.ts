import { PRONOUN, sharedStems, TEMPORARY } from '../language/lexicon.js'
import { directiveForce, isQuestion, LEAD_IN } from '../language/mood.js'
import type { Sentence } from '../language/sentences.js'
import type { Lesson } from '../types.js'
import { stressedIn } from './announcements.js'
import { candidateFields, contentId } from './candidate.js'
import type { Reason } from './cues.js'
import { bindingsInContext, isProhibited, isProhibitedCell, referencedCall, standaloneText } from './decontextualise.js'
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

/** What the reader has in mind at a sentence. */
export interface Surroundings {
  previous?: Sentence
  /** The procedure taught most recently. */
  procedure?: ProcedureDraft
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
  const found = (step: ProcedureStep | undefined): Antecedent => ({ procedure, procedureStep: step, step: step?.text })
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
    return named && sharedStems(rule.text, named.text) > 1 ? found(named) : undefined
  }
  return previous && sentences.has(previous) ? found(sentences.get(previous)) : undefined
}

/** Binds a reason to what it warns about. A pronoun with no neighbour, or with several, stays unbound. */
export function resolveAntecedent(reason: Reason, surroundings: Surroundings): Antecedent {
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
  if (clause.sentence.setting.refused) return { step: referencedCall(clause.sentence.setting) }
  const own = stressedIn(clause.sentence.phrase)
  if (own && !PRONOUN.test(own.shape) && own.end <= clause.phrase.start) return { step: own.text }
  const stressed = previous && isNear(previous, clause.sentence, 1) ? stressedIn(previous.phrase) : undefined
  if (stressed && !PRONOUN.test(stressed.shape)) return { step: stressed.text, from: previous }
  return { step: referencedCall(clause.sentence.setting) }
}

/** In hundredths: a warning about nobody knows what is worth a look, but last. */
const UNATTACHED_CONFIDENCE = 40

const OPENING =
  /^(?:(?:you |we )?(?:always|never|do not|don'?t|must(?: not)?|should(?: not)?|avoid|stop|make sure (?:to|you)|remember to|be sure to)(?: ever)? )?(?:(?:skip|forget(?: to)?|(?:do|run|use)(?= (?:that|this|it)$)) )?/

/** What is done or left undone, in the user's own words. */
function triggerOf({ trigger, rule, clause }: Reason, step: string | undefined): string {
  if (trigger) return trigger.text
  if (!rule) return step ?? clause.phrase.text
  const said = rule.cut(LEAD_IN.exec(rule.shape)?.[0].length)
  return (stressedIn(said) ?? said.cut(OPENING.exec(said.shape)?.[0].length)).text || said.text
}

/** The lesson that a reason teaches, resting on `sentences`. */
export function toLesson(reason: Reason, antecedent: Antecedent, sentences: readonly Sentence[]): Lesson {
  const { step, procedure } = antecedent
  const said = sentences.map(standaloneText).join(' ')
  const about = [procedure?.name, step].filter((part) => part && !said.includes(part.replace('Never: ', ''))).join(': ')
  const trigger = triggerOf(reason, step)
  const consequence = reason.consequence.verbatim
  const fields = {
    id: contentId('lesson', step ?? trigger, reason.consequence.text),
    text: about ? `${said} (${about})` : said,
    confidence: step ? reason.confidence : UNATTACHED_CONFIDENCE,
    bindings: bindingsInContext(said, reason.clause.sentence),
  }
  return {
    ...candidateFields(
      fields,
      sentences.map(({ phrase }) => phrase),
    ),
    kind: 'lesson',
    trigger,
    consequence,
    ...(step && { step }),
    ...(procedure && { procedure: procedureId(procedure) }),
  }
}

/** In hundredths: no reason was given, but the user cared enough to stop a call. */
const CONFIDENCE = 65

const POINTING = /\b(?:run|do|use|touch|edit|running|doing|using) (that|this|it)\b/

/** A lesson with no reason, from a refusal that lays down a rule: `Never run that.` `No, use pnpm.` */
export function extractCorrection(sentence: Sentence): Lesson | undefined {
  const { phrase, setting } = sentence
  if (isQuestion(phrase.shape) || TEMPORARY.test(phrase.shape)) return undefined
  const pronoun = POINTING.exec(phrase.shape)?.[1]
  const step = setting.refused || pronoun ? referencedCall(setting) : undefined
  if (!step) return undefined
  const bindings = bindingsInContext(phrase.text, sentence)
  const lasting = directiveForce(phrase.outline) === 'lasting' || /\bagain\b/.test(phrase.shape)
  // A bare "don't run that" is about this one call.
  if (pronoun ? !lasting || !directiveForce(phrase.outline) : bindings.length === 0) return undefined
  const id = contentId('lesson', pronoun ? step : '', phrase.text)
  const text = pronoun ? `${phrase.text} (${step})` : phrase.text
  return {
    ...candidateFields({ id, text, confidence: CONFIDENCE, bindings }, [phrase]),
    kind: 'lesson',
    trigger: pronoun ?? step,
    step,
  }
}
