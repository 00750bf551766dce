// Cuts a large log into parts that can be read in any order, so that its latest records need not wait for the rest.

import { InputError } from '../../events/errors.js'
import { fileChunks, openFile, type TextPosition } from '../../events/text/read.js'
import { type EntryBatch, type LogPart, readLog } from './read.js'

/** A log that shows no entry this early says nothing of its project. */
const MAX_OPENING_RECORDS = 200

/** The batch with a log's first entry. Throws if the file is no log. */
export async function readOpening(file: string): Promise<EntryBatch | undefined> {
  let records = 0
  for await (const batch of readLog({ file }, { eager: true })) {
    if (batch.entries.length > 0) return batch
    if (++records === MAX_OPENING_RECORDS) break
  }
  return undefined
}

/**
 * A log's parts of about `partBytes`, in its own order. There are none if it can be read only from its top. Entries cite
 * their lines, so those are counted, and what is left at the time `stopAt` is one part.
 */
export async function splitLog(file: string, partBytes: number, stopAt: number): Promise<LogPart[]> {
  try {
    const { format, cursor } = (await readOpening(file)) ?? {}
    if (!format || !cursor?.mark) return []
    const { lineEnd, context } = cursor.mark
    const starts = await findStarts(file, lineEnd, partBytes, stopAt)
    // A host may name the session and its folder only at the top.
    return starts.map((start, at) => ({
      format,
      mark: { ...start, lineEnd, context: at === 0 ? {} : context },
      end: starts[at + 1]?.offset ?? cursor.file.bytes,
    }))
  } catch (error) {
    // Whoever reads the file reports what is wrong with it.
    if (error instanceof InputError) return []
    throw error
  }
}

async function findStarts(file: string, lineEnd: number, partBytes: number, stopAt: number): Promise<TextPosition[]> {
  const handle = await openFile(file)
  try {
    const { size } = await handle.stat()
    const starts = [{ offset: 0, line: 1 }]
    let [before, line, due] = [0, 1, partBytes]
    for await (const chunk of fileChunks(handle, 0)) {
      for (let at = chunk.indexOf(lineEnd); at >= 0; at = chunk.indexOf(lineEnd, at + 1)) {
        const offset = before + at + 1
        line++
        if (offset < due || offset >= size) continue
        starts.push({ offset, line })
        due = offset + partBytes
      }
      before += chunk.length
      if (Date.now() >= stopAt) break
    }
    return starts
  } finally {
    await handle.close()
  }
}
