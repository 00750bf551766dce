import type { Result } from '../../../events/call.js'
import type { CallEntry } from '../../../events/log-entry.js'
import type { Mark } from './context.js'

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
