import { isUniqueId, type Result } from '../../events/call.js'
import type { CallEntry, LogEntry, LogPlace, LogProblem, TurnEntry } from '../../events/log-entry.js'
import { stripOwnMessages } from '../../events/own-words.js'
import type { Position } from '../../events/text/pieces.js'
import type { Turn } from '../../events/turn.js'
import type { Context, Mark } from './cursor.js'
import { digest, Recent, sight } from './ids.js'
import { withoutHostWords } from './output/host-words.js'
import { timeFault } from './times.js'

/** Hosts repeat a record soon after writing it, or when they save the whole history again. */
const REPEATS_REMEMBERED = 5000

/** What a format writes to as it reads: it pairs calls with results and collects the entries. */
export class Log {
  readonly file: string
  readonly waiting = new Waiting()
  entries: LogEntry[] = []
  problems: LogProblem[] = []
  context: Context
  #mark: Mark
  #serial = 0
  readonly #tally = new Recent<number, number>()
  readonly #seen = new Recent<number, true>(REPEATS_REMEMBERED)

  constructor(file: string, from: Mark) {
    this.file = file
    this.context = from.context
    this.#mark = from
  }

  /** Where the current record stands. */
  get place(): LogPlace {
    return { file: this.file, line: this.#mark.line }
  }

  /** Moves on to the record that starts here. */
  enter({ offset, line }: Position): void {
    this.#mark = { offset, line, context: this.context }
    this.waiting.advance((open) => this.giveUp(open))
  }

  /** Keeps facts for later records. Marks share contexts, so one is replaced and never changed. */
  remember(facts: Context): void {
    this.context = { ...this.context, ...facts }
  }

  /** False when the same content was seen lately. Only spares work: a resumed read starts with nothing seen. */
  isNew(...content: unknown[]): boolean {
    const key = digest(content)
    if (this.#seen.get(key)) return false
    this.#seen.set(key, true)
    return true
  }

  /** Which occurrence a call is, in a format that is always read from the top. */
  count({ id, input, session }: CallEntry['call']): number {
    const key = digest(id, isUniqueId(id) ? '' : session, input)
    const occurrence = this.#tally.get(key) ?? 0
    this.#tally.set(key, occurrence + 1)
    return occurrence
  }

  /** Which occurrence a call is, in a format that can be entered midway. `record` tells a reuse from a copy. */
  sight({ id, input, session }: CallEntry['call'], record: unknown): number {
    if (isUniqueId(id)) return 0
    const seen = sight(this.context.sightings ?? [], digest(id, session, input), digest(record ?? this.#mark.line))
    this.remember({ sightings: seen.recent })
    return seen.occurrence
  }

  /** Starts a call whose result comes later. */
  open(call: CallEntry['call'], occurrence: number, place: LogPlace = this.place): void {
    this.waiting.add({ call, occurrence, remote: this.context.remote, place, mark: this.#mark, serial: ++this.#serial })
  }

  close(open: OpenCall, result: Result): void {
    this.waiting.remove(open)
    const { call, occurrence, remote, place } = open
    this.#add({ type: 'call', call, result, occurrence, remote, place })
  }

  /** Stops waiting. A command that was seen to start still counts, as a call with no outcome. */
  giveUp({ call, occurrence, remote, place, running }: OpenCall): void {
    if (running) this.#add({ type: 'call', call, result: running.result, occurrence, remote, place })
  }

  /** Adds a call that came with its result. */
  call(call: CallEntry['call'], result: Result, occurrence: number): void {
    this.#add({ type: 'call', call, result, occurrence, remote: this.context.remote, place: this.place })
  }

  /** Adds a turn, unless nothing is left of it without the host's words and our own. */
  turn(turn: Turn, details: Partial<Pick<TurnEntry, 'refused' | 'scope' | 'cwd' | 'place'>> = {}): void {
    const text = stripOwnMessages(turn.role === 'user' ? withoutHostWords(turn.text) : turn.text).trim()
    if (text === '') return
    const { cwd, remote } = this.context
    this.#add({ type: 'turn', turn: { ...turn, text }, cwd, remote, place: this.place, ...details })
  }

  problem(reason: string, place: LogPlace = this.place): void {
    this.problems.push({ ...place, reason })
  }

  /** An entry with no time counts as new, so one whose time cannot be read is reported instead. */
  #add(entry: LogEntry): void {
    const fault = timeFault((entry.type === 'call' ? entry.call : entry.turn).at)
    if (fault) this.problem(fault, entry.place)
    else this.entries.push(entry)
  }
}

/** A call whose result has not been read yet. */
export interface OpenCall extends Omit<CallEntry, 'type' | 'result'> {
  /** Reading on from here opens the call again. */
  mark: Mark
  serial: number
  /** What a command that is still running has printed so far. */
  running?: { process: string; result: Result }
  /** Calls made from inside this one were read, so it is only their wrapper. */
  wraps?: boolean
  /** A change of files was read, which is all that a script with one patch can make. */
  patched?: boolean
}

/** A call that this many later calls have overtaken will get no result. Parallel batches are far smaller. */
const OVERTAKEN_BY_CALLS = 256
/** Bounds the list in a log that has no results at all. */
const MOST_WAITING = 2000
/** Lets the cursor move on in a log that makes no more calls. A subagent's progress can fill thousands of lines. */
const WAIT_RECORDS = 20_000

/** The calls that await a result, oldest first. */
export class Waiting {
  #calls: { open: OpenCall; record: number }[] = []
  #record = 0
  #lastFinished = 0

  get oldest(): OpenCall | undefined {
    return this.#calls[0]?.open
  }

  /** Adds a call. One from an earlier record with the same id is given up: its result would have come by now. */
  add(open: OpenCall): void {
    const stale = this.find(({ call, mark, running }) => {
      return mark !== open.mark && !running && call.id === open.call.id && call.session === open.call.session
    })
    if (stale) this.#calls = this.#calls.filter((waiting) => waiting.open !== stale)
    this.#calls.push({ open, record: this.#record })
    if (this.#calls.length > MOST_WAITING) this.#calls.shift()
  }

  find(matches: (open: OpenCall) => boolean): OpenCall | undefined {
    return this.#calls.find(({ open }) => matches(open))?.open
  }

  /** The call that a result belongs to. An id's latest holder comes before a command still running under it. */
  withId(id: string | undefined, session: string): OpenCall | undefined {
    const holds = ({ call }: OpenCall): boolean => call.id === id && call.session === session
    return this.find((open) => holds(open) && !open.running) ?? this.find(holds)
  }

  remove(open: OpenCall): void {
    const index = this.#calls.findIndex((waiting) => waiting.open === open)
    if (index >= 0) this.#calls.splice(index, 1)
    this.#lastFinished = Math.max(this.#lastFinished, open.serial)
  }

  /** Counts one more record, and gives up the calls that have waited too long. */
  advance(giveUp: (open: OpenCall) => void): void {
    this.#record++
    for (let first = this.#calls[0]; first; first = this.#calls[0]) {
      const overtaken = this.#lastFinished - first.open.serial > OVERTAKEN_BY_CALLS
      if (!overtaken && this.#record - first.record <= WAIT_RECORDS) return
      this.#calls.shift()
      giveUp(first.open)
    }
  }

  all(): OpenCall[] {
    return this.#calls.map(({ open }) => open)
  }
}
