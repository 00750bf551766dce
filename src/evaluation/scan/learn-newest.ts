// Learns as much of the newest history as fits in some time.

import type { LogEntry } from '../../events/log-entry.js'
import type { Learning } from '../../integrations/transcripts/learn.js'
import type { EntryBatch } from '../../integrations/transcripts/read.js'
import { bytesOf, readUntil } from './budget.js'
import type { RecentLog } from './recent-logs.js'

/** Small enough to fit on a slow machine, and large enough to tell how fast this one is. */
const FIRST_GROUP_BYTES = 3_000_000
/** Logs differ in density, and a group that is cut short loses its newest. */
const MARGIN = 0.8
/** Some tenths of a second's work, which is the most by which it may run over its time. */
const TURNS_AT_ONCE = 400

export class NewestLearner {
  /** The logs that were learned to their end, and those of which at least the conversation was. */
  readonly whole = new Set<RecentLog>()
  readonly heard = new Set<RecentLog>()
  /** Of what was new, so that logs which an earlier run has read do not make the machine seem fast. */
  private readonly spent = { bytes: 0, ms: 0 }

  constructor(
    private readonly learning: Learning,
    private readonly onBatch: () => void,
  ) {}

  /**
   * `logs` has the newest first. A failure that arrives after later calls is judged less well, so they are taken in a few
   * groups, each as large as the time seems to allow, and each learned from its oldest log on.
   */
  async learnWhole(logs: readonly RecentLog[], stopAt: number): Promise<void> {
    const waiting = logs.filter((log) => !this.whole.has(log))
    while (waiting.length > 0 && Date.now() < stopAt) {
      const group = waiting.splice(0, countWithin(waiting, this.bytesThatFit(stopAt)))
      const isHuge = waiting.length > 0 && bytesOf(group) > this.bytesThatFit(stopAt)
      const leaveAt = isHuge ? (Date.now() + stopAt) / 2 : stopAt
      group.sort((a, b) => a.firstAt - b.firstAt)
      for await (const log of readUntil(group, leaveAt, (log) => this.timed(log))) {
        this.whole.add(log)
        this.heard.add(log)
      }
    }
  }

  /** What a person keeps saying shows only over many sessions, and costs a small part of what their calls do. */
  async learnConversations(logs: readonly RecentLog[], stopAt: number): Promise<void> {
    const waiting = logs.filter((log) => !this.heard.has(log))
    const turns: LogEntry[] = []
    for await (const log of readUntil(waiting, stopAt, (log) => this.gathered(log, turns))) this.heard.add(log)
    await this.learning.addTurns(turns)
  }

  /** Reads a log's turns into `turns`, and learns those whenever there are enough. */
  private async *gathered(log: RecentLog, turns: LogEntry[]): AsyncGenerator<EntryBatch> {
    for await (const batch of this.reported(this.learning.readTurns(log))) {
      turns.push(...batch.entries)
      if (turns.length >= TURNS_AT_ONCE) await this.learning.addTurns(turns.splice(0))
      yield batch
    }
  }

  private bytesThatFit(stopAt: number): number {
    const { bytes, ms } = this.spent
    if (stopAt === Number.POSITIVE_INFINITY) return stopAt
    return bytes === 0 ? FIRST_GROUP_BYTES : (MARGIN * (stopAt - Date.now()) * bytes) / Math.max(1, ms)
  }

  private async *timed(log: RecentLog): AsyncGenerator<EntryBatch> {
    let last = { bytes: log.part?.mark.offset ?? 0, at: Date.now() }
    for await (const batch of this.reported(this.learning.read(log))) {
      if (!batch.unchanged) {
        this.spent.bytes += batch.bytesRead - last.bytes
        this.spent.ms += Date.now() - last.at
      }
      last = { bytes: batch.bytesRead, at: Date.now() }
      yield batch
    }
  }

  private async *reported(batches: AsyncIterable<EntryBatch>): AsyncGenerator<EntryBatch> {
    for await (const batch of batches) {
      this.onBatch()
      yield batch
    }
  }
}

/** How many logs from the first on fit in so many bytes, and at least one. */
function countWithin(logs: readonly RecentLog[], bytes: number): number {
  let sum = 0
  const tooMany = logs.findIndex((log) => {
    sum += log.bytes
    return sum > bytes
  })
  return tooMany < 0 ? logs.length : Math.max(1, tooMany)
}
