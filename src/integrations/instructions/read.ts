// Gives a memory the files that were found, and tells it of those that have gone.

import { existsSync } from 'node:fs'
import { dirname, isAbsolute, resolve } from 'node:path'
import { messageOf } from '../../events/errors.js'
import { isMissing, pathWithin } from '../../events/instructions/files.js'
import type { Instructions } from '../../events/instructions/instructions.js'
import { isMarkdownName } from '../../events/instructions/names.js'
import { isOnSideBranch } from '../../events/repository.js'
import { isUserScope } from '../../events/scope.js'
import type { InstructionsRead } from '../../learners/knowledge/intake/instructions.js'
import { isWritten, type WrittenEvidence } from '../../learners/knowledge/sources.js'
import type { Memory } from '../../memory/memory.js'
import type { FoundInstructions, InstructionsOnDisk, SkippedFile } from './find.js'

/** What all the files together changed. */
export interface InstructionsReport extends InstructionsRead {
  files: InstructionsOnDisk[]
  skipped: SkippedFile[]
  /** The ids of rules whose lines are missing here, and which have not ended since this is not the default branch. */
  keptForOtherBranches: string[]
}

/** A file that the memory refuses is reported, and the rest are read. Throws if it refuses them all. */
export async function readInstructions(memory: Memory, found: FoundInstructions): Promise<InstructionsReport> {
  const files: InstructionsOnDisk[] = []
  const skipped = [...found.skipped]
  const readings: InstructionsRead[] = []
  const refusals: unknown[] = []
  const sideBranch = found.repository !== undefined && isOnSideBranch(found.repository.root)
  const onThisBranch = (given: Instructions): Instructions =>
    sideBranch && given.disk && !isAbsolute(given.file) ? { ...given, disk: { ...given.disk, sideBranch } } : given
  for (const file of found.files) {
    try {
      readings.push(await memory.ingestInstructions(onThisBranch(file)))
      files.push(file)
    } catch (error) {
      if (!(error instanceof Error && ['InputError', 'AccessError'].includes(error.name))) throw error
      refusals.push(error)
      skipped.push({ path: file.disk.path, reason: `${file.disk.path} was refused. ${messageOf(error)}` })
    }
  }
  if (files.length === 0 && refusals.length > 0) throw refusals[0]
  for (const gone of found.isComplete ? await findGoneFiles(memory, found) : []) {
    // A file that is there but no longer loaded would go on holding this branch's calls, so its items end.
    const isDeleted = gone.disk !== undefined && isMissing(gone.disk.path)
    readings.push(await memory.ingestInstructions(isDeleted ? onThisBranch(gone) : gone))
  }
  const kept = sideBranch ? (await memory.writtenRules()).filter(({ gone, origin }) => gone && origin === 'item') : []
  return { files, skipped, keptForOtherBranches: kept.map(({ id }) => id), ...netChanges(readings) }
}

/** The files that items quote, but that were deleted or are no longer loaded, each as an empty text. */
async function findGoneFiles(memory: Memory, found: FoundInstructions): Promise<Instructions[]> {
  const items = [
    ...(await memory.knowledge({ status: 'active' })),
    ...(await memory.knowledge({ status: 'candidate' })),
  ]
  const present = new Set(found.files.flatMap(({ file, global }) => `${global === true} ${file}`))
  const names = await memory.scopes.names()
  const gone = new Map<string, Instructions>()
  for (const { scope, evidence } of items) {
    const global = isUserScope(scope)
    if (!global && scope !== memory.scope) continue
    for (const quote of evidence.filter(isWritten)) {
      const key = `${global} ${quote.file}`
      const path = quote.goneAt || present.has(key) ? undefined : pathHere(quote, names, found)
      if (path !== undefined && hasGone(path, quote, found))
        gone.set(key, { file: quote.file, text: '', global, disk: quote.disk && { ...quote.disk, path } })
    }
  }
  return [...gone.values()]
}

/** Undefined for a file of another repository or another machine, or for a mere name. */
function pathHere(
  { file, disk }: WrittenEvidence,
  scopeNames: string[],
  { repository }: FoundInstructions,
): string | undefined {
  if (isAbsolute(file)) return existsSync(dirname(file)) ? file : undefined
  if (!disk || !repository || !(disk.repository ? [disk.repository] : scopeNames).includes(repository.scope))
    return undefined
  const path = resolve(repository.root, file)
  return pathWithin(repository.root, path) === undefined ? undefined : path
}

function hasGone(path: string, { disk }: WrittenEvidence, { skipped, searched }: FoundInstructions): boolean {
  // A server chooses the names, and must not learn which other files exist.
  if (!isMarkdownName(path)) return false
  if (isMissing(path)) return true
  const isUnreadable = skipped.some((each) => each.path === path && !each.onRequest)
  return disk?.how === 'found' && !isUnreadable && searched.some((folder) => pathWithin(folder, path) !== undefined)
}

/** A rule that moved to another file ends in one reading and is restored in the next, which is no change. */
function netChanges(readings: readonly InstructionsRead[]): InstructionsRead {
  const all = <Field extends keyof InstructionsRead>(field: Field): InstructionsRead[Field][number][] =>
    readings.flatMap((reading): InstructionsRead[Field][number][] => reading[field])
  const idsOf = (field: 'candidates' | 'ended' | 'restored'): Set<string> => new Set(all(field).map(({ id }) => id))
  const [added, ended, restored, dropped] = [idsOf('candidates'), idsOf('ended'), idsOf('restored'), all('dropped')]
  return {
    candidates: all('candidates').filter(({ id }) => !dropped.includes(id)),
    ended: all('ended').filter(({ id }) => !restored.has(id)),
    restored: all('restored').filter(({ id }) => !ended.has(id)),
    dropped: dropped.filter((id) => !added.has(id)),
  }
}
