// The paths that have existed in a scope. A path that an agent made up stays missing, but one that has existed comes
// and goes with branches and builds.

import { posix } from 'node:path'
import { identityOf, type ParsedCall, type Part, part, type Step } from '../../../calls/part.js'
import { isAbsolute } from '../../../calls/paths.js'
import type { Collection } from '../../../store/tables/documents.js'
import type { ScopeStore } from '../../../store/transaction.js'

/** By folder: the names in it that have been read or written. */
const FOLDERS: Collection<{ names: string[] }> = { name: 'folder', empty: () => ({ names: [] }) }
/** A folder with more holds logs or data. The oldest name is dropped first. */
const MAX_NAMES = 400

/** By name: the first few folders in which it has been seen. */
const PLACES: Collection<{ folders: string[] }> = { name: 'places', empty: () => ({ folders: [] }) }
/** A name in more folders than this does not say which file is meant. */
const MAX_PLACES = 3

/** Notes the paths that these steps have shown to exist. */
export async function notePaths(data: ScopeStore, steps: readonly Step[]): Promise<void> {
  for (const { parts } of steps) {
    for (const part of parts)
      if ((part.kind === 'path' || part.kind === 'edit') && !part.implied) await notePath(data, identityOf(part))
  }
}

export async function hasExisted(data: ScopeStore, part: Pick<Part, 'kind' | 'key'>): Promise<boolean> {
  if (part.kind !== 'path') return false
  const path = identityOf(part)
  return (await data.documents.get(FOLDERS, folderId(posix.dirname(path)))).names.includes(posix.basename(path))
}

/** The known paths in the same folder as this one, and those of the same name elsewhere. */
export async function loadPathsNear(
  data: ScopeStore,
  path: string,
): Promise<{ siblings: string[]; namesakes: string[] }> {
  const [folder, name] = [posix.dirname(path), posix.basename(path)]
  const { names } = await data.documents.get(FOLDERS, folderId(folder))
  const { folders } = await data.documents.get(PLACES, folderId(name))
  const namesakes = folders.length > MAX_PLACES ? [] : folders.map((other) => posix.join(other, name))
  return { siblings: names.map((other) => posix.join(folder, other)), namesakes }
}

/** Marks a read of a folder in which files have been seen, so that one such mistake covers every known folder. */
export async function markKnownFolder(data: ScopeStore, parsed: ParsedCall): Promise<ParsedCall> {
  // Only a tool that reads one path has such a part.
  const [step] = parsed.steps
  const file = step?.parts.find(({ kind }) => kind === 'file')
  if (!step || !file) return parsed
  const { names } = await data.documents.get(FOLDERS, folderId(identityOf(file)))
  if (names.length === 0) return parsed
  return { ...parsed, steps: [{ ...step, parts: [part('folder', step.words[0] ?? '', file.name), ...step.parts] }] }
}

async function notePath(data: ScopeStore, path: string): Promise<void> {
  const [folder, name] = [posix.dirname(path), posix.basename(path)]
  if (folder === path) return
  if ((await data.documents.get(FOLDERS, folderId(folder))).names.includes(name)) return
  const { names } = await data.documents.edit(FOLDERS, folderId(folder))
  if (names.push(name) > MAX_NAMES) names.shift()
  if (!isAbsolute(path)) await notePlace(data, name, folder)
  await notePath(data, folder)
}

async function notePlace(data: ScopeStore, name: string, folder: string): Promise<void> {
  const { folders } = await data.documents.edit(PLACES, folderId(name))
  if (folders.length <= MAX_PLACES && !folders.includes(folder)) folders.push(folder)
}

/** Bounded, since it is indexed. */
function folderId(folder: string): string {
  return folder.slice(-300).replaceAll('\0', '')
}
