import { emitWarning, InputError, messageOf } from '../events/errors.js'
import { LOCAL_SOURCE } from '../events/events.js'
import {
  acceptViewpoint,
  createLocator,
  isPersonal,
  isProxyScope,
  type Viewpoint,
  withViewpointDefaults,
} from '../events/scope.js'
import { foldCorrections } from '../learners/enforcement/corrections/fold.js'
import { Enforcer } from '../learners/enforcement/enforcer.js'
import { foldEnforcement } from '../learners/enforcement/fold.js'
import { enforcementMethods } from '../learners/enforcement/index.js'
import { isDeclined } from '../learners/failures/classify/classify.js'
import { acceptOutcome } from '../learners/failures/classify/kept-output.js'
import { configWithout, type LearnerConfig } from '../learners/failures/features.js'
import { foldFailures } from '../learners/failures/fold.js'
import { RULE_ERASER } from '../learners/failures/forget.js'
import { failureMethods } from '../learners/failures/index.js'
import { loadCorrectionRule } from '../learners/knowledge/correction-rule.js'
import { foldKnowledge } from '../learners/knowledge/fold.js'
import { KNOWLEDGE_ERASER } from '../learners/knowledge/forget/eraser.js'
import { withoutForgotten } from '../learners/knowledge/forget/tombstones.js'
import { knowledgeMethods } from '../learners/knowledge/index.js'
import { ingestBatch } from '../learners/knowledge/intake/ingest.js'
import { loadWrittenRules } from '../learners/knowledge/written-rules.js'
import { DraftBroker } from '../learners/reflexes/drafts.js'
import { foldReflexes } from '../learners/reflexes/fold.js'
import { REFLEX_ERASER } from '../learners/reflexes/forget.js'
import { reflexMethods } from '../learners/reflexes/index.js'
import { requireRole, requireScope } from '../ledger/authority.js'
import { Backlog } from '../ledger/backlog.js'
import { type MemoryContext, searchableScopes, withPinnedScopes } from '../ledger/context.js'
import { foldKeep } from '../ledger/holds/overridden.js'
import { Ledger } from '../ledger/ledger.js'
import { logMethods } from '../ledger/logs.js'
import { checkpointMethods } from '../ledger/rebuild/checkpoints.js'
import { createConcealer } from '../ledger/rebuild/request.js'
import { rebuild, resumeRebuilds } from '../ledger/rebuild/worker.js'
import { freezeMethods } from '../ledger/trust/freeze.js'
import { trustMethods } from '../ledger/trust/sources.js'
import { tokenMethods } from '../ledger/trust/tokens.js'
import { IN_MEMORY } from '../store/sqlite/backend.js'
import { Store } from '../store/store.js'
import { callMethods } from './calls.js'
import { forgetById } from './forget.js'
import { findCheckoutHere, historyMethods } from './history.js'
import { holdMethods } from './holds/index.js'
import { ingestMethod } from './ingest.js'
import { summarizeLearned } from './learned.js'
import { foldMaintenance, maintenanceMethods, SESSION_ERASER } from './maintenance/index.js'
import { TidySchedule } from './maintenance/schedule.js'
import type { CallerMode, LocalMemory, OpenOptions } from './memory.js'
import { orWrittenRule, status, why } from './overview.js'
import { recallMethods } from './recall.js'
import { currentScope, scopeMethods } from './scopes/index.js'
import { spoolDeliverer } from './spooled.js'

/** How long opening waits for a rebuild that is due. A small store is done by then, and a large one goes on meanwhile. */
const REBUILD_WAIT_MS = { command: 1000, program: 100 }
/** Longer than most of Hardwon's own transactions, and too short to be felt in a call. */
const CALL_WAIT_MS = 100
/** How long opening spends on delivering the reports that wait in the spool. */
const OPENING_DELIVERY_MS = 1000

/** What all viewpoints of one open store share. */
interface LocalParts extends Pick<MemoryContext, 'store' | 'ledger' | 'backlog' | 'isShared' | 'probes' | 'locate'> {
  config: LearnerConfig
  broker: DraftBroker
  startScope?: string
  close(): Promise<void>
}

