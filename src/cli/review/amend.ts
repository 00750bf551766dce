import type { Edit } from '../../events/knowledge-events.js'
import type { KnownItem, Procedure } from '../../learners/knowledge/types.js'
import { dim, plain } from '../output/style.js'
import { BINDING_FORMS, formatBinding, parseBindings } from './bindings.js'
import type { Terminal } from './terminal.js'

// Each asks for a change, and gives undefined if the reviewer makes none.

export async function askWording(terminal: Terminal, item: KnownItem): Promise<Edit | undefined> {
  if (item.kind === 'procedure') return askSteps(terminal, item)
  const text = (await terminal.line('text: ', plain(item.text)))?.trim()
  return text && text !== plain(item.text) ? { text } : undefined
}

export async function askBindings(terminal: Terminal, { bindings = [] }: KnownItem): Promise<Edit | undefined> {
  terminal.show(dim(`Write ${BINDING_FORMS}; several with "; " between them.`))
  const before = plain(bindings.map(formatBinding).join('; '))
  const after = await terminal.line('binding: ', before)
  return after === undefined || after === before ? undefined : { bindings: parseBindings(after.split('; ')) }
}

async function askSteps(terminal: Terminal, procedure: Procedure): Promise<Edit | undefined> {
  terminal.show(dim('Empty a step to drop it. An empty line after the last ends the list.'))
  const name = await terminal.line('name: ', plain(procedure.name ?? ''))
  if (name === undefined) return undefined
  const steps: string[] = []
  let critical = ''
  for (let at = 0; ; at++) {
    const old = procedure.steps[at]
    const step = (await terminal.line(`${steps.length + 1}. `, plain(old ?? '')))?.trim()
    if (step === undefined) return undefined
    if (step === '' && old === undefined) break
    if (step !== '') steps.push(step === plain(old ?? '') ? (old as string) : step)
    if (step !== '' && old !== undefined && old === procedure.criticalStep) critical = String(steps.length)
  }
  const number = await terminal.line('critical step: ', critical)
  return number === undefined
    ? undefined
    : { name: name.trim() || undefined, steps, criticalStep: steps[Number(number) - 1] }
}
