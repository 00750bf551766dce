// Items as text: for a model, for an AGENTS.md file and for a skill.

import { InputError } from '../../events/errors.js'
import type { Knowledge, Lesson, Procedure } from '../../events/knowledge-items.js'
import { ownBlock } from '../../events/own-words.js'

const NOTICE =
  '<!-- Written by `hardwon knowledge export`, which replaces this block. Change it with `hardwon review`. -->'
const OPENING = /^<hardwon>[ \t]*\r?$/m
const CLOSING = /^<\/hardwon>[ \t]*(?=\r?$)/m
/** The limits of a skill's front matter. */
const SKILL = { nameChars: 64, descriptionChars: 1024 }

/** An item as text for a model. A procedure has all its steps, numbered, with each warning under its step. */
export function renderKnowledge(item: Knowledge): string {
  const within = item.within ? ` (for ${item.within.join(', ')})` : ''
  if (item.kind !== 'procedure') return item.text + within
  return `Procedure${item.name ? ` "${item.name}"` : ''}${within}, in this order:\n${renderSteps(item)}`
}

export function renderSteps(procedure: Procedure): string {
  const { steps, criticalStep, lessons, notes } = procedure
  const numbered = steps.flatMap((step, index) => [
    `${index + 1}. ${step}${step === criticalStep ? ' (critical)' : ''}`,
    ...lessonsAt(procedure, step).map((lesson) => `   Warning: ${warningText(lesson, procedure)}`),
  ])
  const general = lessons.filter(({ step }) => !steps.includes(step ?? '')).map(({ text }) => `Warning: ${text}`)
  return [...numbered, ...general, ...(notes ? [`Note: ${notes}`] : [])].join('\n')
}

/** The `text` of a procedure: its name, if it has one, and then one numbered step a line. */
export function procedureText(name: string | undefined, steps: readonly string[]): string {
  return [...(name ? [`${name}:`] : []), ...steps.map((step, index) => `${index + 1}. ${step}`)].join('\n')
}

export function lessonsAt({ lessons }: Procedure, step: string): Lesson[] {
  return lessons.filter((lesson) => lesson.step === step)
}

/** A lesson's text without the suffix that names its step, for showing under that step. */
export function warningText({ text, step }: Lesson, { name }: Procedure): string {
  const note = stepNotes({ name, step }).find((each) => text.endsWith(each))
  return note ? text.slice(0, -note.length) : text
}

/** A lesson's text with the suffix that names its step brought up to date. */
export function withStepNote(text: string, before: StepNames, after: StepNames): string {
  const notes = stepNotes(before)
  const form = notes.findIndex((each) => text.endsWith(each))
  const note = notes[form]
  return note ? text.slice(0, -note.length) + stepNotes(after)[form] : text
}

type StepNames = Pick<Procedure, 'name'> & Pick<Lesson, 'step'>

function stepNotes({ name, step }: StepNames): string[] {
  return [`${name}: ${step}`, step, name].map((about) => ` (${about})`)
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim()
}

/** Items as a block for AGENTS.md. Its tags keep it from being learned again when the file is read. */
export function agentsBlock(items: readonly Knowledge[]): string {
  const procedures = items.filter((item) => item.kind === 'procedure')
  const inside = new Set(procedures.flatMap(({ lessons }) => lessons.map(({ id }) => id)))
  const section = (title: string, kind: Knowledge['kind']): string[] => {
    const listed = items.filter((item) => item.kind === kind && !inside.has(item.id))
    const bullets = listed.map((item) => `- ${renderKnowledge(item).trim().replaceAll('\n', '\n  ')}`)
    return bullets.length > 0 ? [`## ${title}`, bullets.join('\n')] : []
  }
  const parts = [
    ...section('Lessons', 'lesson'),
    ...section('Facts', 'fact'),
    ...procedures.flatMap((item) => [`## Procedure${item.name ? `: ${item.name}` : ''}`, renderSteps(item)]),
  ]
  return ownBlock(`\n${[NOTICE, ...parts].join('\n\n')}\n`)
}

/** A file's text with the block in place of an earlier one, or else at the end. */
export function withBlock(text: string, block: string): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n'
  const lines = block.replace(/\r?\n/g, newline)
  const start = text.search(OPENING)
  if (start < 0) return text + (text.trim() ? newline.repeat(text.endsWith('\n') ? 1 : 2) : '') + lines + newline
  const end = CLOSING.exec(text.slice(start))
  if (!end) throw new InputError('The file has a line <hardwon> with no </hardwon> after it. Repair that first.')
  return text.slice(0, start) + lines + text.slice(start + end.index + end[0].length)
}

/** A procedure as a SKILL.md, with the name that its folder must have. */
export function skillOf(procedure: Procedure): { name: string; text: string } {
  const title = (procedure.name ?? procedure.steps[0] ?? '').replace(/\s+/g, ' ')
  const words = title
    .normalize('NFKD')
    .toLowerCase()
    .replace(/\p{M}/gu, '')
    .match(/[a-z\d]+/g) ?? ['procedure', procedure.id]
  const name = words.join('-').slice(0, SKILL.nameChars).replace(/-$/, '')
  const description = `The user's steps for: ${title}. Use when asked to do that.`.slice(0, SKILL.descriptionChars)
  // Any JSON string is also a YAML string.
  const front = `---\nname: ${JSON.stringify(name)}\ndescription: ${JSON.stringify(description)}\n---`
  return { name, text: `${front}\n\n# ${title}\n\nFollow every step, in this order.\n\n${renderSteps(procedure)}\n` }
}
