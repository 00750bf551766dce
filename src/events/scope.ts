import { existsSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import { LRUCache } from 'lru-cache'
import { ROLES, type Role } from './control-events.js'
import { digest } from './digest.js'
import { InputError } from './errors.js'
import { acceptName } from './intake.js'
import { LIMITS } from './limits.js'
import { assumeProject, isHomeOrRoot, isWithin, type LoggedFolder, worktreeAround } from './missing-folders.js'
import { isNetworkRemote, scopeOfRemote } from './remotes.js'
import { findRepository, type Repository } from './repository.js'

/** What is known of where something happened. */
export interface LocationHints extends Partial<LoggedFolder> {
  scope?: string
  /** The repository's remote, when a log names it. */
  remote?: string
}

export interface Located {
  scope: string
  checkout?: string
  /** In place of `checkout`, for a log's folder that is gone. */
  assumedCheckout?: string
  /** The scope is only named after a folder that is gone, so a store may know better. */
  isAssumed?: boolean
}

/** What the disk shows of a folder. */
interface Probed {
  repository?: Repository
  exists: boolean
}

/** A long-lived process must notice a new repository or remote, but need not ask the disk on every call. */
const FRESH_MS = 5000
const MAX_CACHED = 500

/**
 * Returns a function that finds a scope: the one named, else the repository around the folder, else the folder. For a
 * log's folder that is gone, the last is the project's top folder. No answer depends on an earlier one.
 */
export function createLocator(probes: boolean): (where?: LocationHints) => Located {
  const folders = new LRUCache<string, Probed>({
    max: MAX_CACHED,
    ttl: FRESH_MS,
    memoMethod: (folder) => ({ repository: findRepository(folder), exists: existsSync(folder) }),
  })
  const probe = (folder: string): Probed => (probes ? folders.memo(folder) : { exists: false })
  return ({ scope, cwd, remote, start, branch } = {}) => {
    const named = scope == null ? undefined : acceptName(scope, 'scope')
    // An application that names its scope has nothing to do with the folder that it runs in.
    if (named !== undefined && !cwd && !isProxyScope(named)) return { scope: named }
    const folder = cwd || process.cwd()
    const isGone = cwd && start && !probe(cwd).exists
    const found = isGone ? locateMissing({ cwd, start, branch }, probe) : locateExisting(folder, probe)
    const ofRemote = remote && scopeOfLoggedRemote(remote, probe)
    // A log's remote is that of the folder in which its session began, and not of another repository inside that.
    const isNested = cwd && start && found.checkout && probe(cwd).repository?.scope !== probe(start).repository?.scope
    const given = named ?? ((!isNested && ofRemote) || undefined)
    if (given === undefined) return { ...found, scope: acceptName(found.scope, 'scope') }
    const { checkout, assumedCheckout } = found
    return {
      scope: named ?? acceptName(given, 'scope'),
      checkout: cwd || !remote ? checkout : undefined,
      assumedCheckout,
    }
  }
}

function locateExisting(folder: string, probe: (folder: string) => Probed): Located {
  const { repository } = probe(folder)
  return { scope: repository?.scope ?? folder, checkout: repository?.root }
}

function locateMissing(logged: LoggedFolder, probe: (folder: string) => Probed): Located {
  const { repository } = probe(logged.cwd)
  if (repository && !isHomeOrRoot(repository.root)) {
    const top = worktreeAround(logged)?.checkout
    const isRemoved = top !== undefined && isWithin(top, repository.root) && !probe(top).exists
    return { scope: repository.scope, checkout: isRemoved ? top : repository.root }
  }
  const project = assumeProject(logged, (folder) => probe(folder).exists)
  return { scope: project?.folder ?? logged.cwd, assumedCheckout: project?.checkout, isAssumed: true }
}

/** A remote on the disk has the scope of the repository there. A relative one says nothing, away from its checkout. */
function scopeOfLoggedRemote(remote: string, probe: (folder: string) => Probed): string | undefined {
  const name = scopeOfRemote(remote)
  if (isNetworkRemote(remote)) return name
  if (!isAbsolute(name)) return undefined
  const { repository, exists } = probe(name)
  return exists ? repository?.scope : name
}

/** Unlike `user:`, no application has had reason to begin its own scopes with this. */
const USER_PREFIX = 'hardwon:user:'
const PROXY_MARK = ' mcp:'
/** A folder's path or a URL, whose slashes say nothing about which scopes belong together. */
const PATH_OR_URL = /^(?:[/\\]|(?:\.{1,2}|~)[/\\])|[:/]\//
/** Only so many levels of a name are parents, so that a name made of slashes cannot slow a call down. */
const MAX_PARENTS = 8

/** The scope of a person's own rules, such as those of their global CLAUDE.md. It is above all their repositories. */
export function userScope(source: string): string {
  return USER_PREFIX + (USER_PREFIX.length + source.length > LIMITS.nameChars ? digest(source) : source)
}

export function isUserScope(scope: string): boolean {
  return scope.startsWith(USER_PREFIX)
}

/** The scope of the MCP server `name`, when its proxy runs in a repository or a folder. */
export function proxyScope(folderScope: string, name: string): string {
  return folderScope + PROXY_MARK + name
}

export function isProxyScope(scope: string): boolean {
  return scope.indexOf(PROXY_MARK) > 0
}

/** What `proxyScope` was given. */
export function splitProxyScope(scope: string): [folderScope: string, name: string] {
  const at = scope.indexOf(PROXY_MARK)
  return [scope.slice(0, at), scope.slice(at + PROXY_MARK.length)]
}

/** Whether a scope is named after a database, as the SQL gateway's is by default. */
export function isDatabaseScope(scope: string): boolean {
  return /^(?:sqlite:|postgres:\/\/|mongodb:\/\/)/.test(scope)
}

/** The scopes that a name is inside, nearest first: `a/b` and `a` for `a/b/c`, and its repository for a proxy's. */
export function parentScopes(scope: string): string[] {
  if (isUserScope(scope)) return []
  const name = isProxyScope(scope) ? splitProxyScope(scope)[0] : scope
  const levels = PATH_OR_URL.test(name) ? [] : name.split('/').slice(0, -1).slice(0, MAX_PARENTS)
  const parents = levels.map((_, index) => levels.slice(0, index + 1).join('/')).reverse()
  return name === scope ? parents : [name, ...parents]
}

/** A scope, or a function that gives each call's. */
export type ScopeOption<Args extends unknown[] = []> = string | ((...args: Args) => string | undefined)

/** Throws if a function gives no name. Falling back on a default would put several tenants' calls in one scope. */
export function scopeFrom<Args extends unknown[]>(
  option: ScopeOption<Args> | undefined,
  ...args: Args
): string | undefined {
  if (typeof option !== 'function') return option
  const scope = option(...args)
  if (typeof scope !== 'string' || scope === '') throw new InputError('The scope function returned no name.')
  return scope
}

/** The source, role and scopes with which a memory is used. */
export interface Viewpoint {
  /** The scope of things that name none, and the only one that listings cover. By default, the repository around their folder. */
  scope?: string
  /** In place of the repository, for a memory that cannot see its caller's folder. Listings may cover other scopes too. */
  home?: string
  /** The source of things that name none. By default `local`, the store's owner. */
  source?: string
  /** What it may do. By default `owner` for the source `local`, and `agent` for any other. */
  role?: Role
  /** The only scopes that it can read or write, such as `shop` or the family `support/*`. By default all. */
  scopes?: readonly string[]
  /** The folder of things that name none, as far as their scope depends on it. By default the process's. */
  cwd?: string
  /** Whether it is a person's own work, to which their global rules apply. By default, if it has a `cwd` or no `scope`. */
  personal?: boolean
}

/** A viewpoint, checked, with the rest taken from `base`. Another source does not inherit the role. */
export function acceptViewpoint(given: Viewpoint, base: Viewpoint = {}): Viewpoint {
  const name = (field: 'scope' | 'home' | 'source', kind: string = field): string | undefined =>
    given[field] === undefined ? base[field] : acceptName(given[field], kind)
  if (given.role !== undefined && !ROLES.includes(given.role))
    throw new InputError(`A role is one of: ${ROLES.join(', ')}.`)
  return {
    scope: name('scope'),
    home: name('home', 'scope'),
    source: name('source'),
    role: given.role ?? (given.source === undefined ? base.role : undefined),
    scopes: given.scopes ?? base.scopes,
    cwd: given.cwd ?? base.cwd,
    personal: given.personal ?? base.personal,
  }
}

export function isPersonal({ personal, cwd, scope }: Viewpoint): boolean {
  return personal ?? (cwd !== undefined || scope === undefined)
}

/** Fills in missing hints from a viewpoint. A log's remote takes precedence over `home`. */
export function withViewpointDefaults(own: Viewpoint, where: LocationHints = {}): LocationHints {
  const { scope, cwd, remote, start, branch } = where
  return { scope: scope ?? own.scope ?? (remote ? undefined : own.home), cwd: cwd ?? own.cwd, remote, start, branch }
}
