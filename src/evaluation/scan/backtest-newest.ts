// Gathers as many of the newest sessions as fit in some time, on a second thread while the first learns, and then
// replays over them the rules that are known by then.

import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { InputError } from '../../events/errors.js'
import { type EntryBatch, readLog } from '../../integrations/transcripts/read.js'
import { Backtester } from '../backtest/backtester.js'
import type { DatedRule, RuleBacktest } from '../backtest/tally.js'
import { bytesOf, readUntil } from './budget.js'
import type { RecentLog } from './recent-logs.js'

export interface BacktestJob {
  /** The newest first. */
  logs: RecentLog[]
  scopes?: string[]
  stopAt: number
}

export interface NewestBacktest {
  rules: RuleBacktest[]
  /** Of the logs that were read to their end. */
  bytes: number
}

export interface RunningBacktest {
  results(rules: DatedRule[]): Promise<NewestBacktest>
  /** Must be called, whether or not there were results. */
  stop(): void
}

/** Less is done before a thread would have started. */
const MAX_INLINE_BYTES = 1_000_000

export function startBacktest(job: BacktestJob): RunningBacktest {
  if (bytesOf(job.logs) <= MAX_INLINE_BYTES)
    return { results: (rules) => backtestNewest({ ...job, stopAt: Infinity }, Promise.resolve(rules)), stop() {} }
  const worker = new Worker(new URL('./worker.js', import.meta.url), { workerData: job, execArgv: [] })
  const answer = once(worker, 'message')
  // Its failure is thrown to whoever asks for the results.
  answer.catch(() => {})
  return {
    async results(rules): Promise<NewestBacktest> {
      if (rules.length === 0) return { rules: [], bytes: bytesOf(job.logs) }
      worker.postMessage(rules)
      return (await answer)[0]
    },
    stop: () => void worker.terminate(),
  }
}

export async function backtestNewest(
  { logs, scopes, stopAt }: BacktestJob,
  rules: Promise<DatedRule[]>,
): Promise<NewestBacktest> {
  const backtester = new Backtester({ scopes })
  async function* read(log: RecentLog): AsyncGenerator<EntryBatch> {
    try {
      for await (const batch of readLog(log)) {
        backtester.add(batch.entries)
        yield batch
      }
    } catch (error) {
      // The thread that learns reads the same files, and reports those that it cannot.
      if (!(error instanceof InputError)) throw error
    }
  }
  let bytes = 0
  for await (const log of readUntil(logs, stopAt, read)) bytes += log.bytes
  return { rules: (await backtester.results(await rules)).rules, bytes }
}
