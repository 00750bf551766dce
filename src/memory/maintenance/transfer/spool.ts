import { randomUUID } from 'node:crypto'
import { type FileHandle, open, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { messageOf, StoreError } from '../../../events/errors.js'
import { fileChunks, splitLines } from '../../../events/text/read.js'

const BUFFER_CHARS = 256 * 1024

/** Lines of JSON that wait on disk until all have been checked. The file has no name, so even a kill leaves nothing. */
export class Spool<Value> {
  private buffer = ''

  private constructor(private readonly handle: FileHandle) {}

  static async open<Value>(): Promise<Spool<Value>> {
    const file = join(tmpdir(), `hardwon-${randomUUID()}`)
    const handle = await open(file, 'ax+', 0o600).catch(explain)
    await rm(file)
    return new Spool(handle)
  }

  async add(json: string): Promise<void> {
    this.buffer += `${json}\n`
    if (this.buffer.length >= BUFFER_CHARS) await this.flush()
  }

  async *values(): AsyncGenerator<Value> {
    await this.flush()
    const splitter = splitLines(Number.POSITIVE_INFINITY)
    for await (const chunk of fileChunks(this.handle, 0))
      for (const { text = '' } of splitter.push(chunk)) yield JSON.parse(text)
  }

  close(): Promise<void> {
    return this.handle.close()
  }

  private async flush(): Promise<void> {
    await this.handle.appendFile(this.buffer).catch(explain)
    this.buffer = ''
  }
}

function explain(error: unknown): never {
  throw new StoreError(
    `An import needs room for a copy of the export in ${tmpdir()} (${messageOf(error)}). Set TMPDIR to another folder.`,
    { cause: error },
  )
}
