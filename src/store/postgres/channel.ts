import { randomUUID } from 'node:crypto'
import pg from 'pg'
import { InputError, StoreError } from '../../events/errors.js'
import type { Channel } from '../backend.js'
import type { Address } from './address.js'
import type { PostgresConnection } from './connection.js'
import { explain } from './errors.js'
import { clientConfig, socketOf } from './pool.js'

/** A payload must be under 8,000 bytes, with its header. */
const PART_CHARS = 7800
/** Every listener of the store receives every message. */
const MAX_MESSAGE_BYTES = 1024 * 1024
/** Bounds what waits for a slow database: about 30 MB. */
const MAX_WAITING_PARTS = 4000
/** One transaction's notifications arrive together and in order. */
const NOTIFY = 'select pg_notify($1, part) from unnest($2::text[]) as part'

/** Messages between the processes that have one store open, by LISTEN and NOTIFY. */
export class PostgresChannel implements Channel {
  /** Any user of a database may listen on any channel, so the name is a secret, kept in the store's tables. */
  name = ''
  private readonly sender = randomUUID()
  private serial = 0
  private batch: { parts: string[]; sent: Promise<void> } | undefined
  private lastSent: Promise<unknown> = Promise.resolve()
  private listener: Listener | undefined

  constructor(
    private readonly connect: () => Promise<PostgresConnection>,
    private readonly address: Address,
  ) {}

  /** Settles once the latest subscription is in force, or has failed for the first time. */
  get listening(): Promise<void> | undefined {
    return this.listener?.started
  }

  async send(message: string): Promise<void> {
    const bytes = Buffer.from(message)
    if (bytes.length > MAX_MESSAGE_BYTES) throw new InputError(`It is longer than ${MAX_MESSAGE_BYTES} bytes.`)
    this.batch ??= this.nextBatch()
    const { parts, sent } = this.batch
    if (parts.length >= MAX_WAITING_PARTS) throw new StoreError(`The store ${this.address.location} is too far behind.`)
    const text = bytes.toString('base64')
    for (let start = 0; start < text.length; start += PART_CHARS) {
      const end = start + PART_CHARS
      // PostgreSQL drops a payload that repeats another of its transaction, hence the serial number.
      parts.push([this.sender, this.serial++, end < text.length ? 'more' : 'last', text.slice(start, end)].join(' '))
    }
    return sent
  }

  listen(onMessage: (message: string) => void): () => void {
    const listener = new Listener(this.address, this.name, () => {
      let text = ''
      return (payload) => {
        const [sender, _serial, place, part] = payload.split(' ')
        if (sender === this.sender) return
        text += part
        if (place === 'more') return
        const message = Buffer.from(text, 'base64').toString()
        text = ''
        onMessage(message)
      }
    })
    this.listener = listener
    return () => listener.end()
  }

  async close(): Promise<void> {
    this.listener?.end()
    await this.lastSent
  }

  /** One batch is on its way at a time, which keeps messages in order. */
  private nextBatch(): { parts: string[]; sent: Promise<void> } {
    const parts: string[] = []
    const sent = this.lastSent.then(async () => {
      this.batch = undefined
      const connection = await this.connect()
      try {
        await connection.query(NOTIFY, [this.name, parts])
      } catch (error) {
        throw explain(error, this.address.location)
      } finally {
        await connection.release()
      }
    })
    this.lastSent = sent.catch(() => {})
    return { parts, sent }
  }
}

/** The pause before connecting again doubles between these. */
const [MIN_PAUSE_MS, MAX_PAUSE_MS] = [50, 2000]

/** A connection that listens on one channel until it is ended, and comes back whenever it is lost. */
class Listener {
  /** Settles once it listens, or has failed to for the first time. */
  readonly started: Promise<void>
  private client: pg.Client | undefined
  private retry: NodeJS.Timeout | undefined
  private pauseMs = MIN_PAUSE_MS

  /** `createHandler` is called for each connection, and returns the handler of that connection's payloads. */
  constructor(
    private readonly address: Address,
    private readonly channel: string,
    private readonly createHandler: () => (payload: string) => void,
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
    const handle = this.createHandler()
    this.client = client
    client.on('error', () => this.replace(client)).on('notification', ({ payload = '' }) => handle(payload))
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
