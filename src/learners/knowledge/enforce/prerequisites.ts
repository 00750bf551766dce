import { parseCall } from '../../../calls/parse.js'
import type { Binding } from '../../../events/bindings.js'
import { digest } from '../../../events/digest.js'
import type { CallEvent, LedgerEvent } from '../../../events/events.js'
import type { Collection } from '../../../store/tables/documents.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { matchingCommands, parseCommands } from './match.js'

/** By item, the commands that must run before another. While there are none, calls are not parsed here. */
const WATCHED: Collection<Record<string, string[]>> = { name: 'prerequisites', empty: () => ({}) }
/** By source and session, the watched commands that have succeeded. */
const MET: Collection<{ commands: string[] }> = { name: 'prerequisites met', empty: () => ({ commands: [] }) }

export async function watchPrerequisites(data: ScopeStore, id: string, bindings: readonly Binding[]): Promise<void> {
  const watched = await data.documents.edit(WATCHED)
  const commands = bindings.flatMap((binding) => (binding.type === 'order' ? [binding.first] : []))
  if (commands.length > 0) watched[id] = commands
  else delete watched[id]
}

export async function loadMetPrerequisites(
  data: ScopeStore,
  source: string,
  session: string,
): Promise<readonly string[]> {
  return (await data.documents.get(MET, digest(source, session))).commands
}

export async function clearPrerequisitesMet(data: ScopeStore, source: string, session: string): Promise<void> {
  const met = await data.documents.edit(MET, digest(source, session))
  met.commands = []
}

/** A prerequisite is met from its success until it next fails. */
export async function foldPrerequisites(
  data: ScopeStore,
  { call, result, source }: LedgerEvent<CallEvent>,
): Promise<void> {
  const watched = Object.values(await data.documents.get(WATCHED))
  if (watched.length === 0 || result.declined) return
  const { family, steps } = parseCall(call, { cwd: undefined, checkouts: [] })
  if (family !== 'shell') return
  const succeeded = result.ok && !result.exitCode
  // A failure is attributed to a command only if no other command in the script could have caused it.
  const blamed = steps.filter(({ role, readOnly }) => role === 'decisive' && !readOnly)
  if (!succeeded && blamed.length !== 1) return
  const commands = parseCommands(succeeded ? steps : blamed)
  const ran = watched.flat().filter((pattern) => matchingCommands(pattern, commands).length > 0)
  if (ran.length === 0) return
  const met = await data.documents.edit(MET, digest(source, call.session))
  met.commands = succeeded
    ? [...new Set([...met.commands, ...ran])]
    : met.commands.filter((each) => !ran.includes(each))
}
