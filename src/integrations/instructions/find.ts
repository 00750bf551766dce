// Reads what the hosts read: each instruction file once, with its imports, and with what it applies to.

import { realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, resolve } from 'node:path'
import { messageOf, orUndefined } from '../../events/errors.js'
import {
  type Coverage,
  coverageOf,
  isLimited,
  isLoadedOnRequest,
  MAX_COVERS,
} from '../../events/instructions/coverage.js'
import { importedPaths, isMissing, pathWithin, readInstructionFile } from '../../events/instructions/files.js'
import type { Instructions } from '../../events/instructions/instructions.js'
import { isPersonalName, MAX_IMPORT_DEPTH, MAX_INSTRUCTIONS_BYTES } from '../../events/instructions/names.js'
import type { DiskOrigin } from '../../events/knowledge-items.js'
import { findRepository, type Repository } from '../../events/repository.js'
import { readText } from '../../events/text/read.js'
import { globalFolders, listCheckoutFiles, listFolderFiles, listGlobalFiles, MAX_FOLDERS } from './search.js'

/** Where to look. Each is by default the process's own. */
export interface FindOptions {
  cwd?: string
  home?: string
  env?: NodeJS.ProcessEnv
  /** Others can read the store, so the user's global and personal files are left out unless they are named. */
  isStoreShared?: boolean
}

/** A file as `ingestInstructions` takes it. */
export type InstructionsOnDisk = Instructions & Required<Pick<Instructions, 'covers' | 'disk'>>

export interface SkippedFile {
  path: string
  /** A whole sentence, which names the file. */
  reason: string
  /** It was left out because its host loads it only on request, and not because anything is wrong. */
  onRequest?: true
}

export interface FoundInstructions {
  repository?: Repository
  /** The project's folder and the hosts' own. */
  searched: string[]
  files: InstructionsOnDisk[]
  skipped: SkippedFile[]
  /** These are all the files that a host would load here: none was named, and no limit was reached. */
  isComplete: boolean
}

/** How a file was reached. Its imports inherit this, though they keep a coverage of their own. */
interface Route {
  how: DiskOrigin['how']
  global: boolean
  /** The folder that imports and links may not leave. The user's own files have none. */
  bound?: string
  covers?: Coverage[]
  /** The number of imports that led here. */
  depth: number
  /** It is imported by one person's own file, such as CLAUDE.local.md. */
  personal?: boolean
}

const MAX_FILES = 500

/** Reads the named files, or else all that hosts load here. A file that cannot be read is reported, and the rest are read. */
export async function findInstructions(
  named: readonly string[] = [],
  { cwd = process.cwd(), home = homedir(), env = process.env, isStoreShared }: FindOptions = {},
): Promise<FoundInstructions> {
  const repository = findRepository(cwd)
  const checkout = repository?.root
  const folders = globalFolders(home, env)
  const places = { repository, searched: [checkout ?? cwd, ...Object.values(folders)] }
  const loaded = new Collector(repository, home)
  const chosenPaths = named.map((each) => resolve(cwd, each))
  // Naming only the project's files opens none of the user's own.
  const mayBeGlobal = (path: string): boolean =>
    pathWithin(checkout ?? cwd, path) === undefined ||
    Object.values(folders).some((folder) => pathWithin(folder, path) !== undefined)
  if (named.length === 0 || chosenPaths.some(mayBeGlobal))
    for (const path of listGlobalFiles(folders)) await loaded.add(path, { how: 'found', global: true, depth: 0 })
  // A folder that is no checkout may be a home or a whole disk, so nothing below it is searched.
  const { paths, isComplete } = checkout
    ? listCheckoutFiles(checkout)
    : { paths: listFolderFiles(cwd), isComplete: true }
  for (const path of paths) await loaded.add(path, { how: 'found', global: false, bound: checkout ?? cwd, depth: 0 })
  if (!isComplete)
    loaded.stop(checkout ?? cwd, `The search ended after ${MAX_FOLDERS} folders. Name the files that it missed.`)
  if (named.length === 0 && isStoreShared) loaded.withholdOwn()
  if (named.length === 0) return { ...places, ...loaded.result() }

  const chosen = new Collector(repository, home, loaded)
  for (const path of chosenPaths) {
    const global = loaded.get(path)?.global === true
    const bound = global ? undefined : (findRepository(dirname(path))?.root ?? dirname(path))
    await chosen.add(path, { how: 'named', global, bound, depth: 0 })
  }
  return { ...places, ...chosen.result(), isComplete: false }
}

