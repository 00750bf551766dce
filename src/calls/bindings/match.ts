// Whether an action is one that a pattern describes.

import type { ActionPattern } from '../../events/bindings.js'
import type { Action, PathAction, SqlAction, ToolAction } from '../actions/action.js'
import { readStatement } from '../actions/sql.js'
import { tokenize } from '../sql/tokens.js'
import { type MatchOptions, matchesCommand } from './command.js'
import { listOf } from './expand.js'
import { matchesFolder, matchesGlobs, matchesNames, matchesTree, matchesWildcard } from './glob.js'

const SUBJECTS = ['run', 'read', 'change', 'create', 'delete', 'commit', 'tool', 'sql'] as const

/** The subjects of a pattern that can describe each kind of action on a path. */
const PATH_SUBJECTS = {
  read: ['read'],
  edit: ['change'],
  create: ['change', 'create'],
  delete: ['change', 'delete'],
  commit: ['commit'],
} as const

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
      return listOf(pattern.run).some((command) => matchesCommand(command, action, { ...options, bare: pattern.bare }))
    case 'tool':
      return matchesTool(listOf(pattern.tool), action)
    case 'sql':
      return listOf(pattern.sql).some((opening) => matchesStatement(opening, action))
    default:
      return PATH_SUBJECTS[action.kind].some((subject) => matchesPath(listOf(pattern[subject]), action))
  }
}

function matchesPath(globs: string[], { kind, path, recursive }: PathAction): boolean {
  if (!recursive) return matchesGlobs(globs, path)
  // Git stages only what has changed, so nothing below a folder is certain to be staged.
  return kind === 'commit' ? matchesGlobs(globs, `${path}/*`) : matchesTree(globs, path)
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

/** A table matches with or without its schema, unless both name one. */
function matchesStatement(opening: string, action: SqlAction): boolean {
  // In quotes, a name with a wildcard is one token.
  const quoted = opening
    .replace(/<[\w ]+>|\.\.\.|…/g, '*')
    .replace(/[\w*]+/g, (name) => (name.includes('*') ? `"${name}"` : name))
  const [wanted] = readStatement(tokenize(quoted))
  if (wanted?.verb !== action.verb || (wanted.object && wanted.object !== action.object)) return false
  return wanted.tables.every((table) => table === '*' || action.tables.some((given) => isSameTable(table, given)))
}

function isSameTable(wanted: string, given: string): boolean {
  const names = given.split('.').reverse()
  return wanted
    .split('.')
    .reverse()
    .every((name, at) => names[at] === undefined || matchesWildcard(name, names[at]))
}
