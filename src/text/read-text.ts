import { InputError } from '../errors.js'
import { decode, looksBinary } from './encoding.js'
import { fileChunks, openFile } from './file-chunks.js'
import { openText } from './open-text.js'

/** A whole text file, however it was saved, with LF line endings. Throws an `InputError` past `maxBytes`. */
export async function readText(file: string, maxBytes: number): Promise<string> {
  const handle = await openFile(file)
  try {
    const text = await openText(fileChunks(handle), file)
    if (looksBinary(text.head)) throw new InputError(`${file} holds binary data, not text.`)
    const parts: Buffer[] = []
    let size = 0
    for await (const chunk of text.chunks) {
      size += chunk.length
      if (size > maxBytes) throw new InputError(`${file} is larger than the limit of ${maxBytes} bytes.`)
      parts.push(chunk)
    }
    return decode(Buffer.concat(parts)).replace(/\r\n?/g, '\n')
  } finally {
    await handle.close()
  }
}
