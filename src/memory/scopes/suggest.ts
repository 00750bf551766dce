// Which scopes look like one project. It is only advice: a person decides, since a merge cannot be undone.

import { isAbsolute, tidyPath } from '../../calls/paths.js'
import { quote } from '../../calls/shell/quote.js'
import { AccessError } from '../../events/errors.js'
import { holdsProjects, isWithin } from '../../events/missing-folders.js'
import { isNamedAfter } from '../../events/remotes.js'
import { findRepository, readRemote } from '../../events/repository.js'
import { isProxyScope } from '../../events/scope.js'
import type { Memory } from '../memory.js'
import type { ScopeView } from './list.js'

export interface Suggestion {
  into: string
  from: { name: string; reason: keyof typeof REASONS }[]
  /** Makes the merge. */
  command: string
}

/** The current folder's repository. */
interface Here {
  scope: string
  root: string
  remote?: string
}

type Project = Pick<ScopeView, 'name' | 'checkouts'>
type Link = { into: string; reason: keyof typeof REASONS }

export const REASONS = {
  remote: "is an earlier name for this repository's remote",
  checkout: 'was used in the same checkout',
  subfolder: 'is a folder inside it',
  name: 'is a folder of the same name',
} as const

const HOST_FIRST = /^[\w-]+(?:\.[\w-]+)+(?:\/|$)/

/** `views` has the latest in use first. */
export function suggestMerges(memory: Memory, views: readonly ScopeView[], cwd = process.cwd()): Suggestion[] {
  const root = memory.namedScope === undefined ? findRepository(cwd)?.root : undefined
  return groupScopes(views, root === undefined ? undefined : { scope: memory.scope, root, remote: readRemote(root) })
}

/** The scopes that this folder's project had before, and whose rules no longer apply in it. */
export async function findLeftBehind(memory: Memory, cwd?: string): Promise<Suggestion | undefined> {
  const views = await memory.scopes
    .list()
    .catch((error: unknown) => (error instanceof AccessError ? [] : Promise.reject(error)))
  const own = suggestMerges(memory, views, cwd).find(({ into }) => into === memory.scope)
  const likely = own?.from.filter(({ reason }) => reason !== 'name') ?? []
  return likely.length > 0 ? toSuggestion(memory.scope, likely) : undefined
}

export function describeLeftBehind({ from, into }: Suggestion): string {
  const others = from.length > 1 ? ` and ${from.length - 1} more` : ''
  return `What was learned under ${from[0]?.name}${others} does not apply here, in the scope ${into}.`
}

function groupScopes(views: readonly ScopeView[], here: Here | undefined): Suggestion[] {
  const ownCheckouts = views.find(({ name }) => name === here?.scope)?.checkouts ?? []
  const own = here && { name: here.scope, checkouts: [tidyPath(here.root), ...ownCheckouts] }
  const others = views.filter(({ name }) => name !== here?.scope && !isProxyScope(name))
  // An application's own names are left alone. Of two scopes, the one that comes first here receives the other.
  const projects: Project[] = [
    ...(own ? [own] : []),
    ...others.filter(({ name }) => HOST_FIRST.test(name)),
    ...others.filter(({ name }) => isAbsolute(name)).sort((a, b) => a.name.length - b.name.length),
  ]
  const links = new Map<string, Link>()
  for (const { name } of others)
    if (here?.remote && isNamedAfter(name, here.remote, here.root))
      links.set(name, { into: here.scope, reason: 'remote' })
  for (const [at, project] of projects.entries()) {
    const link = links.get(project.name) ?? findLink(project, projects.slice(0, at))
    if (link) links.set(project.name, { ...link, into: links.get(link.into)?.into ?? link.into })
  }
  return [...new Set([...links.values()].map(({ into }) => into))].map((target) =>
    toSuggestion(
      target,
      [...links].flatMap(([name, { into, reason }]) => (into === target ? { name, reason } : [])),
    ),
  )
}

function findLink(project: Project, earlier: Project[]): Link | undefined {
  const { name, checkouts } = project
  const folders = foldersOf(project)
  // Two remotes with different names are two projects, even if one was cloned where the other had been.
  const mayBeOne = (other: Project): boolean => isAbsolute(name) || lastName(name) === lastName(other.name)
  const sharing = earlier.find((other) => mayBeOne(other) && foldersOf(other).some((top) => folders.includes(top)))
  if (sharing) return { into: sharing.name, reason: 'checkout' }
  if (!isAbsolute(name)) return undefined
  // A folder that was seen as a checkout is a repository of its own.
  const holding = earlier.find((other) => foldersOf(other).some((top) => isWithin(tidyPath(name), top)))
  if (holding && checkouts.length === 0) return { into: holding.name, reason: 'subfolder' }
  const [namesake, second] = earlier.filter(
    (other) => !isAbsolute(other.name) && lastName(other.name) === lastName(name),
  )
  return namesake && !second ? { into: namesake.name, reason: 'name' } : undefined
}

function foldersOf({ name, checkouts }: Project): string[] {
  return [...checkouts, ...(isAbsolute(name) ? [tidyPath(name)] : [])].filter((folder) => !holdsProjects(folder))
}

function lastName(scope: string): string {
  return scope.replace(/^.*[\\/]/s, '').toLowerCase()
}

function toSuggestion(into: string, from: Suggestion['from']): Suggestion {
  const names = [...from.map(({ name }) => name), into]
  return { into, from, command: `hardwon scopes merge ${names.map(quote).join(' ')}` }
}
