import { access, constants, realpath, stat } from 'node:fs/promises'
import { InputError } from '../../events/errors.js'
import { fileChunks, openFile, unreadable } from '../../events/text/file-chunks.js'
import { HEAD_BYTES, openText } from '../../events/text/open-text.js'
import { pass } from './reading/pass.js'
import { mapSeveral } from './several.js'
import { parseTime } from './times.js'
import { type Found, walk } from './walk.js'

/** A file to read as a log. */
export interface LogFile {
  file: string
  bytes: number
  /** Given by the user, not found in a folder. */
  named: boolean
  /** The first time that the log states. */
  startedAt?: string
}

const TIME_FIELD = /"(?:timestamp|startTime|ts|at|created_at|createdAt)"\s{0,8}:\s{0,8}"?(\d[^",}\n]{8,40})/g

/** The given files and the logs under the given folders, each once, oldest session first. */
export async function findLogs(paths: string[]): Promise<LogFile[]> {
  const found = new Map<string, Found & { named: boolean }>()
  for (const path of paths) {
    const stats = await access(path, constants.R_OK)
      .then(() => stat(path))
      .catch((error: unknown) => Promise.reject(unreadable(path, error)))
    if (stats.isDirectory()) {
      for await (const log of walk(path)) if (!found.has(log.real)) found.set(log.real, { ...log, named: false })
    } else {
      const real = await realpath(path).catch(() => path)
      found.set(real, { file: path, real, stats, named: true })
    }
  }
  const dated = await mapSeveral([...found.values()], async ({ file, stats, named }) => {
    // A look into a pipe would use up its bytes.
    const startedAt = stats.isFile() ? await firstTime(file) : undefined
    return {
      log: { file, bytes: stats.size, named, startedAt },
      time: startedAt ? Date.parse(startedAt) : stats.mtimeMs,
    }
  })
  return dated.sort((one, other) => one.time - other.time).map(({ log }) => log)
}

/**
 * The name of a file's format, or undefined when `readLog` would refuse the file (and say why).
 * A pipe can be read only once, so it is left alone and called `stream`.
 */
export async function detectFormat(file: string): Promise<string | undefined> {
  const stats = await stat(file).catch(() => undefined)
  if (stats?.isFIFO() || stats?.isSocket()) return 'stream'
  return peekAt(file, async (bytes) => {
    for await (const { format } of pass(bytes, file, { eager: true })) return format
    return undefined
  })
}

function firstTime(file: string): Promise<string | undefined> {
  return peekAt(file, async (bytes) => {
    const { head } = await openText(bytes, file)
    for (const match of head.toString().matchAll(TIME_FIELD)) {
      const time = parseTime(match[1]?.trim() ?? '')
      if (time) return time
    }
    return undefined
  })
}

async function peekAt(
  file: string,
  look: (bytes: AsyncIterable<Buffer>) => Promise<string | undefined>,
): Promise<string | undefined> {
  try {
    const handle = await openFile(file)
    return await look(fileChunks(handle, 0, HEAD_BYTES)).finally(() => handle.close())
  } catch (error) {
    if (error instanceof InputError) return undefined
    throw error
  }
}
