import { InputError } from '../errors.js'
import { decode, NOT_UTF8 } from './encoding.js'
import { fileChunks, openFile } from './file-chunks.js'
import { openText } from './open-text.js'

/** A file holds bytes that are not UTF-8. */
export class EncodingError extends InputError {}

/** A whole text file, with LF line endings. Throws an `InputError` past `maxBytes`, or if it is not text. */
export async function readText(file: string, maxBytes: number, encoding?: string): Promise<string> {
  const handle = await openFile(file)
  try {
    const text = await openText(fileChunks(handle), file, encoding)
    const parts: Buffer[] = []
    let size = 0
    for await (const chunk of text.chunks) {
      size += chunk.length
      if (size > maxBytes) throw new InputError(`${file} is larger than the limit of ${maxBytes} bytes.`)
      parts.push(chunk)
    }
    const decoded = decode(Buffer.concat(parts))
    if (decoded === undefined) throw new EncodingError(`${file} is ${NOT_UTF8}.`)
    // Binary data, and UTF-16 with no byte order mark, can be valid UTF-8.
    if (decoded.includes('\0')) throw new EncodingError(`${file} holds NUL bytes, so it is binary or ${NOT_UTF8}.`)
    return decoded.replace(/\r\n?/g, '\n')
  } finally {
    await handle.close()
  }
}
