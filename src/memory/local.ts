import type { TrustPolicy } from '../events/control-events.js'
import { InputError, messageOf } from '../events/errors.js'
import { LOCAL_SOURCE } from '../events/events.js'
import { acceptViewpoint, createLocator, type Viewpoint, withViewpointDefaults } from '../events/scope.js'
import { isDeclined } from '../learners/failures/classify/classify.js'
import { acceptOutcome } from '../learners/failures/classify/kept-output.js'
import { type Feature, type Features, featuresWithout } from '../learners/failures/features.js'
import { foldFailures } from '../learners/failures/fold.js'
import { RULE_ERASER } from '../learners/failures/forget.js'
import { type FailureMethods, failureMethods } from '../learners/failures/index.js'
import { knowledgePolicy } from '../learners/knowledge/enforce/policy.js'
import { foldKnowledge } from '../learners/knowledge/fold.js'
import { KNOWLEDGE_ERASER } from '../learners/knowledge/forget/eraser.js'
import { withoutForgotten } from '../learners/knowledge/forget/tombstones.js'
import { type KnowledgeMethods, knowledgeMethods } from '../learners/knowledge/index.js'
import { ingestBatch } from '../learners/knowledge/intake/ingest.js'
import { foldReflexes } from '../learners/reflexes/fold.js'
import { REFLEX_ERASER } from '../learners/reflexes/forget.js'
import { type ReflexMethods, reflexMethods } from '../learners/reflexes/index.js'
import { requireRole, requireScope } from '../ledger/authority.js'
import { Backlog } from '../ledger/backlog.js'
import { type MemoryContext, searchableScopes } from '../ledger/context.js'
import { Ledger } from '../ledger/ledger.js'
import { type Logs, logMethods } from '../ledger/logs.js'
import { type CheckpointMethods, checkpointMethods } from '../ledger/rebuild/checkpoints.js'
import { createConcealer } from '../ledger/rebuild/request.js'
import { rebuild, resumeRebuilds } from '../ledger/rebuild/worker.js'
import { type FreezeMethods, freezeMethods } from '../ledger/trust/freeze.js'
import { type TrustMethods, trustMethods } from '../ledger/trust/sources.js'
import { type TokenMethods, tokenMethods } from '../ledger/trust/tokens.js'
import { IN_MEMORY } from '../store/sqlite/backend.js'
import { Store } from '../store/store.js'
import { foldUpkeep, forgetCall, SESSION_ERASER, type UpkeepMethods, upkeepMethods } from './maintenance/index.js'
import { TidySchedule } from './maintenance/schedule.js'
import {
  contentsOf,
  type Explanation,
  forgetCompiled,
  type MemoryStatus,
  status,
  type WhyOptions,
  why,
} from './overview.js'
import { spoolFiler } from './spooled.js'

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
  /**
   * How long to wait for another process's lock. Then `check` and `record` use the spool, by default after 100 ms, and
   * other methods give up with a `StoreError`, by default after 10 s.
   */
  lockTimeoutMs?: number
  /** With `false`, the retention is applied only when the program calls `tidy`. */
  autoTidy?: boolean
  /** Changes the store's trust policy, for every process that uses it. */
  trust?: Partial<TrustPolicy>
  /** Matching features to switch off, to measure them. Only for a store in memory. */
  without?: readonly Feature[]
}

