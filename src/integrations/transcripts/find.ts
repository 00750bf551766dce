import type { Stats } from 'node:fs'
import { access, constants, readdir, realpath, stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join, sep } from 'node:path'
import { InputError } from '../../events/errors.js'
import { fileChunks, openFile, unreadable } from '../../events/text/file-chunks.js'
import { HEAD_BYTES, openText } from '../../events/text/open-text.js'
import { type LogSource, readLog } from './read.js'
import { pass } from './reading/pass.js'
import { parseTime } from './times.js'

/** The logs among some paths, oldest first. */
export interface Selection {
  sources: (LogSource & { bytes: number })[]
  /** Files in a given folder that are not logs. */
  ignored: string[]
}

const STDIN = '-'

/** Finds the logs, and refuses a named file of unknown format before anything is learned. */
export async function selectLogs(paths: readonly string[]): Promise<Selection> {
  const selection: Selection = { sources: [], ignored: [] }
  const found = await findLogs(paths.filter((path) => path !== STDIN))
  const formats = await mapSeveral(found, ({ file }) => detectFormat(file))
  for (const [index, { file, bytes, named }] of found.entries()) {
    if (formats[index]) selection.sources.push({ file, bytes })
    // The reader's refusal names the cause.
    else if (named) await readLog({ file }).next()
    else selection.ignored.push(file)
  }
  if (paths.includes(STDIN)) selection.sources.push({ file: 'standard input', stream: process.stdin, bytes: 0 })
  if (selection.sources.length === 0)
    throw new InputError(`There is no agent log in a known format in ${paths.join(', ') || 'an empty list of paths'}.`)
  return selection
}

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

/** A folder in which a host keeps its logs. */
export interface LogFolder {
  host: string
  folder: string
  files: number
  bytes: number
}

interface Place {
  host: string
  folder: string
  /** The subfolder that holds the logs, where the folder holds other JSON too. */
  within?: string
}

/** The hosts' log folders on this machine that hold any logs. It looks at names and sizes, and opens no log. */
export async function knownLogFolders(env: NodeJS.ProcessEnv = process.env): Promise<LogFolder[]> {
  const visited = new Set<string>()
  const folders: LogFolder[] = []
  for (const { host, folder, within } of placesIn(env)) {
    const tally = { host, folder, files: 0, bytes: 0 }
    for await (const { file, stats } of walk(folder, visited)) {
      const isLog = within
        ? file.slice(folder.length).includes(sep + within + sep)
        : file.includes('.jsonl', folder.length)
      if (!isLog) continue
      tally.files++
      tally.bytes += stats.size
    }
    if (tally.files > 0) folders.push(tally)
  }
  return folders
}

function placesIn(env: NodeJS.ProcessEnv): Place[] {
  // A caller that passes its own environment means that one alone.
  const home = env.HOME || env.USERPROFILE || (env === process.env ? homedir() : undefined)
  const under = (base: string | undefined, ...names: string[]): string | undefined =>
    base ? join(base, ...names) : undefined
  const config = env.XDG_CONFIG_HOME || under(home, '.config')
  const claude = env.CLAUDE_CONFIG_DIR ? [env.CLAUDE_CONFIG_DIR] : [under(home, '.claude'), under(config, 'claude')]
  const codex = env.CODEX_HOME || under(home, '.codex')
  return [
    ...claude.map((base) => ({ host: 'claude-code', folder: under(base, 'projects') })),
    { host: 'codex', folder: under(codex, 'sessions') },
    { host: 'codex', folder: under(codex, 'archived_sessions') },
    { host: 'gemini', folder: under(env.GEMINI_CLI_HOME || home, '.gemini', 'tmp'), within: 'chats' },
  ].filter((place): place is Place => place.folder !== undefined)
}

/** A file that may be a log. */
export interface Found {
  file: string
  /** The path with links resolved, which is the same however the file was reached. */
  real: string
  stats: Stats
}

/** `tool-results` holds the long outputs of Claude Code's tools, which may be any JSON at all. */
const SKIPPED_FOLDERS = new Set(['node_modules', '.git', 'tool-results'])
/** Archives are listed so that the reader can say why it cannot read them. */
const LOG_NAME = /\.(?:jsonl?|ndjson|traj|log)(?:\.\d+)?(?:\.(?:gz|zst))?$/i

/** The files under a folder that are named like logs, in name order. Links are followed, each folder once. */
export async function* walk(folder: string, visited = new Set<string>()): AsyncGenerator<Found> {
  const real = await realpath(folder).catch(() => undefined)
  if (real === undefined || visited.has(real)) return
  visited.add(real)
  const children = await readdir(folder, { withFileTypes: true }).catch(() => [])
  for (const child of children.sort((one, other) => (one.name < other.name ? -1 : 1))) {
    if (SKIPPED_FOLDERS.has(child.name) || (child.isFile() && !LOG_NAME.test(child.name))) continue
    const file = join(folder, child.name)
    const stats = await stat(file).catch(() => undefined)
    if (stats?.isDirectory()) yield* walk(file, visited)
    else if (stats?.isFile() && LOG_NAME.test(child.name)) {
      yield { file, real: child.isSymbolicLink() ? await realpath(file) : join(real, child.name), stats }
    }
  }
}

/** Hides the wait for the disk, and stays far below any limit on open files. */
const AT_ONCE = 8

/** Maps files, a few at a time, keeping their order. */
export async function mapSeveral<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = []
  for (let start = 0; start < items.length; start += AT_ONCE)
    results.push(...(await Promise.all(items.slice(start, start + AT_ONCE).map(work))))
  return results
}
