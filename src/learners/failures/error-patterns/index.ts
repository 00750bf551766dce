import type { Family } from '../../../calls/part.js'
import { CONSTRUCTS, MISSING_ARGUMENTS } from './constructs.js'
import { SURROUNDINGS, WORK } from './general.js'
import type { ErrorPattern } from './pattern.js'
import { DEPENDENCIES, SHELL, SHELL_VAGUE } from './shell.js'
import { SQL } from './sql.js'
import { ARGUMENTS, BAD_VALUES, FILE_TOOLS, LOOKUPS, OUT_OF_ORDER, PATHS, SIZES } from './tools.js'

/** For each family, the patterns to look for, in order: the first that matches decides. `ErrorPattern` says how to add one. */
export const ERROR_PATTERNS: Record<Family, ErrorPattern[]> = {
  shell: [
    ...DEPENDENCIES,
    ...WORK,
    ...SURROUNDINGS,
    ...SQL,
    ...SHELL,
    ...PATHS,
    ...MISSING_ARGUMENTS,
    ...SHELL_VAGUE,
    ...LOOKUPS,
  ],
  sql: [...SQL, ...SURROUNDINGS, ...SIZES],
  file: [...FILE_TOOLS, ...SIZES, ...ARGUMENTS, ...PATHS, ...SURROUNDINGS, ...BAD_VALUES],
  json: [...OUT_OF_ORDER, ...SURROUNDINGS, ...SIZES, ...ARGUMENTS, ...BAD_VALUES, ...LOOKUPS],
}

/** A command's output may quote anything, so these are tried first, and count only if they name a part of the call. */
export const NAMING_SHELL_PATTERNS: ErrorPattern[] = [...CONSTRUCTS, ...SHELL, ...PATHS, ...SQL, ...MISSING_ARGUMENTS]
