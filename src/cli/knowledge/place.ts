import { homedir } from 'node:os'
import { isAbsolute } from 'node:path'
import { pathWithin } from '../../events/instructions/files.js'

/** `FILE:LINE`, as short as it can be. It is empty for words that are in no file. */
export function placeOf({ file, line }: { file?: string; line?: number }): string {
  if (!file) return ''
  // Where there is no repository, even the project's own files are known by their full paths.
  const inFolder = isAbsolute(file) && pathWithin(process.cwd(), file)
  return [inFolder || shortPath(file), line].filter(Boolean).join(':')
}

export function shortPath(file: string): string {
  const inHome = file.startsWith(homedir()) && pathWithin(homedir(), file)
  return inHome ? `~/${inHome}` : file
}
