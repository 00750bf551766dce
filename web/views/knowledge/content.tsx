import type { VNode } from 'preact'
import { warningText } from '../../../src/learners/knowledge/render.js'
import type { Item, Lesson, Procedure } from '../../api/types.js'
import { capital } from '../../ui/format.js'
import { Badge } from '../../ui/layout.js'
import { Prose } from '../../ui/text.js'
import { Sentences } from '../editor/editor.js'

/** Longer words than these are read, not scanned, and are set as a paragraph. */
const HEADLINE_CHARS = 180

export function Headline({ text }: { text: string }): VNode {
  return (
    <h2 class={text.length > HEADLINE_CHARS ? 'verbatim long' : 'verbatim'}>
      <Prose>{text}</Prose>
    </h2>
  )
}

/** What an item says. */
export function ItemContent({ item }: { item: Item }): VNode {
  if (item.kind === 'procedure') return <Steps procedure={item} />
  const { step, consequence } = item.kind === 'lesson' ? item : ({} as Partial<Lesson>)
  return (
    <>
      <Headline text={item.text} />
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
      <div key={lesson.id} class="warning warn">
        <strong>{steps.includes(lesson.step ?? '') ? 'Warning' : 'Warning about no step above'} </strong>
        <Prose>{warningText(lesson, procedure)}</Prose>
        <Sentences bindings={lesson.bindings} />
      </div>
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
