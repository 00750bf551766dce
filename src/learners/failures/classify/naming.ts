// Tells whether an error names a part of a call.

import type { Part, PartKind, Step } from '../../../calls/part.js'
import { tidyPath } from '../../../calls/paths.js'
import { SYSTEM_TOOLS } from '../../../calls/shell/programs.js'
import { constructAt } from '../../../calls/sql/constructs.js'
import type { CauseName } from './causes.js'

/** What an error says of its culprit. */
export interface ErrorInfo {
  cause: CauseName
  line: string
  name?: string
  /** The output that the line is from. */
  output?: string
}

/** Shorter values, like `1` or `no`, turn up in an error by chance. */
const MIN_MENTION_CHARS = 3
const SHORT_ID = /^[a-z]\d$/i
/** `grep:` or `./run.sh: line 4:` names the program that reports the error, not the culprit. */
const REPORTER_PREFIX = /^\S{1,200}?:(?:(?: line)? ?\d+:| (?=.*: )) ?/

export function isNamed(part: Part, { name, line, cause }: ErrorInfo, step: Step): boolean {
  if (name === undefined) return isMentioned(part, line.replace(REPORTER_PREFIX, ''), cause)
  // MySQL's HAVING sees only what was selected, so the table may well have the column.
  if (part.kind === 'column' && line.includes('having clause')) return false
  if (part.kind === 'construct') return constructAt(step.words, name) === part.name
  // `grep` and the like look for no branch or package, and may print a line about the very word that they are given.
  if (cause === 'not-found' && SYSTEM_TOOLS.has(step.words[0] ?? '')) return false
  return [name, trimmed(name)].some((named) => sameName(part.kind, part.name, named) || isInWord(part, named, cause))
}

/** Whether an operand or a value holds the name, as `HEAD:a.txt` and `fast,simd` do, or is a path to it. */
function isInWord({ kind, name }: Part, named: string, cause: CauseName): boolean {
  if (kind !== 'operand' && kind !== 'option') return false
  if (cause === 'no-path') return tidyPath(named).endsWith(`/${tidyPath(name.replaceAll('\\', '/'))}`)
  if (cause === 'bad-value') return kind === 'option' && name.split(',').includes(named)
  return cause === 'not-found' && name.split(/\.{2,3}|[:,]/).includes(named)
}

function sameName(kind: PartKind, written: string, named: string): boolean {
  if (written === named) return true
  switch (kind) {
    case 'flag':
      return written.replace(/^-+/, '') === named.replace(/^-+|=.*/g, '')
    case 'table':
    case 'function':
      // MySQL puts the database in front; PostgreSQL folds the case.
      return `.${named}`.toLowerCase().endsWith(`.${written}`.toLowerCase())
    case 'program':
    case 'column':
      return written.toLowerCase() === named.toLowerCase()
    case 'module':
      return written.startsWith(`${named}.`)
    case 'path':
      return named.replaceAll('\\', '/').endsWith(`/${written.replace(/^\.\//, '')}`)
    case 'operand':
      return named.startsWith(`${written}@`)
    case 'field':
    case 'type':
      return named.endsWith(`/${written}`)
    default:
      return false
  }
}

function isMentioned({ kind, name }: Part, line: string, cause: CauseName): boolean {
  const isPath = cause === 'no-path' || cause === 'is-folder'
  const isShort = name.length < MIN_MENTION_CHARS && !SHORT_ID.test(name)
  if (kind === 'argument' && (isShort || /^(?:[\d.]{1,5}|true|false|null)$/.test(name))) return false
  if (kind === 'function') return cause === 'untranslatable' && mentions(line.toLowerCase(), name.toLowerCase())
  if (!isPath && kind !== 'argument' && kind !== 'operand') return false
  // A path may be reported in full, so it can follow a slash.
  return mentions(line, isPath ? name.replace(/^(?:\.|~)\/|\/$/g, '') : name, isPath)
}

/** Whether the text has the name as a whole word or path. */
export function mentions(text: string, name: string, afterSlash = false): boolean {
  if (name === '' || name === '.') return false
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    const before = text.charAt(at - 1)
    const continues = /^(?:[\p{L}\p{N}_-]|[./][\p{L}\p{N}_.])/u.test(text.slice(at + name.length, at + name.length + 2))
    if (!continues && !/[\p{L}\p{N}_.-]/u.test(before) && (afterSlash || before !== '/')) return true
  }
  return false
}

export function trimmed(name: string): string {
  return name.replace(/[.,:;)]{1,3}$/, '')
}
