// Finds the commands and paths of a wording that nobody has said or used. A rule that demands such a step could never
// be kept, and one that waits for such a path would never come up.

import type { Action } from '../../../calls/actions/action.js'
import { commandText } from '../../../calls/bindings/command.js'
import { expandBinding, listOf } from '../../../calls/bindings/expand.js'
import { type ActionPattern, type Binding, isExclusion, PATH_SUBJECTS } from '../../../events/bindings.js'
import type { LedgerEvent } from '../../../events/events.js'
import type { Visibility } from '../../../ledger/authority.js'
import type { StoredTurn } from '../../../store/tables/knowledge-turns.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { loadActions, loadAnswer } from './actions.js'

/** Commands or globs, of which one must be known. */
type Alternatives = string[]

/** Enough to have a project's usual commands, which an answer to a telling may happen to lack. */
const RECENT_EVENTS = 3000

/** The first name of each list of alternatives that is in no telling, no answer to one, and no recent call. */
export async function findInvented(
  data: ScopeStore,
  { text, bindings }: { text: string; bindings: Binding[] },
  turns: readonly StoredTurn[],
  sees: Visibility,
): Promise<string[]> {
  let unknown = [...namesIn(text).map((name) => [name]), ...bindings.flatMap(namesOf)]
  const searchIn = (known: string): void => {
    unknown = unknown.filter((names) => !names.some((name) => isIn(name, known)))
  }
  const searchCalls = async (events: readonly LedgerEvent[]): Promise<void> => {
    for (const event of events) if (unknown.length > 0) (await loadActions(data, event)).map(nameOf).forEach(searchIn)
  }
  for (const turn of turns) searchIn(turn.text)
  for (const turn of turns) if (unknown.length > 0) await searchCalls(await loadAnswer(data, turn))
  for await (const page of data.events.pages((await data.events.lastSeq()) - RECENT_EVENTS)) {
    if (unknown.length === 0) break
    await searchCalls(page.filter((event) => !event.barred && sees({ source: event.source })))
  }
  return [...new Set(unknown.map(([name = '']) => name))]
}

/** Code spans, addresses, and words that look like a path. `and/or` is none. */
function namesIn(text: string): string[] {
  const found = text.matchAll(/`([^`]+)`|(\w+:\/\/\S*\w|[\w./-]*\w\w\.[a-z]{1,4}\b|[\w.-]*\/[\w.-]+\/[\w./-]*\w)/g)
  return Array.from(found, ([, code, path]) => code ?? path ?? '')
}

/** A command that only brings a rule up is not checked: a ban also names the rivals that were never run. */
function namesOf(binding: Binding): Alternatives[] {
  const { when, after, within, passed, done, instead } = expandBinding(binding)
  const pathsOf = (pattern: ActionPattern): string[] => PATH_SUBJECTS.flatMap((subject) => listOf(pattern[subject]))
  const steps = [...passed, ...done].map((step) => [...listOf(step.run), ...listOf(step.tool), ...pathsOf(step)])
  return [...steps, listOf(instead), when.flatMap(pathsOf), after.flatMap(pathsOf), within]
    .map((names) => names.filter((name) => !isExclusion(name)))
    .filter((names) => names.length > 0)
}

function nameOf(action: Action): string {
  if (action.kind === 'run') return commandText(action.words)
  if (action.kind === 'sql') return action.tables.join(' ')
  return action.kind === 'tool' ? action.name : action.path
}

/** Whether a text has every literal part of a command or a glob. */
function isIn(name: string, text: string): boolean {
  const known = text.toLowerCase()
  const parts = name.toLowerCase().split(/\s+|\/?\*+\/?|\?|\{[^}]*\}|\[[^\]]*\]/)
  return parts.every((part) => known.includes(part.replace(/^\.\/|\/$/g, '')))
}
