// Checks, just before a hold, that a rule is still written where it came from.

import { dirname, isAbsolute, join, resolve, sep } from 'node:path'
import type { RuleSource } from '../../events/bindings.js'
import { importedPaths, isMissing, pathWithin, readInstructionFile } from '../../events/instructions/files.js'
import { FOLDER_FILES, governedFolder, MAX_IMPORT_DEPTH } from '../../events/instructions/names.js'
import { quoteFinder } from '../../events/instructions/quotes.js'

/** How many files are read in search of the one that imports a source. */
const MAX_IMPORTERS = 50

/** Whether a source still has its quote. Where that cannot be told, the rule goes on holding. */
export async function isStillWritten(source: RuleSource, checkout: string | undefined): Promise<boolean> {
  const state = await lookForQuote(source, checkout)
  return state === 'no file' ? !source.mustExist : state !== 'gone'
}

/**
 * A relative file is looked for in `checkout`, so each clone is judged by its own copy. Sources come from rules files and
 * servers, which must not learn what other files hold, so only a file that a host loads is read.
 */
export async function lookForQuote(
  { file, quote }: RuleSource,
  checkout: string | undefined,
): Promise<'there' | 'gone' | 'no file' | 'unknown'> {
  const path = resolve(checkout ?? '', file)
  const top = checkout !== undefined && pathWithin(checkout, path) !== undefined ? checkout : undefined
  if (top === undefined && !isAbsolute(file)) return 'unknown'
  if (!hasHostName(path) && !(await isImported(path, top))) return 'unknown'
  if (isMissing(path)) return 'no file'
  const text = await readIfAllowed(path, top)
  if (text === undefined) return 'unknown'
  return quoteFinder(text)(quote) === undefined ? 'gone' : 'there'
}

function hasHostName(path: string): boolean {
  const claude = process.env.CLAUDE_CONFIG_DIR
  if (claude && path.endsWith('.md') && pathWithin(join(claude, 'rules'), path) !== undefined) return true
  return governedFolder(path.replaceAll(sep, '/')) !== undefined
}

/** Whether an instruction file in one of the folders above `path`, up to `top`, imports it. */
async function isImported(path: string, top: string | undefined): Promise<boolean> {
  let files = foldersAbove(path, top).flatMap((folder) => FOLDER_FILES.map((name) => join(folder, name)))
  const seen = new Set<string>()
  for (let depth = 0; depth < MAX_IMPORT_DEPTH; depth++) {
    const imported: string[] = []
    for (const file of files) {
      if (seen.size >= MAX_IMPORTERS) return false
      if (seen.has(file) || isMissing(file)) continue
      seen.add(file)
      const paths = importedPaths(file, (await readIfAllowed(file, top)) ?? '')
      if (paths.includes(path)) return true
      imported.push(...paths.slice(0, MAX_IMPORTERS))
    }
    files = imported
  }
  return false
}

function foldersAbove(path: string, top: string | undefined): string[] {
  const folder = dirname(path)
  const isPastTop = top !== undefined && pathWithin(top, folder) === undefined
  return folder === path || isPastTop ? [] : [folder, ...foldersAbove(folder, top)]
}

function readIfAllowed(path: string, top: string | undefined): Promise<string | undefined> {
  return readInstructionFile(path, top).catch(() => undefined)
}
