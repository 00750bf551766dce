import { randomUUID } from 'node:crypto'
import { InputError, StoreError } from '../../events/errors.js'
import type { Channel } from '../backend.js'
import type { Address } from './address.js'
import type { PostgresDriver } from './driver.js'
import { explain } from './errors.js'
import { Listener } from './listener.js'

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
  /** Any user of a database may listen on any channel, so this is a secret that only the store's tables tell. */
  name = ''
  private readonly sender = randomUUID()
  private serial = 0
  private batch: { parts: string[]; sent: Promise<void> } | undefined
  private lastSent: Promise<unknown> = Promise.resolve()
  private listener: Listener | undefined

  constructor(
    private readonly driver: PostgresDriver,
    private readonly address: Address,
  ) {}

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

  listen(hear: (message: string) => void): () => void {
    const listener = new Listener(this.address, this.name, () => {
      let text = ''
      return (payload) => {
        const [sender, _serial, place, part] = payload.split(' ')
        if (sender === this.sender) return
        text += part
        if (place === 'more') return
        const message = Buffer.from(text, 'base64').toString()
        text = ''
        hear(message)
      }
    })
    this.listener = listener
    this.driver.holdUntil(listener.started)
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
      const session = await this.driver.acquireConnection()
      try {
        await session.ask(NOTIFY, [this.name, parts])
      } catch (error) {
        throw explain(error, this.address.location)
      } finally {
        await this.driver.releaseConnection(session)
      }
    })
    this.lastSent = sent.catch(() => {})
    return { parts, sent }
  }
}
