import type { Knowledge } from '../types.js'
import { bindingsOf, distinct } from './bindings/bindings-of.js'
import { extract, extractInstructions } from './extract.js'

/** The one item that the rules see in words which somebody asked to have kept, with all that the words bind. */
export function readStatement(text: string): { seen?: Knowledge; bindings: NonNullable<Knowledge['bindings']> } {
  const said = extract([{ role: 'user', text, session: '' }])
  const taught = said.find(isProcedure)
  if (taught) return { seen: taught, bindings: taught.bindings ?? [] }
  // In a chat, bare steps are one job. Steps that are to be kept are a routine, as in an instruction file.
  const listed = extractInstructions(text, '').find(isProcedure)
  if (listed) return { seen: listed, bindings: distinct([...(listed.bindings ?? []), ...bindingsOf(text)]) }
  return { seen: said.find(({ kind }) => kind === 'lesson') ?? said[0], bindings: bindingsOf(text) }
}

function isProcedure({ kind }: Knowledge): boolean {
  return kind === 'procedure'
}
