import type { Knowledge, Lesson, Procedure } from './types.js'

/** An item as text for a model. A procedure is whole and numbered, with each warning under its step. */
export function renderKnowledge(item: Knowledge): string {
  if (item.kind !== 'procedure') return item.text
  const steps = item.steps.flatMap((step, index) => [
    `${index + 1}. ${step}${step === item.criticalStep ? ' (critical)' : ''}`,
    ...lessonsAt(item, step).map((lesson) => `   Warning: ${warningOf(lesson, item)}`),
  ])
  const general = item.lessons.filter(({ step }) => !item.steps.includes(step ?? ''))
  const title = `Procedure${item.name ? ` "${item.name}"` : ''}, in this order:`
  return [title, ...steps, ...general.map((lesson) => `Warning: ${lesson.text}`)].join('\n')
}

export function lessonsAt({ lessons }: Procedure, step: string): Lesson[] {
  return lessons.filter((lesson) => lesson.step === step)
}

/** A lesson's words without the note of which step they are about, for a place where that is plain. */
export function warningOf({ text, step }: Lesson, { name }: Procedure): string {
  const note = [`${name}: ${step}`, step, name].map((about) => ` (${about})`).find((each) => text.endsWith(each))
  return note ? text.slice(0, -note.length) : text
}