/** Opens a SQLite or PostgreSQL store, creating its tables if need be. */
export async function openLocal(location: string, options: OpenOptions, mode: CallerMode): Promise<LocalMemory> {
  const { caller, report = (error) => emitWarning(messageOf(error)), isShared = false, startScope } = mode
  const { probes = true, without = [], autoTidy = caller === undefined } = options
  if (without.length > 0 && location !== IN_MEMORY)
    throw new InputError('Features can be switched off only for the store :memory:.')
  const config = configWithout(without)
  const viewpoint = acceptViewpoint(options)
  const isHook = caller === 'hook'

  const ledger = createLedger(config)
  const opened = (await Store.open(location, options.lockTimeoutMs)).with({ conceal: createConcealer(ledger.erasers) })
  const deliver = spoolDeliverer((source) => createContext(parts, { source }), config)
  const backlog = new Backlog(opened, deliver, {
    waitMs: isHook ? CALL_WAIT_MS : (options.lockTimeoutMs ?? CALL_WAIT_MS),
    isLongLived: caller === undefined && !mode.exits,
    keepsTurns: isHook,
    isShared,
    report,
  })
  // Spooled reports go in before the store is used, so that events keep their order.
  const store = opened.with({ before: (use) => backlog.before(use) })
  let schedule: TidySchedule | undefined
  const close = async (): Promise<void> => {
    await schedule?.close()
    await backlog.close()
    await store.close()
  }
  const [locate, broker] = [createLocator(probes), new DraftBroker(store)]
  const parts: LocalParts = { store, ledger, backlog, isShared, probes, locate, config, broker, startScope, close }

  try {
    const memory = createMemory(parts, viewpoint)
    // An agent may be waiting for a hook, so hooks catch up only at the end of a turn, through `tidy`.
    if (!isHook) await backlog.deliverAll(0, OPENING_DELIVERY_MS)
    // So that `memory.scope` is right from the start.
    if (!isHook) await opened.read((tx) => tx.merges())
    if (options.trust) await memory.trust.policy(options.trust)
    if (!isHook) await resumeRebuilds({ store, ledger }, REBUILD_WAIT_MS[caller ?? 'program'])
    if (autoTidy) {
      // Maintenance covers the whole store, and gives up soon if another process has the lock.
      const { tidy } = createMemory({ ...parts, store: opened.with({ waitMs: CALL_WAIT_MS }) }, {})
      schedule = new TidySchedule(tidy, report, location === IN_MEMORY)
    }
    return memory
  } catch (error) {
    await close()
    throw error
  }
}

/** Each learner gives the ledger a fold, which derives its state from events, and an eraser, for forgetting. */
function createLedger(config: LearnerConfig): Ledger {
  const folds = [
    foldFailures(config),
    foldKnowledge,
    foldEnforcement,
    foldCorrections,
    foldReflexes,
    foldKeep,
    foldMaintenance,
  ]
  const erasers = [RULE_ERASER, KNOWLEDGE_ERASER, REFLEX_ERASER, SESSION_ERASER]
  return new Ledger(folds, withoutForgotten, erasers)
}

function createMemory(parts: LocalParts, viewpoint: Viewpoint): LocalMemory {
  const context = createContext(parts, viewpoint)
  const knowledge = knowledgeMethods(context)
  const enforcer = new Enforcer(context, loadWrittenRules, loadCorrectionRule)
  const enforcement = enforcementMethods(context, enforcer)
  return {
    ...callMethods(context, parts.config, enforcer),
    ...failureMethods(context),
    ...holdMethods(context),
    ...enforcement,
    ...knowledge,
    ...recallMethods(context),
    ...reflexMethods(context, parts.broker),
    ...freezeMethods(context),
    ...checkpointMethods(context, summarizeLearned),
    ...maintenanceMethods(context),
    trust: trustMethods(context),
    tokens: tokenMethods(context),
    scopes: scopeMethods(context),
    namedScope: context.namedScope,
    get scope() {
      return currentScope(context)
    },
    logs: logMethods(context, { acceptOutcome, isDeclined, absorbTurns: ingestBatch }),
    with: (other) => createMemory(parts, acceptViewpoint(other, viewpoint)),
    history: historyMethods(context),
    probes: context.probes,
    cwd: context.cwd,
    async onThisMachine() {
      const here = {
        ...viewpoint,
        cwd: await findCheckoutHere(context, parts.startScope),
        personal: context.isPersonal,
      }
      // With no folder, a proxy's scope would get the rules file of the process's, which is another project's.
      if (here.cwd === undefined && isProxyScope(context.locate().scope))
        return createMemory({ ...parts, probes: false, locate: createLocator(false) }, here)
      return createMemory({ ...parts, probes: true, locate: createLocator(true) }, here)
    },
    ingest: ingestMethod(knowledge.ingest, enforcer),
    corrections: (session) => enforcer.corrections([session]),
    forget: (id) => forgetById(withPinnedScopes(context), id, knowledge.forget),
    proposeRules: async (proposals) => (await import('./propose-rules.js')).proposeRules(context, proposals),
    proposeWording: async (wording) => (await import('./propose-wording.js')).proposeWording(context, wording),
    why: (id, options) => orWrittenRule(why(context, id, options), id, enforcement),
    status: () => status(context),
    async rebuild() {
      requireRole(context, 'owner', 'rebuild')
      return rebuild(context, await context.store.read((tx) => searchableScopes(context, tx)))
    },
    close: parts.close,
  }
}

/** Who is asking and which scopes they may use, with the store. Every learner's methods work through it. */
function createContext(parts: LocalParts, viewpoint: Viewpoint): MemoryContext {
  const { scope, source = LOCAL_SOURCE, scopes: allowedScopes } = viewpoint
  const role = viewpoint.role ?? (source === LOCAL_SOURCE ? 'owner' : 'agent')
  if (scope !== undefined) requireScope({ source, role, allowedScopes }, scope)
  const context: MemoryContext = {
    ...parts,
    namedScope: scope,
    cwd: viewpoint.cwd,
    isPersonal: isPersonal(viewpoint),
    source,
    role,
    allowedScopes,
    locate(where) {
      const located = parts.locate(withViewpointDefaults(viewpoint, where))
      requireScope(context, located.scope)
      return located
    },
  }
  return context
}
