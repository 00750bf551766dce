import { once } from 'node:events'
import { existsSync } from 'node:fs'
import type { Worker } from 'node:worker_threads'
import type { MemoryContext } from '../../../ledger/context.js'
import { type ExtractionInput, extractProposals, inputChars } from './proposals.js'
import { loadExtractor, type Proposal } from './propose.js'

/** The rules read this much of the densest text in under 100 ms. */
export const MAX_INLINE_CHARS = 16_000
/** Longer texts have a thread to themselves, so that nobody's prompt queues behind somebody's archive. */
const LONG_CHARS = 200_000
const IDLE_MS = 60_000

/** One thread, which takes its work in turn. It is started when needed, and keeps the process alive only while busy. */
class Lane {
  private worker: Worker | undefined
  private last: Promise<unknown> = Promise.resolve()
  private idle: NodeJS.Timeout | undefined

  run(material: ExtractionInput): Promise<Proposal[]> {
    const result = this.last.then(() => this.ask(material))
    this.last = result.catch(() => this.stop())
    return result
  }

  private async ask(material: ExtractionInput): Promise<Proposal[]> {
    clearTimeout(this.idle)
    const { Worker } = await import('node:worker_threads')
    this.worker ??= new Worker(threadFile(), { execArgv: [] })
    this.worker.ref()
    this.worker.postMessage(material)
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

const LANES = { usual: new Lane(), long: new Lane() }

/** What some text teaches. Where other callers share the process, a long text is read on another thread. */
export async function runExtraction({ isShared }: MemoryContext, material: ExtractionInput): Promise<Proposal[]> {
  const chars = inputChars(material)
  // An application's bundler leaves the thread's file out.
  if (!isShared || chars <= MAX_INLINE_CHARS || !existsSync(threadFile()))
    return extractProposals(await loadExtractor(), material)
  return (chars > LONG_CHARS ? LANES.long : LANES.usual).run(material)
}

function threadFile(): URL {
  return new URL('./thread.js', import.meta.url)
}
