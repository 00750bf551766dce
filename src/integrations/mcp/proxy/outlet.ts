import type { Writable } from 'node:stream'
import { LF } from '../../../events/text/lines.js'

/** One side's input. Writing waits for the reader, and never fails: a side that has gone just gets nothing. */
export class Outlet {
  private midLine = false
  private waiting: Buffer[] = []

  constructor(private readonly stream: Writable) {
    stream.on('error', () => {})
  }

  async relay(bytes: Buffer): Promise<void> {
    this.midLine = bytes.at(-1) !== LF
    const lines = this.midLine ? [] : this.waiting.splice(0)
    await Promise.all([bytes, ...lines].map((each) => this.write(each)))
  }

  /** Sends a line of the proxy's own, but never into the middle of a relayed one. */
  inject(line: Buffer): void {
    if (this.midLine) this.waiting.push(line)
    else void this.write(line)
  }

  private write(bytes: Buffer): Promise<void> {
    return new Promise((resolve) => this.stream.write(bytes, () => resolve()))
  }
}
