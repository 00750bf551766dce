import { InputError } from './errors.js'
import { type Feature, type Features, featuresWithout } from './failures/features.js'
import { foldFailures } from './failures/fold.js'
import { RULE_ERASER } from './failures/forget.js'
import { type FailureMethods, failureMethods } from './failures/index.js'
import { acceptOutcome } from './failures/kept-output.js'
import { isDeclined } from './failures/verdict.js'
import { requireRank, requireReach } from './governance/authority.js'
import { type CheckpointMethods, checkpointMethods } from './governance/checkpoints.js'
import { type FreezeMethods, freezeMethods } from './governance/freeze.js'
import { Journal } from './governance/journal.js'
import { type Core, scopesInReach } from './governance/learner.js'
import { type Logs, logMethods } from './governance/logs.js'
import { rebuild, resumeWork } from './governance/pending-work.js'
import { type TrustMethods, trustMethods } from './governance/sources.js'
import { type TokenMethods, tokenMethods } from './governance/tokens.js'
import {
  absorbTurns,
  foldKnowledge,
  KNOWLEDGE_ERASER,
  type KnowledgeMethods,
  knowledgeMethods,
  knowledgeObjection,
  withoutForgotten,
} from './knowledge/index.js'
import type { TrustPolicy } from './ledger/control-events.js'
import { LOCAL_SOURCE } from './ledger/events.js'
import { createLocator } from './ledger/scope.js'
import { acceptViewpoint, seenFrom, type Viewpoint } from './ledger/viewpoint.js'
import {
  contentsOf,
  type Explanation,
  forgetCompiled,
  type MemoryStatus,
  status,
  type WhyOptions,
  why,
} from './overview.js'
import { foldReflexes, REFLEX_ERASER, type ReflexMethods, reflexMethods } from './reflexes/index.js'
import { IN_MEMORY } from './store/sqlite.js'
import { Store } from './store/store.js'
import { foldUpkeep, forgetCall, SESSION_ERASER, type UpkeepMethods, upkeepMethods } from './upkeep/index.js'

export interface OpenOptions extends Viewpoint {
  /**
   * A file path, `:memory:`, a `postgres://` URL, or the `https://` URL of a server. By default `HARDWON_STORE`, else
   * one file in the user's data folder.
   */
  store?: string
  /** For a server. By default `HARDWON_TOKEN`, else the one that `hardwon login` saved. */
  token?: string
  /** With `false`, this machine's PATH and files are never looked at. */
  probes?: boolean
  /** How long to wait for another process's lock before giving up with a `StoreError`. */
  lockTimeoutMs?: number
  /** Changes the store's trust policy, for every process that uses it. */
  trust?: Partial<TrustPolicy>
  /** Matching features to switch off, to measure them. Only for a store in memory. */
  without?: readonly Feature[]
}

export interface Memory
  extends FailureMethods,
    KnowledgeMethods,
    ReflexMethods,
    FreezeMethods,
    CheckpointMethods,
    UpkeepMethods {
  /** The scope of things that name neither a scope nor a folder. */
  readonly scope: string
  /** The scope that the memory was given, if it was given one. */
  readonly namedScope: string | undefined
  readonly trust: TrustMethods
  readonly tokens: TokenMethods
  readonly logs: Logs
  /** The same store from another viewpoint. Closing either closes both. */
  with(viewpoint: Viewpoint): Memory
  /** Erases an item, a rule, a reflex or a call, with the words that it came from, from every byte of the store. */
  forget: KnowledgeMethods['forget']
  /** The evidence behind any id that Hardwon has shown. Below the reviewer's role, others' calls have no values. */
  why(id: string, options?: WhyOptions): Promise<Explanation>
  status(): Promise<MemoryStatus>
  /** Derives everything afresh from the ledger: the memory's scope if it was given one, else all. */
  rebuild(): Promise<{ scopes: number; events: number }>
  close(): Promise<void>
}

/** How long opening waits for a rebuild that is due. A small store is done by then, and a large one goes on meanwhile. */
const REBUILD_WAIT_MS = { command: 1000, program: 100 }

/** Opens a database, creating its tables if need be. */
export async function openDatabase(
  location: string,
  options: OpenOptions,
  caller?: 'command' | 'hook',
): Promise<Memory> {
  const { probes = true, without = [] } = options
  if (without.length > 0 && location !== IN_MEMORY)
    throw new InputError('Features can be switched off only for the store :memory:.')
  const features = featuresWithout(without)
  const viewpoint = acceptViewpoint(options)
  const journal = new Journal([foldFailures(features), foldKnowledge, foldReflexes, foldUpkeep], withoutForgotten, [
    RULE_ERASER,
    KNOWLEDGE_ERASER,
    REFLEX_ERASER,
    SESSION_ERASER,
  ])
  const store = await Store.open(location, options.lockTimeoutMs)
  const memory = assemble({ store, journal, probes, locate: createLocator(probes) }, features, viewpoint)
  try {
    if (options.trust) await memory.trust.policy(options.trust)
    // A hook may be on a call's path. Those at the end of a turn do their share through `tidy`.
    if (caller !== 'hook') await resumeWork({ store, journal }, REBUILD_WAIT_MS[caller ?? 'program'])
    return memory
  } catch (error) {
    await store.close()
    throw error
  }
}

function assemble(
  shared: Pick<Core, 'store' | 'journal' | 'probes' | 'locate'>,
  features: Features,
  viewpoint: Viewpoint,
): Memory {
  const { scope, source = LOCAL_SOURCE, scopes: reach } = viewpoint
  if (scope !== undefined) requireReach({ source, reach }, scope)
  const core: Core = {
    ...shared,
    namedScope: scope,
    source,
    role: viewpoint.role ?? (source === LOCAL_SOURCE ? 'owner' : 'agent'),
    reach,
    locate(where) {
      const located = shared.locate(seenFrom(viewpoint, where))
      requireReach(core, located.scope)
      return located
    },
  }
  const knowledge = knowledgeMethods(core)
  return {
    ...failureMethods(core, features, knowledgeObjection),
    ...knowledge,
    ...reflexMethods(core),
    ...freezeMethods(core),
    ...checkpointMethods(core, contentsOf),
    ...upkeepMethods(core),
    trust: trustMethods(core),
    tokens: tokenMethods(core),
    namedScope: scope,
    get scope() {
      return core.locate().scope
    },
    logs: logMethods(core, { acceptOutcome, isDeclined, absorbTurns }),
    with: (other) => assemble(shared, features, acceptViewpoint(other, viewpoint)),
    forget: async (id) =>
      (await forgetCompiled(core, String(id))) ?? (await forgetCall(core, String(id))) ?? knowledge.forget(id),
    why: (id, options) => why(core, id, options),
    status: () => status(core),
    async rebuild() {
      requireRank(core, 'owner', 'rebuild')
      return rebuild(core, await core.store.read((access) => scopesInReach(core, access)))
    },
    close: () => core.store.close(),
  }
}
