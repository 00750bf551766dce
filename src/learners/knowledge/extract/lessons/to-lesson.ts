import type { Lesson } from '../../types.js'
import { candidate, idOf } from '../candidate.js'
import { bindingsInContext, standalone } from '../context.js'
import { LEAD_IN } from '../grammar/mood.js'
import { stressedIn } from '../procedures/emphasis.js'
import { procedureId } from '../procedures/to-procedure.js'
import type { Sentence } from '../read.js'
import type { Antecedent } from './antecedent.js'
import type { Reason } from './reason.js'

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
  const said = sentences.map(standalone).join(' ')
  const about = [procedure?.name, step].filter((part) => part && !said.includes(part.replace('Never: ', ''))).join(': ')
  const trigger = triggerOf(reason, step)
  const consequence = reason.consequence.verbatim
  const fields = {
    id: idOf('lesson', step ?? trigger, reason.consequence.text),
    text: about ? `${said} (${about})` : said,
    confidence: step ? reason.confidence : UNATTACHED_CONFIDENCE,
    bindings: bindingsInContext(said, reason.clause.sentence),
  }
  return {
    ...candidate(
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
