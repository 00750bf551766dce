// Finds the logs to read: under the paths that a user gives, or in the folders where hosts keep them.
import type { Dirent, Stats } from 'node:fs'
import { access, constants, readdir, realpath, stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, dirname, join, sep } from 'node:path'
import { InputError } from '../../events/errors.js'
import { fileChunks, openFile, unreadable } from '../../events/text/read.js'
import { isSqlite, openLogText } from './open.js'
import { type LogSource, readLog } from './read.js'
import { parseTime } from './times.js'

/** The logs among some paths, oldest first. */
export interface Selection {
  sources: (LogSource & { bytes: number })[]
  /** Files in a given folder that are not logs. */
  ignored: SkippedFile[]
}

export interface SkippedFile {
  file: string
  /** What follows the file's name in a sentence, such as "is empty". */
  reason: string
}

const STDIN = '-'
/** Hides the wait for the disk, and stays far below any limit on open files. */
const FILES_AT_ONCE = 8
const REASONS_SHOWN = 3

/** Finds the logs, and refuses a named file of unknown format before anything is learned. */
export async function selectLogs(paths: readonly string[]): Promise<Selection> {
  const { files, ignored } = await listFiles(paths.filter((path) => path !== STDIN))
  const selection: Selection = { sources: [], ignored }
  const probed: ProbedFile[] = []
  for (let start = 0; start < files.length; start += FILES_AT_ONCE)
    probed.push(...(await Promise.all(files.slice(start, start + FILES_AT_ONCE).map(probe))))
  for (const { file, stats, named, refusal } of probed.sort((one, other) => one.startedAt - other.startedAt)) {
    if (!refusal) selection.sources.push({ file, bytes: stats.size, inFolder: !named })
    else if (named) throw refusal
    else ignored.push(skippedFile(file, refusal))
  }
  if (paths.includes(STDIN)) selection.sources.push({ file: 'standard input', stream: process.stdin, bytes: 0 })
  if (selection.sources.length === 0) throw noLogsIn(paths, ignored)
  return selection
}

/** The logs under some paths, or those that the caller has selected already. */
export async function toSelection(logs: string | readonly string[] | Selection): Promise<Selection> {
  return typeof logs === 'object' && 'sources' in logs ? logs : selectLogs([logs].flat())
}

export function skippedFile(file: string, { message }: InputError): SkippedFile {
  return {
    file,
    reason: (message.startsWith(`${file} `) ? message.slice(file.length + 1) : message).replace(/\.$/, ''),
  }
}

export function noLogsIn(paths: readonly string[], ignored: readonly SkippedFile[]): InputError {
  const reasons = ignored.slice(0, REASONS_SHOWN).map(({ file, reason }) => ` ${file} ${reason}.`)
  const where = paths.join(', ') || 'an empty list of paths'
  return new InputError(`There is no agent log in a known format in ${where}.${reasons.join('')}`)
}

export interface FoundFile {
  file: string
  /** The path with links resolved, which is the same however the file was reached. */
  real: string
  stats: Stats
  /** Given by the user, not found in a folder. */
  named?: boolean
}

/** The given files and those under the given folders, each once. It opens none of them. */
export async function listFiles(paths: readonly string[]): Promise<{ files: FoundFile[]; ignored: SkippedFile[] }> {
  const ignored: SkippedFile[] = []
  const visited = new Set<string>()
  const found = new Map<string, FoundFile>()
  for (const path of paths) {
    const stats = await access(path, constants.R_OK)
      .then(() => stat(path))
      .catch((error: unknown) => Promise.reject(unreadable(path, error)))
    if (stats.isDirectory()) {
      for await (const log of walk(path, visited, ignored)) if (!found.has(log.real)) found.set(log.real, log)
    } else {
      const real = await realpath(path).catch(() => path)
      found.set(real, { file: path, real, stats, named: true })
    }
  }
  return { files: [...found.values()], ignored }
}

interface ProbedFile extends FoundFile {
  /** The first time that the log states, or else when the file last changed. */
  startedAt: number
  /** Why it is not a log. */
  refusal?: InputError
}

async function probe(found: FoundFile): Promise<ProbedFile> {
  const { file, stats } = found
  const probed: ProbedFile = { ...found, startedAt: stats.mtimeMs }
  // A pipe can be read only once.
  if (!stats.isFile()) return probed
  try {
    probed.startedAt = (await readFirstTime(file)) ?? probed.startedAt
    for await (const _batch of readLog({ file }, { eager: true })) break
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    probed.refusal = error
  }
  return probed
}

const TIME_FIELD =
  /"(?:timestamp|startTime(?:UnixNano)?|start_time(?:_unix_nano)?|ts|at|created_at|createdAt)"\s{0,8}:\s{0,8}"?(\d[^",}\n]{8,40})/g

async function readFirstTime(file: string): Promise<number | undefined> {
  const handle = await openFile(file)
  try {
    if (await isSqlite(handle)) return undefined
    const [first] = timesIn((await openLogText(fileChunks(handle, 0), file)).head.toString())
    return first
  } finally {
    await handle.close()
  }
}

