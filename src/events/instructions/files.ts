// Opens instruction files. A repository is other people's text, so its links and imports must stay inside it.

import { realpathSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { InputError } from '../errors.js'
import { readText, unreadable } from '../text/read.js'
import { findImports } from './markup.js'
import { isMarkdownName, MAX_INSTRUCTIONS_BYTES } from './names.js'

/** Reads a file that nobody named. Throws an `InputError` unless it is Markdown and really lies in `checkout`, if given. */
export async function readInstructionFile(path: string, checkout: string | undefined): Promise<string> {
  const real = realPathOf(path)
  if (checkout !== undefined && pathWithin(realPathOf(checkout), real) === undefined)
    throw new InputError(`${path} ${real === path ? 'is' : 'leads'} outside the repository. Name it if you trust it.`)
  if (!isMarkdownName(real)) throw new InputError(`${path} leads to a file that is not Markdown.`)
  // Opening a pipe would wait for ever.
  if (!statSync(real).isFile()) throw new InputError(`${path} is not a regular file.`)
  return readText(path, MAX_INSTRUCTIONS_BYTES)
}

/** The Markdown files that a file imports, whether or not they exist. */
export function importedPaths(path: string, text: string, home = homedir()): string[] {
  return findImports(text)
    .filter(isMarkdownName)
    .map((written) => (written.startsWith('~/') ? join(home, written.slice(2)) : resolve(dirname(path), written)))
}

/** The way from a folder to a path inside it, written with `/`. */
export function pathWithin(folder: string, path: string): string | undefined {
  const way = relative(folder, path)
  return way.split(sep)[0] === '..' || isAbsolute(way) ? undefined : way.replaceAll(sep, '/')
}

/** Whether a file is known to be gone, as opposed to being there or out of reach. */
export function isMissing(path: string): boolean {
  try {
    return !statSync(path)
  } catch (error) {
    return ['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')
  }
}

function realPathOf(path: string): string {
  try {
    return realpathSync(path)
  } catch (error) {
    throw unreadable(path, error)
  }
}
