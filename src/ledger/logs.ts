import type { Call, Result } from '../events/call.js'
import { digest } from '../events/digest.js'
import { InputError } from '../events/errors.js'
import type { StoredCall } from '../events/events.js'
import { type CallEntry, hintsOf, type LogEntry, type LogProblem, type TurnEntry } from '../events/log-entry.js'
import type { LocationHints } from '../events/scope.js'
import type { Transaction } from '../store/transaction.js'
import { acceptCallFor, type MemoryContext, searchableScopes } from './context.js'
import { appendDeduplicated, scopeWithCopy } from './deduplicate.js'
import { wasCallErased } from './erasures.js'
import { findKnownScopes } from './log-scopes.js'
import { type Batch, inOneTransaction, inSteps } from './steps.js'
import { type KeptOut, keptOutNote, SETTINGS } from './trust/gate.js'

/** A stretch of a log. Its cursor is stored only once all its entries are, and an entry that comes again counts once. */
export interface LogBatch {
  entries: LogEntry[]
  /** Where to go on from. It is stored as it is, so it must hold none of the log's text. */
  cursor?: object
  /** The log is being read from its top again. */
  restarted?: boolean
}

/** Enough of a call's key to count it once, and how it ended: ok, failed or declined. */
export type CallMark = `${string}${'o' | 'f' | 'd'}`

export interface AddedEntries extends KeptOut {
  calls: CallMark[]
  newCalls: number
  candidates: number
  scopes: string[]
  /** Entries that were refused. */
  problems: LogProblem[]
}

/** The low-level side of `learn`, for readers of logs. */
export interface Logs {
  /** What is read during a freeze stays out for good. */
  isFrozen(): Promise<boolean>
  /** Where the last reading of a log stopped. */
  cursor<Cursor>(log: string): Promise<Cursor | undefined>
  /** The calls and scopes that earlier readings of a log found. */
  found(log: string): Promise<Pick<AddedEntries, 'calls' | 'scopes'>>
  add(log: string, batch: LogBatch): Promise<AddedEntries>
}

/** What the learners make of a log's entries. */
interface LogLearners {
  acceptOutcome(given: Call, call: StoredCall, result: Result): Result
  isDeclined(result: Result): boolean
  absorbTurns(context: MemoryContext, batch: Batch, scope: string, turns: TurnEntry[]): Promise<number>
}

export interface LogProgress extends Pick<AddedEntries, 'calls' | 'scopes'> {
  cursor: object
}

/** What became of an entry: a call is stored, a turn is left for the learners, or the entry has a problem. */
interface AddedEntry {
  scope?: string
  problem?: LogProblem
  call?: CallMark
  isNew?: boolean
  turn?: TurnEntry
}

/** 48 bits keep a million calls apart. */
const MARK_CHARS = 12

export function logMethods(context: MemoryContext, learners: LogLearners): Logs {
  const nameOf = (log: string): string => cursorName(context, log)
  return {
    isFrozen: () => context.store.read(async (tx) => (await tx.control.get(SETTINGS)).frozen),
    cursor: async <Cursor>(log: string) =>
      (await context.store.read((tx) => tx.logCursors.last<LogProgress>(nameOf(log))))?.cursor as Cursor | undefined,
    async found(log) {
      const readings = await context.store.read((tx) => tx.logCursors.all<LogProgress>(nameOf(log)))
      return { calls: readings.flatMap(({ calls }) => calls), scopes: readings.flatMap(({ scopes }) => scopes) }
    },
    async add(log, { entries, cursor, restarted }) {
      const known = await findKnownScopes(context, entries)
      const added = await (context.isShared ? inSteps : inOneTransaction)(context.store, async (batch) => {
        const result = await addEntries(context, learners, batch, entries, known)
        const { calls, scopes } = result
        await batch.write([nameOf(log)], async ({ logCursors: readings }, name) => {
          if (restarted) await readings.clear(name)
          if (cursor) await readings.add(name, { cursor, calls, scopes } satisfies LogProgress)
        })
        return result
      })
      return entries.length > 0 ? { ...added, ...(await keptOutNote(context.store, context.source)) } : added
    },
  }
}

async function addEntries(
  context: MemoryContext,
  learners: LogLearners,
  batch: Batch,
  entries: LogEntry[],
  knownScopes: Map<LogEntry, string>,
): Promise<AddedEntries> {
  const hintsFor = (entry: LogEntry): LocationHints => {
    const hints = hintsOf(entry)
    return { ...hints, scope: knownScopes.get(entry) ?? hints.scope }
  }
  let allScopes: string[] | undefined
  const addCall = async (tx: Transaction, entry: CallEntry): Promise<AddedEntry | undefined> => {
    const { call, result, occurrence, remote } = entry
    allScopes ??= await searchableScopes(context, tx)
    // A log cannot name its own source.
    const accepted = acceptCallFor(context, { ...call, source: undefined }, hintsFor(entry))
    const report = { ...accepted, result: learners.acceptOutcome(call, accepted.call, result), occurrence }
    const location = call.scope ?? call.cwd ?? remote ?? context.namedScope
    const withCopy = location ? undefined : await scopeWithCopy(tx, report, allScopes)
    const scope = await tx.resolve(withCopy ?? accepted.scope)
    if (await wasCallErased(tx.control, { ...accepted, scope }, call.at)) return undefined
    const { key, novelty } = await appendDeduplicated(context.ledger, await tx.scope(scope), report)
    const failed = learners.isDeclined(report.result) ? 'd' : 'f'
    return { scope, call: `${key.slice(0, MARK_CHARS)}${result.ok ? 'o' : failed}`, isNew: novelty === 'new' }
  }

  // A step may be undone and run again, so its results are counted afterwards.
  const results = await batch.write(entries, async (tx, entry): Promise<AddedEntry | undefined> => {
    try {
      return entry.type === 'call'
        ? await addCall(tx, entry)
        : { scope: await tx.resolve(context.locate(hintsFor(entry)).scope), turn: entry }
    } catch (error) {
      if (!(error instanceof InputError)) throw error
      return { problem: { ...entry.place, reason: error.message } }
    }
  })
  const scopes = [...new Set(results.flatMap((each) => each?.scope ?? []))]
  let candidates = 0
  for (const scope of scopes) {
    const turns = results.flatMap((each) => (each?.turn && each.scope === scope ? [each.turn] : []))
    if (turns.length > 0) candidates += await learners.absorbTurns(context, batch, scope, turns)
  }
  const calls = results.flatMap((each) => each?.call ?? [])
  const problems = results.flatMap((each) => each?.problem ?? [])
  return { calls, newCalls: results.filter((each) => each?.isNew).length, candidates, scopes, problems }
}

/** The scopes that a log has been learned into: by this memory, or by one that let the log's folders decide. */
export function scopesLearnedFrom(context: MemoryContext, log: string): Promise<string[]> {
  return context.store.read(async (tx) => {
    const scopes: string[] = []
    for (const namedScope of new Set([context.namedScope, undefined])) {
      const readings = await tx.logCursors.all<LogProgress>(cursorName({ ...context, namedScope }, log))
      scopes.push(...readings.flatMap((reading) => reading.scopes))
    }
    return scopes
  })
}

/** The same file read into another scope, or for another source or token, is another reading. */
function cursorName({ namedScope, source, allowedScopes = [] }: MemoryContext, log: string): string {
  return digest(log, namedScope, source, ...allowedScopes)
}
