import type { Family } from '../../../calls/part.js'
import { FILE_TOOLS, PATHS, SIZES } from './files.js'
import { SURROUNDINGS, WORK } from './general.js'
import type { Symptom } from './pattern.js'
import { DEPENDENCIES, SHELL, SHELL_VAGUE } from './shell.js'
import { SQL } from './sql.js'
import { ARGUMENTS, LOOKUPS } from './tools.js'

/** For each family, the symptoms to look for. Order matters: the first that shows decides. */
export const SYMPTOMS: Record<Family, Symptom[]> = {
  shell: [...DEPENDENCIES, ...WORK, ...SURROUNDINGS, ...SQL, ...SHELL, ...PATHS, ...SHELL_VAGUE, ...LOOKUPS],
  sql: [...SQL, ...SURROUNDINGS, ...SIZES],
  file: [...FILE_TOOLS, ...SIZES, ...ARGUMENTS.slice(0, -1), ...PATHS, ...SURROUNDINGS, ...ARGUMENTS.slice(-1)],
  json: [...SURROUNDINGS, ...SIZES, ...ARGUMENTS, ...LOOKUPS],
}

/** A command's output may quote anything, so these are tried first, and count only if they name a part of the call. */
export const NAMING_SHELL_SYMPTOMS: Symptom[] = [...SHELL, ...PATHS, ...SQL]
