// A missing program, or a flag or a construct that this system lacks, is as wrong in the machine's other repositories.
// They find such a rule in the scope that learned it, so forgetting it or rolling it back there ends it everywhere.

import type { Part } from '../../../calls/part.js'
import { TASK_RUNNERS } from '../../../calls/shell/programs.js'
import { wrapperWords } from '../../../calls/shell/unwrap.js'
import { type Fix, offeredFix } from '../fix/fix.js'
import { failuresInARow, isLive, type Rule } from './rule.js'

/** A program that is run by its path or under an environment may be the project's own. */
const ON_PATH = /^program [^/ ]+(?: in \S+)?$/

/** What other repositories find a rule by, if it holds there. One failure with no fix may have been a passing state. */
export function machinePartOf(rule: Rule): string | undefined {
  const { part, machine, last, fixes, muted } = rule
  if (machine === undefined || !isOfMachine(part) || !isLive(rule) || muted) return undefined
  const fix = offeredFix(fixes)
  const holds = fix ? part.kind !== 'program' || !isOfProject(fix) : failuresInARow(rule) > 1
  return holds ? machinePart(last.source, machine, part) : undefined
}

/** The same for the parts of a call. A lesson passes only between the repositories of one source. */
export function machinePartsOf(
  parts: readonly Part[],
  { source, machine = '' }: { source: string; machine?: string },
): string[] {
  return parts.filter((part) => part.local && isOfMachine(part)).map((part) => machinePart(source, machine, part))
}

function isOfMachine({ kind, key }: Pick<Part, 'kind' | 'key'>): boolean {
  return kind === 'flag' || kind === 'construct' || ON_PATH.test(key)
}

/** A project's environment or package manager says nothing of how another project gets the program. */
function isOfProject({ kind, use = '' }: Fix): boolean {
  const [program = '', ...rest] = use.split(' ')
  const isRunner = TASK_RUNNERS.has(program) || wrapperWords([program, ...rest, ''])?.runner === true
  return kind === 'add' || isRunner || /[\\/]/.test(program)
}

function machinePart(source: string, machine: string, { key }: Pick<Part, 'key'>): string {
  return JSON.stringify([source, machine, key])
}
