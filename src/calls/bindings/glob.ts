// Globs as in .gitignore. They come from files that others wrote, so none is turned into a regular expression: for a
// given glob, the time that a match takes is linear in the length of the path.

import { isExclusion } from '../../events/bindings.js'
import { memoized } from '../../events/memo.js'
import { looksLikeFile } from '../actions/file-change.js'
import { expandBraces } from '../braces.js'
import { HOME_FOLDER, isAbsolute } from '../paths.js'

/** One alternative of a glob, split at its slashes. */
interface Glob {
  segments: string[]
  /** It may describe a path in the checkout, or one outside it. `/x` may do both. */
  inside: boolean
  outside: boolean
}

const FIRST_LITERAL = /^[./*?]*(\w[\w-]+(?:[/.]\w[\w-]*)*)/
const WILDCARD = /[*?[\\]/

/** Whether a path, or a folder above it, matches. The last glob that applies decides, and `!` before one excludes. */
export function matchesGlobs(globs: readonly string[], path: string): boolean {
  // A hook sees each glob once, and most are ruled out without being parsed.
  return decide(
    globs,
    (glob) => path.includes(FIRST_LITERAL.exec(glob)?.[1] ?? '') && parseGlob(glob).some(coversPath(path)),
  )
}

/**
 * The same for the many paths that a shell's glob or a whole folder stands for. They match only what they are sure to
 * include: the folder `src` matches `src/generated/**`, but not `*.lock`, which it may lack.
 */
export function matchesPaths(globs: readonly string[], path: string, recursive = false): boolean {
  const covers = [recursive ? `${path}/…` : path, path.replace(/(?<=[^/])\*$/, '')].map(coversPath)
  const includes = placed(path, (segments, names) => {
    const fixed = segments.slice(
      0,
      segments.findIndex((segment) => WILDCARD.test(segment)),
    )
    const isWhole = recursive || (names.length === fixed.length && looksLikeFile(fixed.join('/')))
    return isWhole && fixed.length > 0 && names.every((name, at) => expandsTo(name, fixed[at]))
  })
  return decide(globs, (glob, excludes) =>
    parseGlob(glob).some((each) => covers.some((test) => test(each)) || (!excludes && includes(each))),
  )
}

/**
 * Whether a command that runs in a folder runs in one of these. `.` is only the top, and any other covers its
 * subfolders.
 */
export function matchesFolder(globs: readonly string[], folder: string): boolean {
  const covers = coversPath(folder)
  return decide(globs, (glob) => (/^(?:\.\/?|\/)$/.test(glob) ? folder === '.' : parseGlob(glob).some(covers)))
}

/** For the names of branches and tools, which match as a whole, and in which a slash is like any other character. */
export function matchesNames(globs: readonly string[], name: string): boolean {
  return decide(globs, (glob) => expandBraces(glob).some((each) => matchesSegment(each, name)))
}

/** Only `*` is special, as in the words of a command. `\*` is a star itself. */
export function matchesWildcard(pattern: string, text: string): boolean {
  if (!pattern.includes('*')) return pattern === text
  return matchesSequence(pattern.match(/\\\*|./gs) ?? [], text, '*', (wanted, given) => wanted.at(-1) === given)
}

/** A list of nothing but exclusions starts from everything. */
function decide(globs: readonly string[], applies: (glob: string, excludes: boolean) => boolean): boolean {
  const last = globs.findLast((glob) => (isExclusion(glob) ? applies(glob.slice(1), true) : applies(glob, false)))
  return last === undefined ? globs.length > 0 && globs.every(isExclusion) : !isExclusion(last)
}

/** The shell's `*` leaves out names that start with a dot. */
function expandsTo(name: string, segment: string | undefined): boolean {
  return segment !== undefined && matchesWildcard(name, segment) && !(name.startsWith('*') && segment.startsWith('.'))
}

function coversPath(path: string): (glob: Glob) => boolean {
  return placed(path, (segments, names) => matchesSequence(segments, names, '**', matchesSegment))
}

/** Applies a test to the globs that can describe a path, given which side of the checkout it is on. */
function placed(path: string, test: (segments: string[], names: string[]) => boolean): (glob: Glob) => boolean {
  const isOutside = isAbsolute(path) || /^\.\.(?:\/|$)/.test(path)
  const spellings = (HOME_FOLDER.test(path) ? [path, path.replace(HOME_FOLDER, '~')] : [path]).map(segmentsOf)
  return (glob) => (isOutside ? glob.outside : glob.inside) && spellings.some((names) => test(glob.segments, names))
}

const parseGlob = memoized((text): Glob[] =>
  expandBraces(text.trim())
    .filter((glob) => glob !== '')
    .map((written) => {
      const glob = written.replace(/^\$HOME\b/, '~').replace(/^[A-Z](?=:\/)/, (drive) => drive.toLowerCase())
      const outside = isAbsolute(glob) || glob.startsWith('../')
      const atAnyDepth = !outside && !glob.slice(0, -1).includes('/')
      const segments = [...(atAnyDepth ? ['**'] : []), ...segmentsOf(glob), '**']
      return { segments, inside: !outside || glob.startsWith('/'), outside }
    }),
)

function segmentsOf(path: string): string[] {
  return path.split('/').filter((name) => name !== '' && name !== '.')
}

/** A name such as `[id]` also matches itself, since frameworks name folders so. */
function matchesSegment(segment: string, name: string): boolean {
  if (segment === name) return true
  return WILDCARD.test(segment) && matchesSequence(tokensOf(segment), name, '*', matchesCharacter)
}

/** An escaped character, a set in brackets, or any one character. */
function tokensOf(segment: string): string[] {
  return segment.match(/\\.|\[[^[\]]+\]|./gs) ?? []
}

function matchesCharacter(token: string, character: string): boolean {
  if (token.length === 1) return token === '?' || token === character
  if (token.startsWith('\\')) return token[1] === character
  const excludes = token[1] === '!' || token[1] === '^'
  const ranges = token.slice(excludes ? 2 : 1, -1).match(/.-.|./gs) ?? []
  return ranges.some((range) => range.charAt(0) <= character && character <= range.slice(-1)) !== excludes
}

/** `star` stands for any run of items. After a mismatch only the latest star takes more, which bounds the work. */
function matchesSequence(
  pattern: ArrayLike<string>,
  items: ArrayLike<string>,
  star: string,
  matches: (wanted: string, given: string) => boolean,
): boolean {
  let next = 0
  let afterStar = -1
  let taken = 0
  for (let at = 0; at < items.length; ) {
    const wanted = pattern[next]
    if (wanted === star) {
      afterStar = ++next
      taken = at
    } else if (wanted !== undefined && matches(wanted, items[at] ?? '')) {
      next++
      at++
    } else if (afterStar < 0) return false
    else {
      next = afterStar
      at = ++taken
    }
  }
  while (pattern[next] === star) next++
  return next === pattern.length
}
