import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path'
import { orUndefined } from './errors.js'
import { isNetworkRemote, scopeOfRemote } from './remotes.js'

/** The repository around a folder. */
export interface Repository {
  /** Shared by its worktrees and clones: `github.com/owner/name`, or with no remote the main checkout's real path. */
  scope: string
  /** The top of the checkout that holds the folder, spelled as the folder was. */
  root: string
}

/** A checkout's real top, and the git folder that it shares with its other worktrees. */
interface Checkout {
  top: string
  shared: string
}

/** Each listed worktree and each neighbouring folder costs a read, on every tool call. */
const MAX_FOLDERS = 128
/** Far above any real git config; a larger file is not read. */
const MAX_FILE_BYTES = 4 * 1024 * 1024
/** Where people and agents keep worktrees inside a checkout. Git forgets a worktree once it is removed. */
const WORKTREE_FOLDER = /^[\\/](?:\.worktrees?|\.trees|worktrees|\.[\w-]+[\\/]worktrees)[\\/][^\\/]+/
const USUAL_DEFAULTS = ['main', 'master']

/** Finds the repository that holds `cwd`, even a deleted `cwd`, from git's own files. Never throws. */
export function findRepository(cwd: string): Repository | undefined {
  return orUndefined(() => (isAbsolute(cwd) ? locate(resolve(cwd)) : undefined))
}

/** The branch that is checked out at the top of a checkout or a worktree. There is none when HEAD is detached. */
export function readBranch(top: string): string | undefined {
  const head = readText(join(gitFolderPointer(top) ?? join(top, '.git'), 'HEAD'))
  // With git's reftable format, this file names `.invalid`, which no branch can be called.
  return /^ref: *refs\/heads\/([^\s.\0][^\s\0]{0,254})$/.exec(head)?.[1]
}

/** The remote that a checkout is named after, as it is written. It may hold credentials. */
export function readRemote(top: string): string | undefined {
  const checkout = checkoutAt(top)
  return checkout && remoteIn(readConfig(checkout.shared))
}

/** Whether a checkout is known to be on another branch than the default: the remote's, else `main` or `master`. */
export function isOnSideBranch(top: string): boolean {
  const [branch, shared] = [readBranch(top), checkoutAt(top)?.shared]
  if (branch === undefined || shared === undefined) return false
  const remoteDefault = /^ref: *refs\/remotes\/origin\/(\S+)$/.exec(
    readText(join(shared, 'refs/remotes/origin/HEAD')),
  )?.[1]
  if (remoteDefault) return branch !== remoteDefault
  const packed = readText(join(shared, 'packed-refs')).split(/\s/)
  const exists = (name: string): boolean =>
    existsSync(join(shared, 'refs/heads', name)) || packed.includes(`refs/heads/${name}`)
  return !USUAL_DEFAULTS.includes(branch) && USUAL_DEFAULTS.some(exists)
}

function locate(cwd: string): Repository | undefined {
  const existing = ancestors(cwd).find((folder) => existsSync(folder))
  if (existing === undefined) return undefined
  const realExisting = realPath(existing)
  const realCwd = join(realExisting, cwd.slice(existing.length))
  const around = firstOf(ancestors(realExisting), checkoutAt)
  const checkout = existing === cwd ? around : (deletedWorktree(realCwd, realExisting, around) ?? around)
  if (!checkout) return undefined
  const spelledTop = holds(realExisting, checkout.top)
    ? resolve(join(existing, checkout.top.slice(realExisting.length)))
    : ancestors(existing).find((folder) => realPath(folder) === checkout.top)
  return {
    scope: scopeOf(checkout.shared, readConfig(checkout.shared)),
    // Through a link into the middle of a checkout, only the real path of its top is known.
    root: spelledTop ?? checkout.top,
  }
}

function checkoutAt(top: string): Checkout | undefined {
  const pointer = gitFolderPointer(top)
  const own = pointer ?? join(top, '.git')
  const listed = pointer && basename(dirname(own)) === 'worktrees' ? '../..' : '.'
  const shared = resolve(own, (pointer && readText(join(own, 'commondir'))) || listed)
  const found = [shared, own, ...(basename(top) === '.git' ? [] : [top])].find(isGitFolder)
  return found === undefined ? undefined : { top, shared: realPath(found) }
}

/** In a worktree or a submodule, `.git` is a file that names the git folder. */
function gitFolderPointer(top: string): string | undefined {
  const pointer = /^gitdir: (.+)/.exec(readText(join(top, '.git')))?.[1]
  return pointer && resolve(top, pointer)
}

function isGitFolder(folder: string): boolean {
  return existsSync(join(folder, 'HEAD')) && existsSync(join(folder, 'objects'))
}

/** A worktree sits inside its repository or beside it, so the neighbours of a deleted folder are asked too. */
function deletedWorktree(cwd: string, existing: string, around: Checkout | undefined): Checkout | undefined {
  const listing = (checkout: Checkout | undefined): Checkout | undefined => {
    const top = checkout && linkedWorktrees(checkout.shared).find((top) => holds(top, cwd) && !holds(top, existing))
    return top ? { top, shared: checkout.shared } : undefined
  }
  if (!around) return firstOf(children(existing), (folder) => listing(checkoutAt(folder)))
  const usualTop = around.top + (WORKTREE_FOLDER.exec(cwd.slice(around.top.length))?.[0] ?? '')
  return listing(around) ?? (holds(usualTop, existing) ? undefined : { top: usualTop, shared: around.shared })
}

