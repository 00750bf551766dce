import { LRUCache } from 'lru-cache'
import { isUniqueId, type Result } from '../../events/call.js'
import type { CallEntry, LogEntry, LogPlace, LogProblem, ProjectHints, TurnEntry } from '../../events/log-entry.js'
import { isWithin } from '../../events/missing-folders.js'
import { stripOwnMessages } from '../../events/own-words.js'
import type { TextPosition } from '../../events/text/read.js'
import type { Turn } from '../../events/turn.js'
import type { LogContext, ResumePoint } from './cursor.js'
import { contentHash } from './ids.js'
import { withoutHostWords } from './output/host-words.js'
import { timeFault } from './times.js'

export type LoggedCall = CallEntry['call']

/** Hosts repeat a record soon after writing it, or when they save the whole history again. */
const MAX_SEEN = 10_000
/** They are stored in the cursor, so there are few. Only a host whose model numbers its calls has any. */
const MAX_SIGHTINGS = 64
/** They are stored in the cursor too. Few sessions leave their project at all. */
const MAX_STARTS = 8

/** What a format writes to as it reads: it pairs calls with results and collects the entries. */
export class LogCollector {
  readonly file: string
  readonly pending = new PendingCalls()
  readonly entries: LogEntry[] = []
  readonly problems: LogProblem[] = []
  context: LogContext
  #mark: ResumePoint
  readonly #occurrences = boundedMap<number, number>()
  readonly #seen = boundedMap<number, true>(MAX_SEEN)
  /** As `context.starts`, by session, for formats that mix sessions and are always read from the top. */
  readonly #starts = boundedMap<string, readonly string[]>()

  constructor(file: string, from: ResumePoint) {
    this.file = file
    this.context = from.context
    this.#mark = from
  }

