import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs'

// Reads a SQLite file without SQLite, which gives up at the first bad page. See https://sqlite.org/fileformat2.html.

const MAGIC = 'SQLite format 3\0'
const DEFAULT_PAGE_BYTES = 4096
const LOG = { header: 32, frameHeader: 24 }

/** A database's pages, as the committed part of its write-ahead log leaves them. */
export class Pages {
  readonly size: number
  /** How many there are, or were before the file was cut short. */
  readonly count: number
  /** The schema's `user_version`, if the header is whole. */
  readonly version: number | undefined
  private readonly file: number
  private readonly log: number | undefined
  private readonly logged = new Map<number, number>()

  constructor(path: string) {
    this.file = openSync(path, 'r')
    this.log = existsSync(`${path}-wal`) ? openSync(`${path}-wal`, 'r') : undefined
    const start = bytesAt(this.file, 0, 100)
    const stated = start && isHeader(start) ? start.readUInt16BE(16) : 0
    this.size = stated === 1 ? 65_536 : stated >= 512 && Math.log2(stated) % 1 === 0 ? stated : DEFAULT_PAGE_BYTES
    const committed = this.log === undefined ? undefined : this.readLog(this.log)
    const header = this.header()
    const present = Math.ceil(fstatSync(this.file).size / this.size)
    this.count = committed ?? Math.max(present, Math.min(header?.readUInt32BE(28) ?? 0, 100 * present))
    this.version = header?.readUInt32BE(60)
  }

  /** Pages count from 1. */
  get(number: number): Buffer | undefined {
    const offset = this.logged.get(number)
    if (offset !== undefined) return bytesAt(this.log as number, offset, this.size)
    return number < 1 ? undefined : bytesAt(this.file, (number - 1) * this.size, this.size)
  }

  /** The pages that are no longer in use, and may hold rows as they once were. */
  free(): Set<number> {
    const free = new Set<number>()
    for (let number = this.header()?.readUInt32BE(32) ?? 0; !free.has(number); ) {
      const trunk = this.get(number)
      const leaves = trunk?.readUInt32BE(4) ?? 0
      if (!trunk || 8 + 4 * leaves > this.size) break
      free.add(number)
      for (let leaf = 0; leaf < leaves; leaf++) free.add(trunk.readUInt32BE(8 + 4 * leaf))
      number = trunk.readUInt32BE(0)
    }
    return free
  }

  close(): void {
    closeSync(this.file)
    if (this.log !== undefined) closeSync(this.log)
  }

  private header(): Buffer | undefined {
    const first = this.get(1)
    return first && isHeader(first) ? first : undefined
  }

  /** Returns the number of pages after the last commit. Frames with another salt are left from an earlier log. */
  private readLog(log: number): number | undefined {
    const salt = bytesAt(log, 16, 8)
    const pending = new Map<number, number>()
    let count: number | undefined
    for (let offset = LOG.header; salt; offset += LOG.frameHeader + this.size) {
      const frame = bytesAt(log, offset, LOG.frameHeader + this.size)
      if (!frame?.subarray(8, 16).equals(salt)) break
      pending.set(frame.readUInt32BE(0), offset + LOG.frameHeader)
      if (frame.readUInt32BE(4) === 0) continue
      count = frame.readUInt32BE(4)
      for (const [number, at] of pending) this.logged.set(number, at)
      pending.clear()
    }
    return count
  }
}

function isHeader(bytes: Buffer): boolean {
  return bytes.toString('latin1', 0, MAGIC.length) === MAGIC
}

function bytesAt(file: number, offset: number, length: number): Buffer | undefined {
  const bytes = Buffer.allocUnsafe(length)
  return readSync(file, bytes, 0, length, offset) === length ? bytes : undefined
}
