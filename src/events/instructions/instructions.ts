import { resolve } from 'node:path'
import type { DiskOrigin } from '../knowledge-items.js'
import { findRepository, isOnSideBranch } from '../repository.js'
import type { Located } from '../scope.js'
import type { Coverage } from './coverage.js'
import { pathWithin, readInstructionFile } from './files.js'

/** An instruction file, such as AGENTS.md. */
export interface Instructions {
  /** Its name, for the evidence: from the top of the checkout, or absolute outside it. */
  file: string
  text: string
  /** What its rules are for. By default what its name and its front matter say. A file that is imported may have several. */
  covers?: Coverage[]
  /** It is one of the user's own files, so its items go to their own scope and hold in every repository. */
  global?: boolean
  /** Set if it was read from the disk. Its rules then hold only while the file has their words. */
  disk?: DiskOrigin & {
    /** Absolute. */
    path: string
    /** Its checkout is not on the default branch, which may still have a line that is missing here. */
    sideBranch?: boolean
  }
}

/**
 * Marks the instructions as being on the disk, if the caller's checkout has that very text under that name. Otherwise
 * the name is only a label, and a file that happens to have it says nothing about these rules.
 */
export async function locateOnDisk(given: Instructions, memory: { locate(): Located }): Promise<Instructions> {
  if (typeof given?.file !== 'string' || typeof given.text !== 'string' || given.disk || given.global) return given
  const { checkout } = memory.locate()
  if (checkout === undefined) return given
  const path = resolve(checkout, given.file)
  const file = pathWithin(checkout, path)
  const saved = file && (await readInstructionFile(path, checkout).catch(() => undefined))
  const isSame = saved?.trim() === given.text.replace(/\r\n?/g, '\n').trim()
  if (!file || !isSame) return given
  const repository = findRepository(checkout)?.scope
  return { ...given, file, disk: { path, how: 'named', repository, sideBranch: isOnSideBranch(checkout) } }
}
