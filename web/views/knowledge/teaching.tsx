import type { VNode } from 'preact'
import type { Item, Lesson, Procedure } from '../../api/types.js'
import { capital } from '../../ui/format.js'
import { Badge } from '../../ui/layout.js'
import { Prose } from '../../ui/text.js'

/** Longer words than these are read, not scanned, and are set as a paragraph. */
const HEADLINE_CHARS = 180

/** What an item says. */
export function Teaching({ item }: { item: Item }): VNode {
  if (item.kind === 'procedure') return <Steps procedure={item} />
  const { step, consequence } = item.kind === 'lesson' ? item : ({} as Partial<Lesson>)
  return (
    <>
      <h2 class={item.text.length > HEADLINE_CHARS ? 'verbatim long' : 'verbatim'}>
        <Prose>{item.text}</Prose>
      </h2>
      {(step || consequence) && (
        <dl class="terms">
          <Term name="About" words={step} />
          <Term name="Reason" words={consequence} />
        </dl>
      )}
    </>
  )
}

function Term({ name, words }: { name: string; words: string | undefined }): VNode | null {
  if (!words) return null
  return (
    <>
      <dt>{name}</dt>
      <dd>
        <Prose>{words}</Prose>
      </dd>
    </>
  )
}

function Steps({ procedure }: { procedure: Procedure }): VNode {
  const { name, steps, criticalStep, lessons, notes } = procedure
  const warnings = (wanted: (lesson: Lesson) => boolean): VNode[] =>
    lessons.filter(wanted).map((lesson) => (
      <p key={lesson.id} class="warning warn">
        <strong>Warning </strong>
        <Prose>{warningOf(lesson, procedure)}</Prose>
      </p>
    ))
  return (
    <>
      <h2>
        <Prose>{capital(name ?? 'A procedure with no name')}</Prose>
      </h2>
      <ol class="steps">
        {steps.map((step, at) => (
          <li key={at}>
            <p>
              <Prose>{step}</Prose> {step === criticalStep && <Badge tone="bad">Critical</Badge>}
            </p>
            {warnings((lesson) => lesson.step === step)}
          </li>
        ))}
      </ol>
      {warnings(({ step }) => !steps.includes(step ?? ''))}
      {notes && (
        <p class="verbatim quiet">
          <Prose>{notes}</Prose>
        </p>
      )}
    </>
  )
}

/** A lesson ends with a note of the step that it is about, which its place here makes plain. */
function warningOf({ text, step }: Lesson, { name }: Procedure): string {
  const note = [`${name}: ${step}`, step, name].map((about) => ` (${about})`).find((each) => text.endsWith(each))
  return note ? text.slice(0, -note.length) : text
}
