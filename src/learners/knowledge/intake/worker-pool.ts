import { once } from 'node:events'
import { existsSync } from 'node:fs'
import type { Worker } from 'node:worker_threads'
import type { MemoryContext } from '../../../ledger/context.js'
import type { ExtractionInput, Proposal } from './proposals.js'

/** The rules read this much of the densest text in under 100 ms. */
export const MAX_INLINE_CHARS = 16_000
/** Longer texts go to a second worker, so that a prompt never waits behind an archive. */
const LONG_CHARS = 200_000
const IDLE_MS = 60_000

/** A worker thread with a queue. It starts on demand, and keeps the process alive only while it is busy. */
class ExtractionWorker {
  private worker: Worker | undefined
  private last: Promise<unknown> = Promise.resolve()
  private idle: NodeJS.Timeout | undefined

  run(input: ExtractionInput): Promise<Proposal[]> {
    const result = this.last.then(() => this.send(input))
    this.last = result.catch(() => this.stop())
    return result
  }

  private async send(input: ExtractionInput): Promise<Proposal[]> {
    clearTimeout(this.idle)
    const { Worker } = await import('node:worker_threads')
    this.worker ??= new Worker(workerFile(), { execArgv: [] })
    this.worker.ref()
    this.worker.postMessage(input)
    const [proposals] = await once(this.worker, 'message')
    this.worker.unref()
    this.idle = setTimeout(() => this.stop(), IDLE_MS).unref()
    return proposals
  }

  private stop(): void {
    void this.worker?.terminate()
    this.worker = undefined
  }
}

const WORKERS = { short: new ExtractionWorker(), long: new ExtractionWorker() }

/** Runs the rules. In a process that serves several callers, a long text is read on a worker thread. */
export async function runExtraction({ isShared }: MemoryContext, input: ExtractionInput): Promise<Proposal[]> {
  // Earlier turns are read twice.
  const texts = 'file' in input ? [input] : [...input.earlier, ...input.earlier, ...input.fresh]
  const chars = texts.reduce((sum, { text }) => sum + text.length, 0)
  // The worker's file is missing if an application has bundled this package.
  if (!isShared || chars <= MAX_INLINE_CHARS || !existsSync(workerFile()))
    return (await import('./proposals.js')).extractProposals(input)
  return (chars > LONG_CHARS ? WORKERS.long : WORKERS.short).run(input)
}

function workerFile(): URL {
  return new URL('./worker.js', import.meta.url)
}
