import { readSync } from 'node:fs'
import { InputError, orUndefined } from '../../../events/errors.js'
import { parseJson } from '../../../events/json.js'

type PipeBinding = { Pipe: new (type: number) => { open(descriptor: number): number } }

/** Hosts send whole files with an edit. Past this, parsing alone would be felt. */
const MAX_INPUT_BYTES = 32 * 1024 * 1024
const CHUNK_BYTES = 64 * 1024
/** A host writes its event as it starts the hook. */
const INPUT_DEADLINE_MS = 2000

/** Standard input, up to its end or to the end of one JSON object, since a host may leave it open. */
export async function readHookInput(): Promise<string> {
  const chunks: Buffer[] = []
  let bytes = 0
  for await (const chunk of makeStdinNonBlocking() ? pollStdin() : process.stdin) {
    bytes += chunk.length
    if (bytes > MAX_INPUT_BYTES) throw new InputError(`The hook's input is larger than ${MAX_INPUT_BYTES} bytes.`)
    chunks.push(chunk)
    // Waiting for the end of a long input costs less than parsing it twice.
    if (bytes <= CHUNK_BYTES && isWholeObject(Buffer.concat(chunks).toString())) break
  }
  return Buffer.concat(chunks).toString()
}

/**
 * Returns whether it worked. Node has no public call for this, and both public ways to read cost more: `process.stdin`
 * loads Node's streams, which makes a hook about a sixth slower, and a blocking read cannot be given up at a deadline.
 */
function makeStdinNonBlocking(): boolean {
  if (process.platform === 'win32') return false
  process.noDeprecation = true
  const legacy = process as unknown as { binding(name: string): PipeBinding }
  return orUndefined(() => new (legacy.binding('pipe_wrap').Pipe)(0).open(0)) === 0
}

async function* pollStdin(): AsyncGenerator<Buffer> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES)
  const giveUpAt = Date.now() + INPUT_DEADLINE_MS
  for (let length = -1; length !== 0; ) {
    try {
      length = readSync(0, buffer)
      yield Buffer.from(buffer.subarray(0, length))
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error
      if (Date.now() > giveUpAt) throw new InputError("The hook's input did not end by its deadline.")
      await new Promise((resolve) => setTimeout(resolve, 1))
    }
  }
}

function isWholeObject(text: string): boolean {
  return text.trimEnd().endsWith('}') && parseJson(text) !== undefined
}
