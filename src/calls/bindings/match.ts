// Whether an action is one that a pattern describes.

import { type ActionPattern, SUBJECTS } from '../../events/bindings.js'
import type { Action, PathAction, ToolAction } from '../actions/action.js'
import { type MatchOptions, matchesCommand } from './command.js'
import { listOf } from './expand.js'
import { matchesFolder, matchesGlobs, matchesNames, matchesPaths, matchesWildcard } from './glob.js'
import { matchesStatement } from './statement.js'

/** The subjects of a pattern that can describe each kind of action on a path. */
const SUBJECTS_OF_KIND = {
  read: ['read'],
  edit: ['change'],
  create: ['change', 'create'],
  delete: ['change', 'delete'],
  commit: ['commit'],
} as const
/** What tools leave among a project's files. Removing it changes their folder only for a rule that names it. */
const LEFTOVER = /(?:^|\/)(?:__pycache__|\.\w+_cache|\.DS_Store)(?:\/|$)|\.pyc$|(?:\.\w+|\*)\.(?:bak|orig|rej)$/
const NAMES_LEFTOVER = /cache|DS_Store|\b(?:pyc|bak|orig|rej)\b/

/** The limits on text are left to `matchesText`. An unknown folder or branch is within no limit. */
export function matchesAction(pattern: ActionPattern, action: Action, options: MatchOptions = {}): boolean {
  return isWithinLimits(pattern, action) && (!hasSubject(pattern) || matchesSubject(pattern, action, options))
}

export function hasSubject(pattern: ActionPattern): boolean {
  return SUBJECTS.some((subject) => pattern[subject] !== undefined)
}

/** The names by which a rule may call a tool, in lower case: `mcp__shop__refund` is also `refund` and `mcp__shop`. */
export function toolNames(name: string): string[] {
  const whole = name.toLowerCase()
  const endings = [...whole.matchAll(/__|[./:]|^mcp_(?=[^_])[^_]*_/g)].map((mark) =>
    whole.slice(mark.index + mark[0].length),
  )
  return [whole, ...endings, ...(/^mcp__.+?(?=__)/.exec(whole) ?? [])]
}

function isWithinLimits({ in: folders, branch: branches, args }: ActionPattern, action: Action): boolean {
  const { folder, branch } = action
  if (folders !== undefined && (folder === undefined || !matchesFolder(listOf(folders), folder))) return false
  if (branches !== undefined && (branch === undefined || !matchesNames(listOf(branches), branch))) return false
  return args === undefined || (action.kind === 'tool' && hasArguments(args, action))
}

function matchesSubject(pattern: ActionPattern, action: Action, options: MatchOptions): boolean {
  switch (action.kind) {
    case 'run':
      return listOf(pattern.run).some((command) => matchesCommand(command, action, options, pattern.bare))
    case 'tool':
      return matchesTool(listOf(pattern.tool), action)
    case 'sql':
      return listOf(pattern.sql).some((opening) => matchesStatement(opening, action))
    default:
      // A file that is staged by name has changed, though a program may have written it unseen.
      if (options.asStep && action.kind === 'commit' && matchesPath(listOf(pattern.change), action)) return true
      return SUBJECTS_OF_KIND[action.kind].some((subject) => matchesPath(listOf(pattern[subject]), action))
  }
}

function matchesPath(globs: string[], { kind, path, recursive }: PathAction): boolean {
  if (kind === 'delete' && LEFTOVER.test(path) && !globs.some((glob) => NAMES_LEFTOVER.test(glob))) return false
  // Git stages only what has changed, so nothing in particular below a folder is certain to be staged.
  if (kind === 'commit') return matchesGlobs(globs, recursive ? `${path}/…` : path)
  return recursive || path.includes('*') ? matchesPaths(globs, path, recursive) : matchesGlobs(globs, path)
}

function matchesTool(patterns: string[], { name }: ToolAction): boolean {
  const names = toolNames(name)
  const isNamed = (glob: string): boolean => names.some((each) => matchesNames([glob.toLowerCase()], each))
  const last = patterns.findLast((glob) => isNamed(glob.replace(/^!/, '')))
  return last !== undefined && !last.startsWith('!')
}

/** The place of an item in a list need not be given: `items.sku` stands for `items.0.sku` and `items.1.sku`. */
function hasArguments(wanted: Record<string, string>, { args = {} }: ToolAction): boolean {
  return Object.entries(wanted).every(([field, pattern]) =>
    Object.entries(args).some(
      ([path, value]) =>
        (matchesWildcard(field, path) || field.replaceAll('[]', '') === path.replace(/\.\d+\b/g, '')) &&
        matchesWildcard(String(pattern), value),
    ),
  )
}