/** Who is using a store, which decides how its trouble is met. By default a program that must carry on. */
export interface CallerMode {
  /** A `command` is asked by a person, who is told of any failure. All of a `hook` is on an agent's path. */
  caller?: 'command' | 'hook'
  /** The process ends after one call, as a hook's and a command's do. */
  exits?: boolean
  /** The process serves many callers. */
  isShared?: boolean
  /** Takes the trouble that is not thrown. By default it becomes a process warning. */
  report?(error: unknown): void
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

/** Longer than most of Hardwon's own transactions, and too short to be felt in a call. */
const CALL_WAIT_MS = 100
/** How long a program that opens a store spends on the reports that wait for it. */
const OPENING_DELIVERY_MS = 1000

type Shared = Pick<MemoryContext, 'store' | 'ledger' | 'backlog' | 'isShared' | 'probes' | 'locate'> &
  Pick<Memory, 'close'>

/** Opens a database, creating its tables if need be. */
export async function openDatabase(location: string, options: OpenOptions, mode: CallerMode): Promise<Memory> {
  const { caller, report = warn } = mode
  const { probes = true, without = [], autoTidy = caller === undefined } = options
  if (without.length > 0 && location !== IN_MEMORY)
    throw new InputError('Features can be switched off only for the store :memory:.')
  const features = featuresWithout(without)
  const viewpoint = acceptViewpoint(options)
  const ledger = new Ledger([foldFailures(features), foldKnowledge, foldReflexes, foldUpkeep], withoutForgotten, [
    RULE_ERASER,
    KNOWLEDGE_ERASER,
    REFLEX_ERASER,
    SESSION_ERASER,
  ])
  const opened = (await Store.open(location, options.lockTimeoutMs)).with({ conceal: createConcealer(ledger.erasers) })
  const backlog: Backlog = new Backlog(
    opened,
    spoolFiler((source) => createContext(shared, { source }), features),
    {
      waitMs: caller === 'hook' ? CALL_WAIT_MS : (options.lockTimeoutMs ?? CALL_WAIT_MS),
      isLongLived: caller === undefined && !mode.exits,
      keepsTurns: caller === 'hook',
      isShared: mode.isShared === true,
      report,
    },
  )
  const store = opened.with({ before: (use) => backlog.before(use) })
  let schedule: TidySchedule | undefined
  const close = async (): Promise<void> => {
    await schedule?.close()
    await backlog.close()
    await store.close()
  }
  const shared: Shared = {
    store,
    ledger,
    backlog,
    isShared: mode.isShared === true,
    probes,
    locate: createLocator(probes),
    close,
  }
  try {
    const memory = assemble(shared, features, viewpoint)
    if (caller !== 'hook') await backlog.deliverAll(0, OPENING_DELIVERY_MS)
    if (options.trust) await memory.trust.policy(options.trust)
    // A hook may be on a call's path. Those at the end of a turn do their share through `tidy`.
    if (caller !== 'hook') await resumeRebuilds({ store, ledger }, REBUILD_WAIT_MS[caller ?? 'program'])
    if (autoTidy) {
      // Upkeep is the whole store's, and gives way to whoever has the lock.
      const { tidy } = assemble({ ...shared, store: opened.with({ waitMs: CALL_WAIT_MS }) }, features, {})
      schedule = new TidySchedule(tidy, report, location === IN_MEMORY)
    }
    return memory
  } catch (error) {
    await close()
    throw error
  }
}

function warn(error: unknown): void {
  process.emitWarning(messageOf(error), 'HardwonWarning')
}

function createContext(shared: Shared, viewpoint: Viewpoint): MemoryContext {
  const { scope, source = LOCAL_SOURCE, scopes: allowedScopes } = viewpoint
  if (scope !== undefined) requireScope({ source, allowedScopes }, scope)
  const context: MemoryContext = {
    ...shared,
    namedScope: scope,
    source,
    role: viewpoint.role ?? (source === LOCAL_SOURCE ? 'owner' : 'agent'),
    allowedScopes,
    locate(where) {
      const located = shared.locate(withViewpointDefaults(viewpoint, where))
      requireScope(context, located.scope)
      return located
    },
  }
  return context
}

function assemble(shared: Shared, features: Features, viewpoint: Viewpoint): Memory {
  const context = createContext(shared, viewpoint)
  const knowledge = knowledgeMethods(context)
  return {
    ...failureMethods(context, features, knowledgePolicy),
    ...knowledge,
    ...reflexMethods(context),
    ...freezeMethods(context),
    ...checkpointMethods(context, contentsOf),
    ...upkeepMethods(context),
    trust: trustMethods(context),
    tokens: tokenMethods(context),
    namedScope: context.namedScope,
    get scope() {
      return context.locate().scope
    },
    logs: logMethods(context, { acceptOutcome, isDeclined, absorbTurns: ingestBatch }),
    with: (other) => assemble(shared, features, acceptViewpoint(other, viewpoint)),
    forget: async (id) =>
      (await forgetCompiled(context, String(id))) ?? (await forgetCall(context, String(id))) ?? knowledge.forget(id),
    why: (id, options) => why(context, id, options),
    status: () => status(context),
    async rebuild() {
      requireRole(context, 'owner', 'rebuild')
      return rebuild(context, await context.store.read((tx) => searchableScopes(context, tx)))
    },
    close: shared.close,
  }
}
