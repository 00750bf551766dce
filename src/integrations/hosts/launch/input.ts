import { readSync } from 'node:fs'
import { InputError } from '../../../events/errors.js'
import { legacyBinding } from './legacy-binding.js'

/** Hosts send whole files with an edit. Past this, parsing alone would be felt. */
const MAX_INPUT_BYTES = 32 * 1024 * 1024
const CHUNK_BYTES = 64 * 1024
const PAUSE_MS = 1
/** A host writes its event as it starts the hook. */
const INPUT_DEADLINE_MS = 2000

type PipeBinding = { Pipe: new (type: number) => { open(descriptor: number): number } }

/** Standard input, up to its end or to the end of one JSON object. It never blocks the process. */
export async function readInput(): Promise<string> {
  const chunks: Buffer[] = []
  let bytes = 0
  for await (const chunk of unblock() ? directChunks() : process.stdin) {
    bytes += chunk.length
    if (bytes > MAX_INPUT_BYTES) throw new InputError(`The hook's input is larger than ${MAX_INPUT_BYTES} bytes.`)
    chunks.push(chunk)
    // Waiting for the end of a long input costs less than parsing it twice.
    if (bytes <= CHUNK_BYTES && isWhole(Buffer.concat(chunks).toString())) break
  }
  return Buffer.concat(chunks).toString()
}

/** Makes standard input non-blocking, as `process.stdin` would. */
function unblock(): boolean {
  const { Pipe } = legacyBinding<PipeBinding>('pipe_wrap')
  try {
    return process.platform !== 'win32' && Pipe !== undefined && new Pipe(0).open(0) === 0
  } catch {
    return false
  }
}

async function* directChunks(): AsyncGenerator<Buffer> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES)
  const giveUpAt = Date.now() + INPUT_DEADLINE_MS
  for (let length = -1; length !== 0; ) {
    try {
      length = readSync(0, buffer)
      yield Buffer.from(buffer.subarray(0, length))
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error
      if (Date.now() > giveUpAt) throw new InputError("The hook's input did not end by its deadline.")
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS))
    }
  }
}

function isWhole(text: string): boolean {
  try {
    return text.trimEnd().endsWith('}') && Boolean(JSON.parse(text))
  } catch {
    return false
  }
}
