import { on } from 'node:events'
import { existsSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { setImmediate } from 'node:timers/promises'
import { InputError } from '../../../events/errors.js'
import type { Delivery, Job } from './in-turn.js'

/** What the thread sends: batches, and at the end the message of an `InputError` if there was one. */
export type Report = Delivery | { refusal: string | undefined }

/** Below this, starting a thread costs about what it saves. */
const LEAST_BYTES = 16 * 1024 * 1024
/** Enough that the thread is rarely waited for. Each may hold some megabytes. */
const BATCHES_AHEAD = 3
/** Parsed records die young, so a larger nursery would only add to the resident memory. */
const NURSERY_MB = 8

function threadFile(): URL {
  return new URL('./thread.js', import.meta.url)
}

/** Whether reading on a thread would pay, and can be done: a pipe has no size, and a bundler leaves the thread out. */
export function canReadAhead(jobs: readonly Job[]): boolean {
  const unread = jobs.reduce((sum, { bytes, resume }) => sum + Math.max(0, bytes - (resume?.offset ?? 0)), 0)
  const areFiles = jobs.every(({ bytes, stream }) => bytes > 0 && !stream)
  return areFiles && unread >= LEAST_BYTES && availableParallelism() > 1 && existsSync(threadFile())
}

/** As `readInTurn`, but the logs are read and parsed on another thread, a few batches ahead of the caller. */
export async function* readAhead(jobs: readonly Job[]): AsyncGenerator<Delivery> {
  const { Worker } = await import('node:worker_threads')
  const thread = new Worker(threadFile(), {
    workerData: jobs,
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: NURSERY_MB },
  })
  try {
    for (let asked = 0; asked < BATCHES_AHEAD; asked++) thread.postMessage('more')
    for await (const [report] of on(thread, 'message') as AsyncIterable<[Report]>) {
      if ('refusal' in report) {
        if (report.refusal) throw new InputError(report.refusal)
        return
      }
      thread.postMessage('more')
      // Messages that keep coming are delivered in one go, and would keep the caller's timers and sockets waiting.
      await setImmediate()
      yield report
    }
  } finally {
    await thread.terminate()
  }
}