  /** Where the current record stands. */
  get place(): LogPlace {
    return { file: this.file, line: this.#mark.line }
  }

  /** Moves on to the record that starts here. */
  startRecord({ offset, line }: TextPosition): void {
    this.#mark = { offset, line, context: this.context }
    for (const open of this.pending.advance()) this.giveUp(open)
  }

  /** Keeps facts for later records. Resume points share contexts, so one is replaced and never changed. */
  remember(facts: LogContext): void {
    const isNewSession = 'session' in facts && facts.session !== this.context.session
    this.context = { ...this.context, ...(isNewSession && { starts: undefined }), ...facts }
  }

  /** False when the same content was seen lately. It only saves work, since a resumed read has seen nothing. */
  isNew(...content: unknown[]): boolean {
    const key = contentHash(content)
    if (this.#seen.get(key)) return false
    this.#seen.set(key, true)
    return true
  }

  /** How many times the same call came before, in a format that is always read from the top. */
  countOccurrence({ id, input, session }: LoggedCall): number {
    const key = contentHash(id, isUniqueId(id) ? '' : session, input)
    const occurrence = this.#occurrences.get(key) ?? 0
    this.#occurrences.set(key, occurrence + 1)
    return occurrence
  }

  /** The same for a format that can be resumed midway. A second copy of one `record` gets the first's number. */
  recentOccurrence({ id, input, session }: LoggedCall, record: unknown): number {
    if (isUniqueId(id)) return 0
    const { sightings = [] } = this.context
    const [callHash, recordHash] = [contentHash(id, session, input), contentHash(record ?? this.#mark.line)]
    const earlier = sightings.filter(([call]) => call === callHash)
    const [, , ofCopy] = earlier.find(([, seenIn]) => seenIn === recordHash) ?? []
    if (ofCopy !== undefined) return ofCopy
    const occurrence = (earlier.at(-1)?.[2] ?? -1) + 1
    this.remember({ sightings: [...sightings.slice(1 - MAX_SIGHTINGS), [callHash, recordHash, occurrence]] })
    return occurrence
  }

  /** Starts a call whose result comes later. */
  openCall(call: LoggedCall, occurrence: number, place: LogPlace = this.place): void {
    this.pending.add({ call, occurrence, ...this.#projectOf(call), place, mark: this.#mark })
  }

  closeCall(open: PendingCall, result: Result): void {
    this.pending.remove(open)
    const { call, occurrence, remote, start, place } = open
    this.#add({ type: 'call', call, result, occurrence, remote, start, place })
  }

  /** Stops waiting. A command that was seen to start still counts, as a call with no outcome. */
  giveUp({ call, occurrence, remote, start, place, running }: PendingCall): void {
    if (running) this.#add({ type: 'call', call, result: running.result, occurrence, remote, start, place })
  }

  /** Adds a call that came with its result. */
  addCall(call: LoggedCall, result: Result, occurrence: number, place: LogPlace = this.place): void {
    this.#add({ type: 'call', call, result, occurrence, ...this.#projectOf(call), place })
  }

  /** Adds a turn, unless nothing is left of it without the host's words and our own. */
  addTurn(turn: Turn, details: Partial<Pick<TurnEntry, 'refused' | 'scope' | 'cwd' | 'place'>> = {}): void {
    const text = stripOwnMessages(turn.role === 'user' ? withoutHostWords(turn.text) : turn.text).trim()
    if (text === '') return
    const said = { turn: { ...turn, text }, cwd: this.context.cwd, place: this.place, ...details }
    this.#add({ type: 'turn', ...said, ...this.#projectOf({ session: turn.session, cwd: said.cwd }) })
  }

  addProblem(reason: string, place: LogPlace = this.place): void {
    this.problems.push({ ...place, reason })
  }

  /** Hands over what has been collected so far, and starts afresh. */
  take(): { entries: LogEntry[]; problems: LogProblem[] } {
    return { entries: this.entries.splice(0), problems: this.problems.splice(0) }
  }

  /** Notes a folder that a session has come to, and tells what the log shows of its project. */
  #projectOf({ session, cwd }: Pick<LoggedCall, 'session' | 'cwd'>): ProjectHints {
    const { remote } = this.context
    if (!cwd) return { remote }
    const isCurrent = session === this.context.session
    const starts = (isCurrent ? this.context.starts : this.#starts.get(session)) ?? []
    const start = starts.find((folder) => isWithin(cwd, folder))
    if (start === undefined && starts.length < MAX_STARTS) {
      if (isCurrent) this.remember({ starts: [...starts, cwd] })
      else this.#starts.set(session, [...starts, cwd])
    }
    // The remote is the first folder's, and the session may have gone on to another repository.
    const [first = cwd] = starts
    return { remote: isWithin(cwd, first) ? remote : undefined, start: start === cwd ? undefined : start }
  }

  /** An entry with no time counts as new, so one whose time cannot be read is reported instead. */
  #add(entry: LogEntry): void {
    const fault = timeFault((entry.type === 'call' ? entry.call : entry.turn).at)
    if (fault) this.addProblem(fault, entry.place)
    else this.entries.push(entry)
  }
}

/** A call whose result has not been read yet. */
export interface PendingCall extends Omit<CallEntry, 'type' | 'result'> {
  /** Reading on from here opens the call again. */
  mark: ResumePoint
  /** How many calls of the main agent and how many records came before it. */
  serial: number
  record: number
  /** What a command that is still running has printed so far. */
  running?: { process: string; result: Result }
  /** It is a Codex script whose inner calls were read, so it is only their wrapper. */
  wraps?: boolean
  /** It is a Codex script whose one patch has been matched with a change of files. */
  patched?: boolean
}

/** A call that this many later calls have overtaken will get no result. Parallel batches are far smaller. */
const OVERTAKEN_BY_CALLS = 256
/** Bounds the list in a log that has no results at all. */
const MAX_PENDING = 2000
/** Lets the cursor move on in a log that makes no more calls. A subagent's progress can fill thousands of lines. */
const WAIT_RECORDS = 20_000

/** The calls that await a result, oldest first. */
class PendingCalls {
  calls: PendingCall[] = []
  #serial = 0
  #record = 0
  #lastFinished = 0

  /** Adds a call. One from an earlier record with the same id is dropped: its result would have come by now. */
  add(open: Omit<PendingCall, 'serial' | 'record'>): void {
    const stale = this.#named(open.call.id, open.call.session).find(
      ({ mark, running }) => mark !== open.mark && !running,
    )
    if (stale) this.calls.splice(this.calls.indexOf(stale), 1)
    // A subagent may make any number of calls while the call that started it waits.
    if (open.call.agent === undefined) this.#serial++
    this.calls.push({ ...open, serial: this.#serial, record: this.#record })
    if (this.calls.length > MAX_PENDING) this.calls.shift()
  }

  /** The call that a result belongs to. If an id was reused, a command still running under it comes last. */
  withId(id: string | undefined, session: string): PendingCall | undefined {
    const named = this.#named(id, session)
    return named.find(({ running }) => !running) ?? named[0]
  }

  remove(open: PendingCall): void {
    this.calls = this.calls.filter((other) => other !== open)
    this.#lastFinished = Math.max(this.#lastFinished, open.serial)
  }

  /** Counts one more record, and takes out the calls that have waited too long. */
  advance(): PendingCall[] {
    this.#record++
    const firstKept = this.calls.findIndex(
      ({ serial, record }) =>
        this.#lastFinished - serial <= OVERTAKEN_BY_CALLS && this.#record - record <= WAIT_RECORDS,
    )
    return this.calls.splice(0, firstKept < 0 ? this.calls.length : firstKept)
  }

  #named(id: string | undefined, session: string): PendingCall[] {
    return this.calls.filter(({ call }) => call.id === id && call.session === session)
  }
}

/** A map that forgets its least used keys, so that a log of any size is read in bounded memory. */
export function boundedMap<Key extends {}, Value extends {}>(maxKeys = 200_000): LRUCache<Key, Value> {
  // The option `max` would allocate the whole table for each log, however short.
  return new LRUCache({ maxSize: maxKeys, sizeCalculation: () => 1 })
}
