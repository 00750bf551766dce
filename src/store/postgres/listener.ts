import pg from 'pg'
import type { Address } from './address.js'
import { clientConfig } from './pool.js'
import { socketOf } from './wire.js'

/** The pause before connecting again doubles between these. */
const [MIN_PAUSE_MS, MAX_PAUSE_MS] = [50, 2000]

/** A connection that listens on one channel until it is ended, and comes back whenever it is lost. */
export class Listener {
  /** Settles once it listens, or has failed to for the first time. */
  readonly started: Promise<void>
  private client: pg.Client | undefined
  private retry: NodeJS.Timeout | undefined
  private pauseMs = MIN_PAUSE_MS

  /** `hearer` is called for each connection, and returns what takes that connection's payloads. */
  constructor(
    private readonly address: Address,
    private readonly channel: string,
    private readonly hearer: () => (payload: string) => void,
  ) {
    this.started = this.connect()
  }

  end(): void {
    const { client } = this
    this.client = undefined
    clearTimeout(this.retry)
    if (client) socketOf(client).destroy()
  }

  private async connect(): Promise<void> {
    const client = new pg.Client(clientConfig(this.address))
    const hear = this.hearer()
    this.client = client
    client.on('error', () => this.replace(client)).on('notification', ({ payload = '' }) => hear(payload))
    try {
      await client.connect()
      await client.query(`listen ${client.escapeIdentifier(this.channel)}`)
      // As with SQLite, a subscription alone keeps no process alive.
      socketOf(client).unref()
      this.pauseMs = MIN_PAUSE_MS
    } catch {
      this.replace(client)
    }
  }

  private replace(lost: pg.Client): void {
    if (lost !== this.client) return
    this.end()
    this.retry = setTimeout(() => this.connect(), this.pauseMs).unref()
    this.pauseMs = Math.min(2 * this.pauseMs, MAX_PAUSE_MS)
  }
}
