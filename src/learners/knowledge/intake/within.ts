// Limits what a file teaches to the part of the checkout that the file is for.

import { posix } from 'node:path'
import { listOf, toCheckBinding } from '../../../calls/bindings/expand.js'
import { isAbsolute } from '../../../calls/paths.js'
import { type ActionPattern, type Binding, PATH_SUBJECTS, type Patterns } from '../../../events/bindings.js'
import { digest } from '../../../events/digest.js'
import { type Coverage, isLimited } from '../../../events/instructions/coverage.js'
import type { Knowledge } from '../../../events/knowledge-items.js'

/** The globs, from the top of the checkout, of what a file covers. None if it covers everything. */
export function withinOf({ folder, paths = [] }: Coverage): string[] {
  if (!folder) return paths
  const all = paths.every((glob) => glob.startsWith('!')) ? ['./**', ...paths] : paths
  return all.map((glob) => globFrom(folder, glob))
}

/** The item for one coverage. It gets an id of its own, so the same sentence in two folders is reviewed and ends apart. */
export function limitItem<Item extends Knowledge>(item: Item, coverage: Coverage): Item {
  if (!isLimited(coverage)) return item
  const within = withinOf(coverage)
  const limitId = (id: string): string => digest(id, within).slice(0, id.length)
  return {
    ...item,
    id: limitId(item.id),
    within,
    ...(item.bindings && { bindings: item.bindings.map((binding) => limitBinding(binding, coverage)) }),
    ...(item.kind === 'lesson' && item.procedure && { procedure: limitId(item.procedure) }),
    ...(item.kind === 'procedure' && { lessons: item.lessons.map((lesson) => limitItem(lesson, coverage)) }),
  }
}

/** The binding with `within`, and with its paths and folders taken from the file's folder. */
export function limitBinding(given: Binding, coverage: Coverage): Binding {
  if (!isLimited(coverage)) return given
  const binding = { ...toCheckBinding(given) }
  const { folder } = coverage
  const own = listOf(binding.within)
  binding.within = withinOf(own.length > 0 ? { folder, paths: own } : coverage)
  if (!folder) return binding
  for (const field of ['when', 'after'] as const)
    if (binding[field]) binding[field] = mapPatterns(binding[field], (pattern) => patternFrom(folder, pattern, false))
  for (const field of ['except', 'passed', 'done'] as const)
    if (binding[field]) binding[field] = mapPatterns(binding[field], (pattern) => patternFrom(folder, pattern, true))
  return binding
}

function mapPatterns(patterns: Patterns, change: (pattern: ActionPattern) => ActionPattern): Patterns {
  const one = (each: string | ActionPattern): string | ActionPattern => (typeof each === 'string' ? each : change(each))
  return Array.isArray(patterns) ? patterns.map(one) : one(patterns)
}

/** A nested file's `CHANGELOG.md` may be its own or the repository's, so in a pattern that `spares` a call either will do. */
function patternFrom(folder: string, pattern: ActionPattern, spares: boolean): ActionPattern {
  const moved = { ...pattern }
  for (const subject of PATH_SUBJECTS) {
    const globs = listOf(pattern[subject])
    const here = globs.map((glob) => globFrom(folder, glob))
    if (globs.length > 0) moved[subject] = spares ? [...new Set([...here, ...globs])] : here
  }
  if (pattern.in) moved.in = listOf(pattern.in).map((name) => folderFrom(folder, name))
  return moved
}

function globFrom(folder: string, glob: string): string {
  if (glob.startsWith('!')) return `!${globFrom(folder, glob.slice(1))}`
  if (isAbsolute(glob) || isFromTop(folder, glob)) return glob
  const isAtAnyDepth = !glob.slice(0, -1).includes('/')
  return anchored(posix.join(escapeGlob(folder), isAtAnyDepth ? '**' : '', glob))
}

/** `.` stays the top of the checkout, and `cd web` in web/AGENTS.md means that folder itself. */
function folderFrom(folder: string, name: string): string {
  const bare = name.replace(/^\.\/|\/$/g, '')
  if (bare === '.' || bare === '' || isAbsolute(name) || isFromTop(folder, bare)) return name
  return anchored(posix.join(escapeGlob(folder), `/${folder}`.endsWith(`/${bare}`) ? '' : bare))
}

/** Authors of nested files often write whole paths, such as `packages/web/dist` in packages/web/AGENTS.md. */
function isFromTop(folder: string, path: string): boolean {
  return path.startsWith(`${folder.split('/')[0]}/`)
}

/** A glob with no slash inside it would match at any depth. */
function anchored(glob: string): string {
  return glob === '.' || glob.slice(0, -1).includes('/') ? glob : `./${glob}`
}

function escapeGlob(path: string): string {
  return path.replace(/[*?[\]{}!\\]/g, '\\$&')
}
