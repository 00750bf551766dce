import { LF } from '../../../events/text/read.js'

/** Bytes of the stream, exactly as they came. */
export interface Frame {
  bytes: Buffer
  /** One whole line with its ending, which can be read as a message. */
  whole: boolean
}

/** A longer message is relayed as it arrives, unread, so that the proxy's memory stays bounded. */
export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024

/** Cuts a stream into lines. Joined, the frames are the stream. */
export async function* framesOf(chunks: AsyncIterable<Buffer>, maxBytes = MAX_MESSAGE_BYTES): AsyncGenerator<Frame> {
  let parts: Buffer[] = []
  let length = 0
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(LF, start) + 1 || chunk.length
      const endsLine = chunk[end - 1] === LF
      parts.push(chunk.subarray(start, end))
      length += end - start
      start = end
      if (!endsLine && length <= maxBytes) continue
      yield { bytes: Buffer.concat(parts), whole: length <= maxBytes }
      parts = []
      if (endsLine) length = 0
    }
  }
  if (parts.length > 0) yield { bytes: Buffer.concat(parts), whole: false }
}
