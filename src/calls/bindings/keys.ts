// Keys index bindings, so that a call loads only the rules that could be about it. A pattern and an action that match
// share a key. The key of a command is its program's file name, and for git also its subcommand. Every other key starts
// with a colon.

import type { ActionPattern, Binding } from '../../events/bindings.js'
import { digest } from '../../events/digest.js'
import type { Action } from '../actions/action.js'
import { patternNames, programNames } from './command.js'
import { expandBinding, listOf, wantedBy } from './expand.js'
import { hasSubject, toolNames } from './match.js'

export const FINISH_KEY = ':finish'
const ANY = ':any'
const ANY_COMMAND = ':run'
const ANY_TOOL = ':tool'

export function actionKeys(action: Action): string[] {
  return [...new Set([...ownKeys(action), ANY])]
}

/** A binding is also loaded for the commands that it asks for, since it may lift a wider rule's ban on them. */
export function bindingKeys(binding: Binding): string[] {
  const expanded = expandBinding(binding)
  const wanted = wantedBy(expanded).flatMap((command) => patternNames(command) ?? [])
  return [...new Set([...(expanded.atFinish ? [FINISH_KEY] : expanded.when.flatMap(patternKeys)), ...wanted])]
}

/** The same for two lists of bindings that differ only in how briefly they are written. */
export function meaningOf(bindings: readonly Binding[] = []): string {
  return digest(bindings.map(expandBinding))
}

export function patternKeys(pattern: ActionPattern): string[] {
  if (!hasSubject(pattern)) return [ANY]
  const { run, tool, read, change, create, delete: deleted, commit, sql } = pattern
  const keys = [
    ...listOf(run).flatMap((command) => patternNames(command) ?? ANY_COMMAND),
    ...listOf(tool).map((name) => (/[*?[{!\\]/.test(name) ? ANY_TOOL : toolKey(name))),
    ...(read ? [':read'] : []),
    ...(change || create || deleted ? [':change'] : []),
    ...(commit ? [':commit'] : []),
    ...(sql ? [':sql'] : []),
  ]
  return [...new Set(keys)]
}

function ownKeys(action: Action): string[] {
  switch (action.kind) {
    case 'run':
      return [...programNames(action), ANY_COMMAND]
    case 'tool':
      return [...toolNames(action.name).map(toolKey), ANY_TOOL]
    case 'edit':
    case 'create':
    case 'delete':
      return [':change']
    default:
      return [`:${action.kind}`]
  }
}

function toolKey(name: string): string {
  return `${ANY_TOOL} ${name.toLowerCase()}`
}
