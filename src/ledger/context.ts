import { acceptCall, fillInBranch } from '../calls/accept.js'
import type { Call } from '../events/call.js'
import type { Role } from '../events/control-events.js'
import type { HoldEvent, LedgerEvent } from '../events/events.js'
import type { AcceptedCall } from '../events/intake.js'
import { isThisMachine, thisMachine } from '../events/machine.js'
import type { Located, LocationHints } from '../events/scope.js'
import { mayUseScope } from '../events/scope-access.js'
import { scopeNames } from '../store/merges.js'
import type { Store } from '../store/store.js'
import type { Transaction } from '../store/transaction.js'
import type { Backlog } from './backlog.js'
import type { Ledger } from './ledger.js'

// How the learners plug in. They know these types and never each other.

/** What a learner's public methods work with. */
export interface MemoryContext {
  store: Store
  ledger: Ledger
  backlog: Backlog
  /** Whether the process serves many callers, so that no one's large input may keep the others waiting. */
  isShared: boolean
  /** Finds the scope of something that may name its own. With no arguments, the memory's scope. */
  locate(where?: LocationHints): Located
  /** The scope that the memory was given, if it was given one. */
  namedScope: string | undefined
  /** The folder that the memory was given, if it was given one. */
  cwd: string | undefined
  /** Whether the user's scope is above the memory's own. */
  isPersonal: boolean
  /** The source of calls and turns that name none. */
  source: string
  role: Role
  /** The only scopes that may be read or written, if not all. */
  allowedScopes: readonly string[] | undefined
  /** Whether this machine's PATH and files may be looked at. */
  probes: boolean
}

/** Why written rules hold a call. The failure learner writes the hold, and tells its repeats. */
export interface WrittenHold extends Required<Pick<HoldEvent, 'written'>> {
  id: string
  message: string
  /** What to run instead, or first. */
  fix?: { kind: 'replace' | 'add' | 'before'; use: string; example: string }
  /** Repeating the call does not let it through. */
  strict: boolean
}

/** The scopes that a listing covers: the one named; else this folder's, if anything is known of it; else all. */
export async function listedScopes(context: MemoryContext, tx: Transaction, all = false): Promise<string[]> {
  if (context.namedScope !== undefined) return [await tx.resolve(context.namedScope)]
  const merges = await tx.merges()
  const isAllowed = (scope: string): boolean =>
    mayUseScope(context, scope) || scopeNames(merges, scope).some((name) => mayUseScope(context, name))
  const scopes = (await tx.scopes()).filter(isAllowed)
  if (all) return scopes
  const scope = await tx.resolve(context.locate().scope)
  return scopes.includes(scope) ? [scope] : scopes
}

/** For one piece of work that must fail if a scope is merged meanwhile: see `Store.pinned`. */
export function withPinnedScopes(context: MemoryContext): MemoryContext {
  return { ...context, store: context.store.pinned() }
}

/** The scopes in which to look for an id. */
export async function searchableScopes(context: MemoryContext, tx: Transaction): Promise<string[]> {
  return listedScopes(context, tx, true)
}

/** Checks a call and finds its scope. A call from a `log` is an old one, and today's branch is not its own. */
export function acceptCallFor(context: MemoryContext, call: Call, log?: LocationHints): AcceptedCall {
  const accepted = acceptCall(call, ({ scope, cwd }) => context.locate(log ?? { scope, cwd }), context.source)
  if (context.probes && !log) fillInBranch(accepted.call)
  accepted.call.machine = storedMachine(context, accepted.call.machine)
  return accepted
}

/** The machine name to store with a call. It is undefined for the store's own machine, under any of its names. */
export function storedMachine(
  { store: { home }, probes }: Pick<MemoryContext, 'store' | 'probes'>,
  named: string | undefined,
): string | undefined {
  if (named === undefined) return probes && !isThisMachine(home) ? thisMachine() : undefined
  return named === home || (isThisMachine(home) && isThisMachine(named)) ? undefined : named
}

/** Whether an event may add to what is known. A barred one is kept, but nothing new is learned from it. */
export function isAdmitted(event: LedgerEvent): boolean {
  return event.barred === undefined
}
