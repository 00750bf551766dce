import type { Knowledge, Lesson, Procedure } from './types.js'

/** An item as text for a model. A procedure is whole and numbered, with each warning under its step. */
export function renderKnowledge(item: Knowledge): string {
  if (item.kind !== 'procedure') return item.text
  return `Procedure${item.name ? ` "${item.name}"` : ''}, in this order:\n${renderSteps(item)}`
}

export function renderSteps(procedure: Procedure): string {
  const { steps, criticalStep, lessons, notes } = procedure
  const numbered = steps.flatMap((step, index) => [
    `${index + 1}. ${step}${step === criticalStep ? ' (critical)' : ''}`,
    ...lessonsAt(procedure, step).map((lesson) => `   Warning: ${warningOf(lesson, procedure)}`),
  ])
  const general = lessons.filter(({ step }) => !steps.includes(step ?? ''))
  return [...numbered, ...general.map(({ text }) => `Warning: ${text}`), ...(notes ? [`Note: ${notes}`] : [])].join(
    '\n',
  )
}

export function lessonsAt({ lessons }: Procedure, step: string): Lesson[] {
  return lessons.filter((lesson) => lesson.step === step)
}

/** A lesson's words without the note of which step they are about, for a place where that is plain. */
export function warningOf({ text, step }: Lesson, { name }: Procedure): string {
  const note = [`${name}: ${step}`, step, name].map((about) => ` (${about})`).find((each) => text.endsWith(each))
  return note ? text.slice(0, -note.length) : text
}

/** An item's words must not be able to close the block that marks them as Hardwon's. */
export function withoutMarks(text: string): string {
  return text.replace(/<(\/?hardwon)>/g, '[$1]')
}
