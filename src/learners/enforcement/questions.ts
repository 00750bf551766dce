// A store keeps no file contents, and a server cannot see its caller's disk. So whatever depends on those is put to the
// caller as a question with a yes or no for an answer, and only once everything else says that a rule would come up.

import { join } from 'node:path'
import type { Action } from '../../calls/actions/action.js'
import { actionsOf } from '../../calls/actions/index.js'
import { matchesText } from '../../calls/bindings/text.js'
import type { RuleSource, TextLimit } from '../../events/bindings.js'
import type { Call } from '../../events/call.js'
import { boundInput } from '../../events/limits.js'
import { isThisMachine } from '../../events/machine.js'
import { findRepository } from '../../events/repository.js'
import { isDatabaseScope, isProxyScope } from '../../events/scope.js'
import type { MemoryContext } from '../../ledger/context.js'
import { type FileRules, findRulesFile, loadFileRules } from './file/index.js'
import { isStillWritten } from './sources.js'

interface ActionPlace extends Pick<Action, 'step' | 'kind'> {
  path?: string
  /** Its index among the step's actions of that kind and file name, as when one `psql` runs several statements. */
  nth: number
}

/** Whether the text of one of the call's actions matches. */
interface TextQuestion extends ActionPlace {
  about: 'text'
  field: TextLimit
  regex: string
}

/** Whether an instruction file still has a quote. */
interface SourceQuestion extends RuleSource {
  about: 'source'
}

/** Whether a folder of the checkout belongs to another repository, as a submodule's does. */
interface RepositoryQuestion {
  about: 'repository'
  folder: string
}

export type CallerQuestion = TextQuestion | SourceQuestion | RepositoryQuestion

/** Undefined if it is not known. Before the caller has been asked, the answer is `assumed`. */
export type Ask = (question: CallerQuestion, assumed: boolean) => boolean | undefined

/** What only the machine that makes a call can tell. */
export interface CallerView {
  /** Without `keys`, all of them. */
  fileRules(keys?: readonly string[]): Promise<FileRules>
  /** One answer for each question, with `null` where it is not known. */
  answer(questions: CallerQuestion[]): Promise<(boolean | null)[]>
}

export interface CallerOptions {
  /** Answers for the call's machine, where the memory is elsewhere. A server's clients send this by themselves. */
  caller?: CallerView
}

/** What decides whether, and where, a memory may look at the disk. */
export type DiskAccess = Pick<MemoryContext, 'probes' | 'cwd' | 'namedScope'>

export const NO_DISK: DiskAccess = { probes: false, cwd: undefined, namedScope: undefined }

/**
 * The view from this machine of a call as it was given, with its file contents, or of a moment that has no call.
 * `parsed` spares parsing the call again.
 */
export function callerViewAt(
  { probes, cwd, namedScope }: DiskAccess,
  given: Partial<Call>,
  parsed?: readonly Action[],
): CallerView {
  // An application that names its scopes is not governed by the repository that it happens to be started in.
  const scope = given.scope ?? namedScope
  const isAutomatic = scope === undefined || isProxyScope(scope) || (isDatabaseScope(scope) && namedScope === undefined)
  const fallback = cwd ?? (isAutomatic ? process.cwd() : undefined)
  const isHere = probes && (given.machine == null || isThisMachine(given.machine))
  const folder = isHere ? given.cwd || fallback : undefined
  let actions = parsed
  const answer = async (question: CallerQuestion): Promise<boolean | undefined> => {
    if (question.about === 'source')
      return folder ? isStillWritten(question, findRepository(folder)?.root ?? cwd ?? folder) : undefined
    if (question.about === 'repository') return folder ? isOtherRepository(question.folder, folder) : undefined
    const { tool, input } = given
    actions ??= tool ? actionsOf({ tool, input: boundInput(input, { cutsText: false }) }, { checkouts: [] }) : []
    const action = actionsAt(actions, question)[question.nth]
    return action && matchesText(action, question.field, question.regex)
  }
  return {
    async fileRules(keys) {
      const file = folder && findRulesFile(folder)
      return file ? loadFileRules(file, keys) : { rules: [], ids: [] }
    },
    answer: (questions) => Promise.all(questions.map(async (question) => (await answer(question)) ?? null)),
  }
}

/** The question may come from a server, which learns nothing of what lies outside the checkout. */
function isOtherRepository(folder: string, cwd: string): boolean | undefined {
  const own = findRepository(cwd)
  if (!own || folder.includes('..')) return undefined
  return findRepository(join(own.root, folder))?.scope !== own.scope
}

/** Runs a pure decision, and if it had any questions, runs it again with their answers. */
export async function decideAsking<Decision>(caller: CallerView, decide: (ask: Ask) => Decision): Promise<Decision> {
  const questions = new Map<string, CallerQuestion>()
  const tentative = decide((question, assumed) => {
    questions.set(JSON.stringify(question), question)
    return assumed
  })
  if (questions.size === 0) return tentative
  const given = await caller.answer([...questions.values()])
  const answers = new Map([...questions.keys()].map((key, at) => [key, given[at] ?? undefined]))
  return decide((question) => answers.get(JSON.stringify(question)))
}

/** Says which of a call's actions a question is about. */
export function placeOf(action: Action, actions: readonly Action[]): ActionPlace {
  const place = { step: action.step, kind: action.kind, path: 'path' in action ? action.path : undefined }
  return { ...place, nth: actionsAt(actions, place).indexOf(action) }
}

/** The store may place a path in a checkout that the caller does not know of, so only file names are compared. */
function actionsAt(actions: readonly Action[], { step, kind, path }: Omit<ActionPlace, 'nth'>): Action[] {
  const fileName = (of: string | undefined): string | undefined => of?.slice(of.lastIndexOf('/') + 1)
  return actions.filter(
    (action) =>
      action.step === step &&
      ('path' in action ? fileName(action.path) === fileName(path) && action.kind !== 'read' : action.kind === kind),
  )
}
