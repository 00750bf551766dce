import type { Command } from 'commander'
import type { Contradiction, InstructionPlace } from '../../memory/contradictions.js'
import type { Memory } from '../../memory/memory.js'
import { shortFix } from '../failures/rules.js'
import { joinLines, terminalWidth, truncate } from '../output/layout.js'
import { bold, count, dim, green, plain } from '../output/style.js'
import { findInstructionsFor } from './instruction-files.js'
import { placeOf } from './place.js'

const SHOWN_PLACES = 3

/** With the instruction files that agents load in the current folder. */
export async function loadContradictions(command: Command, memory: Memory): Promise<Contradiction[]> {
  const { findContradictions } = await import('../../memory/contradictions.js')
  const { files } = await findInstructionsFor(command)
  return findContradictions(memory, { files })
}

/** Nothing if there are none. */
export function renderContradictions(contradictions: readonly Contradiction[]): string | undefined {
  if (contradictions.length === 0) return undefined
  return [bold('Instructions that ask for what keeps failing'), ...contradictions.map(renderContradiction)].join('\n')
}

function renderContradiction({ rule: { id, claim, failures, sessions, fix }, instructions }: Contradiction): string {
  const more = instructions.length - SHOWN_PLACES
  const record = `${count(failures, 'failure')} in ${count(sessions, 'session')}`
  return joinLines(
    ...instructions.slice(0, SHOWN_PLACES).map(renderPlace),
    more > 0 && dim(`  and ${count(more, 'more place')}`),
    line(`      ${plain(claim)}: ${record} (${id})`),
    fix && green(line(`      fix: ${plain(shortFix(fix))}`)),
  )
}

function renderPlace(place: InstructionPlace): string {
  return line(`  ${plain(placeOf(place) || `said to the agent (${place.id})`)}  ${plain(place.quote)}`)
}

function line(text: string): string {
  return truncate(text, terminalWidth())
}
