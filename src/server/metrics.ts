import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client'
import type { MemoryStatus } from '../memory/overview.js'

/** The histogram's buckets, which span a check on SQLite and a rollback. */
const SECONDS = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5, 30]

/** What one process has served, for Prometheus. No label comes from a caller, so their number is bounded. */
export class Metrics {
  private readonly registry = new Registry()
  private readonly requests = new Counter({
    name: 'hardwon_requests_total',
    help: 'Requests, by operation and HTTP status.',
    labelNames: ['operation', 'status'],
    registers: [this.registry],
  })
  private readonly durations = new Histogram({
    name: 'hardwon_request_duration_seconds',
    help: 'The time until a response began, by operation.',
    labelNames: ['operation'],
    buckets: SECONDS,
    registers: [this.registry],
  })

  constructor() {
    collectDefaultMetrics({ register: this.registry })
  }

  observe(operation: string, status: number, ms: number): void {
    this.requests.inc({ operation, status })
    this.durations.observe({ operation }, ms / 1000)
  }

  /** The process's figures, and the store's if it could be read. */
  async render(status: MemoryStatus | undefined): Promise<string> {
    const registry = new Registry()
    const gauge = (name: string, help: string, labelNames: string[] = []): Gauge =>
      new Gauge({ name: `hardwon_${name}`, help, labelNames, registers: [registry] })
    gauge('store_up', 'Whether the store could be read.').set(Number(status !== undefined))
    if (status) {
      for (const [name, help, value] of storeGauges(status)) gauge(name, help).set(value)
      const rules = gauge('rules', 'Failure rules, by status.', ['status'])
      for (const [name, count] of Object.entries(status.rules)) rules.set({ status: name }, count)
    }
    return (await this.registry.metrics()) + (await registry.metrics())
  }
}

/** They are gauges and not counters, since a rollback lowers them. */
function storeGauges(status: MemoryStatus): [name: string, help: string, value: number][] {
  return [
    ['frozen', 'Whether learning is stopped.', Number(status.state === 'frozen')],
    ['events', 'Events in the ledger.', status.events],
    ['calls', 'Calls recorded.', status.calls],
    ['failures', 'Calls that failed.', status.failures],
    ['repeats', 'Failures of a part that had failed before.', status.repeats],
    ['holds', 'Calls held.', status.holds],
    ['wrong_holds', 'Held calls that were run anyway, and worked.', status.overridden.worked],
    ['barred_events', 'Events that the gate kept out.', status.rejected],
    ['pending_reviews', 'Candidates and risky fixes that wait for a reviewer.', status.pendingReviews],
    ['store_bytes', 'The size of the store.', status.store.bytes],
  ]
}
