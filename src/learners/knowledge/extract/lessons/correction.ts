import type { Lesson } from '../../types.js'
import { candidate, idOf } from '../candidate.js'
import { bindingsInContext, callAtHand } from '../context.js'
import { forceOf, isQuestion } from '../grammar/mood.js'
import { PASSING } from '../grammar/signs.js'
import type { Sentence } from '../read.js'

/** In hundredths: no reason was given, but the user cared enough to stop a call. */
const CONFIDENCE = 65

const POINTING = /\b(?:run|do|use|touch|edit|running|doing|using) (that|this|it)\b/

/** A lesson with no reason, from a refusal that lays down a rule: `Never run that.` `No, use pnpm.` */
export function correctionIn(sentence: Sentence): Lesson | undefined {
  const { phrase, setting } = sentence
  if (isQuestion(phrase.shape) || PASSING.test(phrase.shape)) return undefined
  const pronoun = POINTING.exec(phrase.shape)?.[1]
  const step = setting.refused || pronoun ? callAtHand(setting) : undefined
  if (!step) return undefined
  const bindings = bindingsInContext(phrase.text, sentence)
  const lasting = forceOf(phrase.outline) === 'lasting' || /\bagain\b/.test(phrase.shape)
  // A bare "don't run that" is about this one call.
  if (pronoun ? !lasting || !forceOf(phrase.outline) : bindings.length === 0) return undefined
  const id = idOf('lesson', pronoun ? step : '', phrase.text)
  const text = pronoun ? `${phrase.text} (${step})` : phrase.text
  return {
    ...candidate({ id, text, confidence: CONFIDENCE, bindings }, [phrase]),
    kind: 'lesson',
    trigger: pronoun ?? step,
    step,
  }
}
