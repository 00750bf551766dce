// What any call does, as a list of actions (see `action.ts`).

import { REDACTED } from '../../events/redaction/redact.js'
import { patchOf } from '../file.js'
import type { CallRequest } from '../parse.js'
import { fromHome, locate, type PathContext } from '../paths.js'
import { shellRequest, within } from '../shell/index.js'
import { sqlOf } from '../sql/index.js'
import type { Action, Effect, ToolAction } from './action.js'
import { type FileUse, patchUses } from './file-change.js'
import { shellActions } from './shell.js'
import { readScript } from './sql.js'
import { argumentText, plainArguments, toolFileUses } from './tools.js'

/** What stands in a stored call for a file's contents, or for a part that was cut. */
const LEFT_OUT = /\[… [\da-f]{12,24}\]/
/** A session's actions are stored. Past this many in one call, each further step keeps only its first. */
const MAX_ACTIONS = 400

/** In the order of the call's steps. Never throws: a script that cannot be parsed has no actions. */
export function actionsOf(call: CallRequest & { branch?: string }, paths: PathContext): Action[] {
  const isKept = (action: Action, at: number, all: Action[]): boolean =>
    at < MAX_ACTIONS || action.step !== all[at - 1]?.step
  return readActions(call, paths)
    .filter(isKept)
    .slice(0, 2 * MAX_ACTIONS)
    .map(tidied)
}

/** The branch that a call, if it succeeded, has switched to. It is empty if that is not known, or is no branch. */
export function branchAfter(actions: readonly Action[]): string | undefined {
  return actions.flatMap((action) => (action.kind === 'run' ? (action.switchesTo ?? []) : [])).at(-1)
}

/** Tries the families of tools in the order that `parseCall` does. */
function readActions({ tool, input, branch }: CallRequest & { branch?: string }, paths: PathContext): Action[] {
  const located = (use: FileUse): Effect => ({ ...use, path: locate(fromHome(use.path, paths.cwd), paths).id })
  const withTool = ([first = [], ...later]: Effect[][]): Action[] => {
    const folder = locate('.', paths).id
    const steps = [[toolAction(tool, input, [first, ...later].flat()), ...first], ...later]
    return steps.flatMap((effects, step) => effects.map((effect) => ({ ...effect, step, folder, branch })))
  }
  const patch = patchOf(tool, input)
  if (patch !== undefined) return withTool(patchUses(patch).map((use) => [located(use)]))
  const sql = sqlOf(tool, input)
  if (sql !== undefined)
    return withTool(readScript(sql).map((statement) => statement.map((each) => ({ kind: 'sql', ...each }))))
  const shell = shellRequest(tool, input)
  if (shell) return shellActions(shell.script, paths, shell.folder ? within(shell.folder, paths) : paths, branch)
  return withTool([toolFileUses(tool, input).map(located)])
}

/** The text of an edit is the lines that it adds, here too, since its arguments also hold those that it removes. */
function toolAction(name: string, input: unknown, effects: Effect[]): Effect<ToolAction> {
  const added = effects.flatMap(({ kind, text }) => (kind === 'edit' || kind === 'create' ? [text] : []))
  const text = added.length === 0 ? argumentText(input) : added.includes(undefined) ? undefined : added.join('\n')
  return { kind: 'tool', name, args: Object.fromEntries(plainArguments(input)), text }
}

/** Leaves out what is absent, and text that the call no longer has whole. */
function tidied(action: Action): Action {
  const { text = '' } = action
  const isLeftOut = LEFT_OUT.test(text) || text.trim() === REDACTED
  const entries = Object.entries(action).filter(
    ([field, value]) => value !== undefined && !(isLeftOut && field === 'text'),
  )
  return Object.fromEntries(entries) as Action
}
