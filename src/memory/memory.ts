import type { TrustPolicy } from '../events/control-events.js'
import type { Viewpoint } from '../events/scope.js'
import type { CorrectionView } from '../learners/enforcement/corrections/list.js'
import type { EnforcementMethods } from '../learners/enforcement/index.js'
import type { Feature } from '../learners/failures/features.js'
import type { FailureMethods } from '../learners/failures/index.js'
import type { KnowledgeMethods } from '../learners/knowledge/index.js'
import type { ProposalOutcome, RuleProposals } from '../learners/knowledge/intake/proposed-rules.js'
import type { ProposedWording, WordingOutcome } from '../learners/knowledge/wordings/propose.js'
import type { ReflexMethods } from '../learners/reflexes/index.js'
import type { Logs } from '../ledger/logs.js'
import type { CheckpointMethods } from '../ledger/rebuild/checkpoints.js'
import type { FreezeMethods } from '../ledger/trust/freeze.js'
import type { TrustMethods } from '../ledger/trust/sources.js'
import type { TokenMethods } from '../ledger/trust/tokens.js'
import type { CallMethods } from './calls.js'
import type { History } from './history.js'
import type { HoldMethods } from './holds/index.js'
import type { Ingested } from './ingest.js'
import type { MaintenanceMethods } from './maintenance/index.js'
import type { Explanation, MemoryStatus, WhyOptions } from './overview.js'
import type { RecallMethods } from './recall.js'
import type { ScopeMethods } from './scopes/index.js'

/**
 * A store, seen from one viewpoint. Each learner adds its own methods. local.ts implements it on a database, and
 * remote/ on a server, through the table in operations/.
 */
export interface Memory
  extends CallMethods,
    FailureMethods,
    HoldMethods,
    EnforcementMethods,
    KnowledgeMethods,
    RecallMethods,
    ReflexMethods,
    FreezeMethods,
    CheckpointMethods,
    MaintenanceMethods {
  /** The scope of things that name neither a scope nor a folder. If that was merged, it is the one that it went into. */
  readonly scope: string
  /** The scope that the memory was given, if it was given one. */
  readonly namedScope: string | undefined
  readonly trust: TrustMethods
  readonly tokens: TokenMethods
  readonly scopes: ScopeMethods
  readonly logs: Logs
  /** The same store from another viewpoint. Closing either closes both. */
  with(viewpoint: Viewpoint): Memory
  /** Stores turns, and returns the new candidates in them and the corrections that now hold in their sessions. */
  ingest(turns: Parameters<KnowledgeMethods['ingest']>[0]): Promise<Ingested>
  /** The candidates that hold calls in one session, because the user said them there. */
  corrections(session: string): Promise<CorrectionView[]>
  /** Erases an item, a rule, a reflex or a call, with the words that it came from, from every byte of the store. */
  forget: KnowledgeMethods['forget']
  /** Verifies bindings for the sentences of an instruction file by their examples, and makes all or none candidates. */
  proposeRules(proposals: RuleProposals): Promise<{ rules: ProposalOutcome[] }>
  /** Puts a model's wording of some of `extraction.groups` in their place, as one candidate that cites their tellings. */
  proposeWording(wording: ProposedWording): Promise<WordingOutcome>
  /** The evidence behind any id that Hardwon has shown. Below the reviewer's role, others' calls have no values. */
  why(id: string, options?: WhyOptions): Promise<Explanation>
  /** Counts for the memory's scope if it was given one, else for the whole store. */
  status(): Promise<MemoryStatus>
  /** Derives everything afresh from the ledger: the memory's scope if it was given one, else all. */
  rebuild(): Promise<{ scopes: number; events: number }>
  close(): Promise<void>
}

/** A memory on a database, with what a server needs for its review page. */
export interface LocalMemory extends Memory {
  readonly history: History
  /** Whether it looks at this machine, and the folder of things that name none. */
  readonly probes: boolean
  readonly cwd: string | undefined
  with(viewpoint: Viewpoint): LocalMemory
  /** The same memory as a command would open it in its scope's checkout: it sees PATH, the files and the rules file. */
  onThisMachine(): Promise<LocalMemory>
}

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

/** Who is using a store, which decides how long it waits and which errors it throws. By default a program. */
export interface CallerMode {
  /** A `command` is run by a person, who is told of any failure. An agent waits for all that a `hook` does. */
  caller?: 'command' | 'hook'
  /** The process ends after one call, as a hook's and a command's do. */
  exits?: boolean
  /** The process serves many callers. */
  isShared?: boolean
  /** The scope that a server was started with. */
  startScope?: string
  /** Takes the errors that are not thrown. By default they become process warnings. */
  report?(error: unknown): void
}