class Collector {
  /** By real path, so that a link and its target are one file. */
  private readonly files = new Map<string, InstructionsOnDisk>()
  private readonly skipped = new Map<string, SkippedFile>()
  /** The real paths of the files that everyone who has the checkout loads. */
  private readonly shared = new Set<string>()
  private isComplete = true

  /** A file that is among `loaded` is taken as it is there, so that naming it changes nothing about its rules. */
  constructor(
    private readonly repository: Repository | undefined,
    private readonly home: string,
    private readonly loaded?: Collector,
  ) {}

  get(path: string): InstructionsOnDisk | undefined {
    return this.files.get(realPath(path))
  }

  result(): Pick<FoundInstructions, 'files' | 'skipped' | 'isComplete'> {
    const skipped = [...this.skipped.values()].filter(({ path }) => !this.get(path))
    return { files: [...this.files.values()], skipped, isComplete: this.isComplete }
  }

  stop(path: string, reason: string): void {
    if (this.isComplete) this.skipped.set(path, { path, reason })
    this.isComplete = false
  }

  withholdOwn(): void {
    for (const [real, { disk }] of this.files) {
      if (this.shared.has(real)) continue
      this.files.delete(real)
      const reason = `${disk.path} is your own, and the store is shared. To send it, name it to \`hardwon knowledge read\`.`
      this.skipped.set(disk.path, { path: disk.path, reason })
    }
  }

  async add(path: string, route: Route): Promise<void> {
    const known = this.get(path)
    if (!known && this.files.size === MAX_FILES)
      return this.stop(path, `Only ${MAX_FILES} files are read at once, so ${path} and those after it were not.`)
    // A global file already holds here, and no project may change what it covers.
    if (known?.global && !route.global) return
    const text = known?.text ?? (await this.read(path, route))
    if (text === undefined) return
    const file = (!route.global && this.wayTo(path)) || path
    const asLoaded = this.loaded?.get(path)
    const own = coverageOf(file, text)
    const covers = asLoaded?.covers ?? (isLimited(own) ? [own] : (route.covers ?? [own]))
    const merged = mergeCovers([...(known?.covers ?? []), ...covers])
    const personal = route.personal || route.global || isPersonalName(file)
    const isNewlyShared = !personal && !this.shared.has(realPath(path))
    if (isNewlyShared) this.shared.add(realPath(path))
    // Imports are followed again only if they would inherit something new, which also ends a cycle.
    if (known && !isNewlyShared && JSON.stringify(merged) === JSON.stringify(known.covers)) return
    const disk = { path, how: route.how, repository: file === path ? undefined : this.repository?.scope }
    const fresh = { file, text, disk, ...(route.global && { global: true }) }
    this.files.set(realPath(path), { ...(known ?? asLoaded ?? fresh), covers: merged })
    if (route.depth === MAX_IMPORT_DEPTH) return
    for (const imported of importedPaths(path, text, this.home).slice(0, MAX_FILES))
      if (!isMissing(imported)) await this.add(imported, { ...route, covers, personal, depth: route.depth + 1 })
  }

  private async read(path: string, { how, bound, depth }: Route): Promise<string | undefined> {
    try {
      if (how === 'named' && depth === 0) return await readText(path, MAX_INSTRUCTIONS_BYTES)
      const text = await readInstructionFile(path, bound)
      if (depth > 0 || !isLoadedOnRequest(path, text)) return text
      this.skipped.set(path, { path, reason: `${path} is loaded only on request.`, onRequest: true })
    } catch (error) {
      this.skipped.set(path, { path, reason: messageOf(error) })
    }
    return undefined
  }

  /** The path from the top of the checkout, even if one of the two is spelled through a link. */
  private wayTo(path: string): string | undefined {
    const top = this.repository?.root
    return top && (pathWithin(top, path) ?? pathWithin(realPath(top), realPath(path)))
  }
}

/** Each once. One that covers everything leaves no other. */
function mergeCovers(covers: readonly Coverage[]): Coverage[] {
  if (!covers.every(isLimited)) return [{}]
  return [...new Map(covers.map((each) => [JSON.stringify(each), each])).values()].slice(0, MAX_COVERS)
}

function realPath(path: string): string {
  return orUndefined(() => realpathSync.native(path)) ?? path
}