function mainCheckout(shared: string, config: Map<string, string>): string | undefined {
  const worktree = config.get('core.worktree')
  if (worktree) return realPath(resolve(shared, worktree))
  return basename(shared) === '.git' && config.get('core.bare') !== 'true' ? dirname(shared) : undefined
}

function linkedWorktrees(shared: string): string[] {
  return children(join(shared, 'worktrees')).flatMap((entry) => {
    const dotGit = readText(join(entry, 'gitdir'))
    return dotGit ? [dirname(resolve(entry, dotGit))] : []
  })
}

function scopeOf(shared: string, config: Map<string, string>, clones: string[] = []): string {
  const home = mainCheckout(shared, config) ?? shared
  // Clones that are each other's remote form a cycle. All of them get the path that sorts first.
  if (clones.includes(home)) return clones.slice(clones.indexOf(home)).sort()[0] ?? home
  const written = remoteIn(config)
  if (!written) return home
  const url = expandAlias(written, shared)
  if (isNetworkRemote(url)) return scopeOfRemote(url) || home
  const path = resolve(home, scopeOfRemote(url).replace(/^~(?=\/|$)/, homedir))
  const source = checkoutAt(path) ?? checkoutAt(`${path}.git`)
  if (source) return scopeOf(source.shared, readConfig(source.shared), [...clones, home])
  // A source that is gone still joins its clones. Any other folder, such as `..`, would join unrelated projects.
  return existsSync(path) ? home : path
}

function remoteIn(config: Map<string, string>): string | undefined {
  return config.get('remote.origin.url') ?? [...config].find(([key]) => /^remote\..*\.url$/.test(key))?.[1]
}

/**
 * Follows `url.BASE.insteadOf` for a short name such as `gh:owner/name`. A remote that names a real host stays as it
 * is, since one person's mirror must not give them another scope than their team's.
 */
function expandAlias(url: string, shared: string): string {
  if (isNetworkRemote(url) && /^[^/]*[.[]/.test(scopeOfRemote(url))) return url
  const { GIT_CONFIG_GLOBAL, XDG_CONFIG_HOME } = process.env
  const usual = [join(XDG_CONFIG_HOME || join(homedir(), '.config'), 'git/config'), join(homedir(), '.gitconfig')]
  const [longest] = [...(GIT_CONFIG_GLOBAL ? [GIT_CONFIG_GLOBAL] : usual), join(shared, 'config')]
    .flatMap(readSettings)
    .filter(([key, alias]) => /^url\..*\.insteadof$/.test(key) && url.startsWith(alias))
    .sort(([, one], [, other]) => other.length - one.length)
  return longest ? longest[0].slice('url.'.length, -'.insteadof'.length) + url.slice(longest[1].length) : url
}

/** The first value of each key. */
function readConfig(shared: string): Map<string, string> {
  const config = new Map<string, string>()
  for (const [key, value] of readSettings(join(shared, 'config'))) if (!config.has(key)) config.set(key, value)
  return config
}

/** Each `section.subsection.key` of a config file, with its value. Includes are not followed. */
function readSettings(file: string): [key: string, value: string][] {
  const settings: [string, string][] = []
  let section = ''
  for (const line of readText(file).split('\n')) {
    const [header = '', name, subsection] = /^\s*\[([\w.-]+)(?:\s+"(.*?)")?\]/.exec(line) ?? []
    if (name) section = name.toLowerCase() + (subsection ? `.${subsection}` : '')
    const [, key, written] = /^\s*([\w-]+)\s*=(.*)/.exec(line.slice(header.length)) ?? []
    const value = written?.replace(/\\(.)|"((?:\\.|[^"\\])*)"?|[#;].*/g, unquote).trim()
    if (value) settings.push([`${section}.${key?.toLowerCase()}`, value])
  }
  return settings
}

function unquote(_match: string, escaped?: string, quoted?: string): string {
  return escaped ?? quoted?.replace(/\\(.)/g, '$1') ?? ''
}

function ancestors(path: string): string[] {
  const folders = [path]
  for (let folder = path; dirname(folder) !== folder; folder = dirname(folder)) folders.push(dirname(folder))
  return folders
}

function holds(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep)
}

function children(folder: string): string[] {
  const names = existsSync(folder) ? (orUndefined(() => readdirSync(folder)) ?? []) : []
  return names.slice(0, MAX_FOLDERS).map((name) => join(folder, name))
}

/** Empty for whatever is not a readable, regular file: reading a pipe would block the hook. */
function readText(path: string): string {
  const stats = orUndefined(() => statSync(path, { throwIfNoEntry: false }))
  if (!stats?.isFile() || stats.size > MAX_FILE_BYTES) return ''
  return orUndefined(() => readFileSync(path, 'utf8').trim()) ?? ''
}

function realPath(path: string): string {
  return orUndefined(() => realpathSync.native(path)) ?? path
}

function firstOf<T>(folders: string[], find: (folder: string) => T | undefined): T | undefined {
  for (const folder of folders) {
    const found = find(folder)
    if (found) return found
  }
  return undefined
}
