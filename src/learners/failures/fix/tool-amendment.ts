// How a call of a file tool or a JSON tool that worked differs from one that failed, or which other tool did its job.

import { posix } from 'node:path'
import { wordsOfName } from '../../../calls/family.js'
import { BOUND_FIELDS } from '../../../calls/file.js'
import { identityOf, type ParsedCall, type Step } from '../../../calls/part.js'
import { ALTERNATIVES } from '../../../calls/shell/programs.js'
import { isFieldName } from '../../../calls/structure.js'
import { mentions } from '../classify/naming.js'
import type { FoundFix } from './fix.js'
import type { OpenFailure } from './open-failure.js'
import { type Diff, SAME_CALL } from './similarity.js'

const LISTS = /^(?:ls|tree|find|fd|dir|glob|list|get-childitem)$/i

export function addedArgument({ added, overlap }: Diff): FoundFix | undefined {
  const argument = added[0]?.split('=')[0]
  const isField = argument?.split(/(?:\[\])*\.|\[\]/).every((key) => key === '' || isFieldName(key))
  return isField && added.length === 1 && overlap >= SAME_CALL ? { kind: 'add', argument } : undefined
}

/** The argument that made a tool read less. */
export function addedBound({ cause, words }: OpenFailure, { added, kept }: Diff): FoundFix | undefined {
  const argument = added.map((word) => word.split('=')[0] ?? '').find((field) => BOUND_FIELDS.includes(field))
  const isLimit = cause === 'timeout' || cause === 'too-large'
  // The failed call may have had a bound already, which was too wide.
  const isSameRead = words.every((word) => kept.includes(word) || word.includes('='))
  return argument && isLimit && isSameRead && kept.length > 1 ? { kind: 'bound', argument } : undefined
}

/** The program or tool that listed a folder which could not be read, or did the job of a tool that is not there. */
export function otherTool(open: OpenFailure, { family }: ParsedCall, step: Step): FoundFix | undefined {
  const [failed = '', name = ''] = [open.words[0], step.words[0]]
  const isStandIn = open.cause === 'is-folder' ? listsFolder(open, step) : doesSameJob(failed, name, family === 'shell')
  if (name === failed || !isStandIn) return undefined
  const key = step.parts.find(({ kind }) => kind === 'program' || kind === 'tool')?.key
  return { kind: 'replace', use: name, key, interchangeable: true }
}

function listsFolder({ part }: OpenFailure, { words: [name = '', ...rest], readOnly }: Step): boolean {
  const folder = posix.basename(part.kind === 'folder' ? part.name : identityOf(part))
  const isNamed = rest.some((word) => mentions(word.replace(/\/\*.*|\/$/s, ''), folder, true))
  return isNamed && (readOnly || /glob/i.test(name)) && wordsOfName(name).some((word) => LISTS.test(word))
}

/** `grep` or `rg` for a tool named Grep, or a tool of the same name on another server. */
function doesSameJob(tool: string, other: string, isProgram: boolean): boolean {
  const bare = (name: string): string => wordsOfName(name.split('__').at(-1) ?? '').join(' ')
  if (!isProgram) return bare(tool) === bare(other)
  const job = bare(tool) === 'glob' ? 'find' : bare(tool)
  return ALTERNATIVES.some((group) => group.has(job) && group.has(other))
}
