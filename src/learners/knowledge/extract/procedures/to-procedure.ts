import type { Binding, Lesson, Procedure } from '../../types.js'
import { bindingsOf, distinct } from '../bindings/bindings-of.js'
import { commandsIn } from '../bindings/mentions.js'
import { candidate, idOf } from '../candidate.js'
import type { Draft } from './draft.js'

/** In hundredths. A name shows that the user thinks of the steps as one thing. */
const CONFIDENCE = { named: 85, unnamed: 65 }

/** Commands that send work out, and so are not run outside their procedure. */
const SHIPS = /\b(?:publish|deploy|release|upload|apply)\b/

/** The id leaves out the name and the critical step, which may be taught later. */
export function procedureId({ steps }: Draft): string {
  return idOf('procedure', ...steps.map(({ text }) => text))
}

/** Most of a procedure's commands are also run on their own, so only its critical step guards its last word. */
function guard({ steps, critical }: Draft): Binding[] {
  if (!critical) return []
  const [first, ...others] = commandsIn(critical.text)
  const later = steps.slice(steps.indexOf(critical) + 1).flatMap(({ text }) => commandsIn(text))
  const before = later.find((command) => SHIPS.test(command))
  return first && before && others.length === 0 && first !== before ? [{ type: 'order', first, before }] : []
}

/** The finished procedure, with its lessons inside it. */
export function toProcedure(draft: Draft, lessons: Lesson[]): Procedure {
  const { name, critical, title } = draft
  const steps = draft.steps.map(({ text }) => text)
  const text = [...(name ? [`${name}:`] : []), ...steps.map((step, index) => `${index + 1}. ${step}`)].join('\n')
  const stated = steps.filter((step) => /\b(?:always|never)\b/i.test(step)).flatMap((step) => bindingsOf(step))
  const quotes = [
    ...(title ? [title] : []),
    ...draft.steps.map(({ phrase }) => phrase),
    ...[...draft.sentences.keys()].map(({ phrase }) => phrase),
  ]
  const confidence = name ? CONFIDENCE.named : CONFIDENCE.unnamed
  return {
    ...candidate(
      { id: procedureId(draft), text, confidence, bindings: distinct([...stated, ...guard(draft)]) },
      quotes,
    ),
    kind: 'procedure',
    ...(name && { name }),
    steps,
    ...(critical && { criticalStep: critical.text }),
    lessons,
  }
}