/** The times that a piece of a log states, in milliseconds. */
export function* timesIn(text: string): Generator<number> {
  for (const [, written = ''] of text.matchAll(TIME_FIELD)) {
    const time = parseTime(written.trim())
    if (time) yield Date.parse(time)
  }
}

/** `tool-results` holds the long outputs of Claude Code's tools, which may be any JSON at all. */
const SKIPPED_FOLDERS = new Set(['node_modules', '.git', 'tool-results'])
const LOG_NAME = /\.(?:jsonl?|ndjson|traj|log)(?:\.\d+)?(?:\.(?:gz|zst))?$|^opencode(?:-[\w.-]+)?\.db$/i
/** Claude Code keeps these for each subagent and project. Listed as skipped, they would hide the real problems. */
const HOST_METADATA = /^(?:agent-.+\.meta|sessions-index)\.json$/

/** The files under a folder that are named like logs, in name order. Links are followed, each folder once. */
async function* walk(folder: string, visited: Set<string>, ignored: SkippedFile[] = []): AsyncGenerator<FoundFile> {
  const skip = (path: string) => (error: unknown) => void ignored.push(skippedFile(path, unreadable(path, error)))
  const real = await realpath(folder).catch(() => undefined)
  if (real === undefined || visited.has(real)) return
  visited.add(real)
  const children = await readdir(folder, { withFileTypes: true }).catch(skip(folder))
  const only = soleLogsIn(folder, children ?? [])
  const isLog = (name: string): boolean => (only ?? LOG_NAME).test(name)
  for (const child of (children ?? []).sort((one, other) => (one.name < other.name ? -1 : 1))) {
    if (SKIPPED_FOLDERS.has(child.name) || HOST_METADATA.test(child.name)) continue
    if ((child.isFile() || only) && !isLog(child.name)) continue
    const file = join(folder, child.name)
    const stats = await stat(file).catch(isLog(child.name) ? skip(file) : () => undefined)
    if (stats?.isDirectory()) yield* walk(file, visited, ignored)
    else if (stats?.isFile() && isLog(child.name)) {
      yield { file, real: child.isSymbolicLink() ? await realpath(file) : join(real, child.name), stats }
    }
  }
}

/** These hosts keep their logs beside credentials and the user's files, which must not be opened. */
function soleLogsIn(folder: string, children: readonly Dirent[]): RegExp | undefined {
  const has = (name: string): boolean => children.some((child) => child.name === name)
  if (has('workspace.yaml') && basename(dirname(folder)) === 'session-state') return /^events\.jsonl$/
  return basename(folder) === 'opencode' && (has('opencode.db') || has('auth.json')) ? /^opencode.*\.db$/ : undefined
}

/** A folder in which a host keeps its logs. */
export interface LogFolder {
  host: string
  folder: string
  files: number
  bytes: number
}

/** The hosts' log folders on this machine that hold any logs. It looks at names and sizes, and opens no log. */
export async function knownLogFolders(env: NodeJS.ProcessEnv = process.env): Promise<LogFolder[]> {
  const visited = new Set<string>()
  const folders: LogFolder[] = []
  for (const [host, folder] of hostFolders(env)) {
    if (folder === undefined) continue
    const tally = { host, folder, files: 0, bytes: 0 }
    // The hosts keep other JSON in these folders too.
    const sign = { gemini: `${sep}chats${sep}`, opencode: '.db' }[host] ?? '.jsonl'
    for await (const { file, stats } of walk(folder, visited)) {
      if (!file.includes(sign, folder.length)) continue
      tally.files++
      tally.bytes += stats.size
    }
    if (tally.files > 0) folders.push(tally)
  }
  return folders
}

function hostFolders(env: NodeJS.ProcessEnv): [host: string, folder: string | undefined][] {
  // A caller that passes its own environment means that one alone.
  const home = env.HOME || env.USERPROFILE || (env === process.env ? homedir() : undefined)
  const under = (base: string | undefined, ...names: string[]): string | undefined =>
    base ? join(base, ...names) : undefined
  const config = env.XDG_CONFIG_HOME || under(home, '.config')
  const codex = env.CODEX_HOME || under(home, '.codex')
  return [
    ['claude-code', under(env.CLAUDE_CONFIG_DIR || under(home, '.claude'), 'projects')],
    ['claude-code', under(env.CLAUDE_CONFIG_DIR || under(config, 'claude'), 'projects')],
    ['codex', under(codex, 'sessions')],
    ['codex', under(codex, 'archived_sessions')],
    ['gemini', under(env.GEMINI_CLI_HOME || home, '.gemini', 'tmp')],
    ['copilot', under(env.COPILOT_HOME || under(home, '.copilot'), 'session-state')],
    ['opencode', under(env.XDG_DATA_HOME || under(home, '.local', 'share'), 'opencode')],
    [
      'pi',
      env.PI_CODING_AGENT_SESSION_DIR || under(env.PI_CODING_AGENT_DIR || under(home, '.pi', 'agent'), 'sessions'),
    ],
  ]
}
