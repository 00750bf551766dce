// What any call does, as a list of actions (see `action.ts`).

import { REDACTED } from '../../events/redaction/redact.js'
import { patchOf } from '../file.js'
import type { CallRequest } from '../parse.js'
import { locate, type PathContext } from '../paths.js'
import { shellRequest, within } from '../shell/index.js'
import { sqlOf } from '../sql/index.js'
import type { Action, Effect, ToolAction } from './action.js'
import { type FileUse, patchUses } from './file-change.js'
import { shellActions } from './shell.js'
import { readScript } from './sql.js'
import { argumentText, plainArguments, toolFileUses } from './tools.js'

/** What stands in a stored call for a file's contents, or for a part that was cut. */
const LEFT_OUT = /\[… [\da-f]{12,24}\]/
/** No rule needs more of one call, and a session's actions are stored. */
const MAX_ACTIONS = 400

/** In the order of the call's steps. Never throws: a script that cannot be parsed has no actions. */
export function actionsOf(call: CallRequest & { branch?: string }, paths: PathContext): Action[] {
  const shell =
    patchOf(call.tool, call.input) === undefined &&
    sqlOf(call.tool, call.input) === undefined &&
    shellRequest(call.tool, call.input)
  const actions = shell
    ? shellActions(shell.script, paths, shell.folder ? within(shell.folder, paths) : paths, call.branch)
    : toolActions(call, paths)
  return actions.slice(0, MAX_ACTIONS).map(tidied)
}

/** The branch that a call, if it succeeded, has switched to. It is empty if that is not known, or is no branch. */
export function branchAfter(actions: readonly Action[]): string | undefined {
  const switches = actions.flatMap((action) =>
    action.kind === 'run' && !/^(?:[/~]|[a-z]:\/|\.\.)/.test(action.folder ?? '') ? (action.switchesTo ?? []) : [],
  )
  return switches.at(-1)
}

function toolActions({ tool, input, branch }: CallRequest & { branch?: string }, paths: PathContext): Action[] {
  const own: Effect<ToolAction> = {
    kind: 'tool',
    name: tool,
    args: Object.fromEntries(plainArguments(input)),
    text: argumentText(input),
  }
  const [first = [], ...later] = effectsByStep(tool, input, paths)
  const folder = locate('.', paths).id
  return [[own, ...first], ...later].flatMap((effects, step) =>
    effects.map((effect) => ({ ...effect, step, folder, branch })),
  )
}

function effectsByStep(tool: string, input: unknown, paths: PathContext): Effect[][] {
  const located = (use: FileUse): Effect => ({ ...use, path: locate(use.path, paths).id })
  const patch = patchOf(tool, input)
  if (patch !== undefined) return patchUses(patch).map((use) => [located(use)])
  const sql = sqlOf(tool, input)
  if (sql === undefined) return [toolFileUses(tool, input).map(located)]
  return readScript(sql).map((operations) => operations.map((operation) => ({ kind: 'sql', ...operation })))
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
