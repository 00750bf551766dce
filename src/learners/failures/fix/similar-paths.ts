// The known path that a missing one most likely stands for.

import { posix } from 'node:path'
import { wordsOfName } from '../../../calls/family.js'
import { identityOf, type Part, partKey, type Step } from '../../../calls/part.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { isLive } from '../rules/rule.js'
import { storedRules } from '../rules/storage.js'
import { loadPathsNear } from '../state/known-paths.js'
import { ALIKE, clearBest, isRespelling, pathLikeness } from './similarity.js'

/** A name of this many words is seldom given to two files. */
const DISTINCTIVE_WORDS = 3
const TAKES_FOLDERS = /^(?:cd|pushd|ls|find|tree)$/

/** For a missing folder, it is the file inside that is sought. */
export async function findSimilarPath(
  data: ScopeStore,
  part: Part,
  { parts, words }: Step,
): Promise<string | undefined> {
  const isInside = (each: Part): boolean => each.kind === 'path' && !each.implied && each.key.startsWith(`${part.key}/`)
  const missing = identityOf((part.implied && parts.find(isInside)) || part)
  const { siblings, namesakes } = await loadPathsNear(data, missing)
  // If the folder is right, a file of the same name in another is most likely another file.
  const mayHaveMoved = siblings.length === 0 || wordsOfName(posix.parse(missing).name).length >= DISTINCTIVE_WORDS
  const moved = mayHaveMoved ? namesakes.filter((path) => isRespelling(dirname(path), dirname(missing))) : []
  // To a command that takes folders, a folder does not stand for a file, nor a file for a folder.
  const isSameSort = (path: string): boolean =>
    !TAKES_FOLDERS.test(words[0] ?? '') || !posix.extname(path) === !posix.extname(missing)
  // A path that the command has written already would be read from the same wrong folder again.
  const isWritten = (path: string): boolean => words.includes(path) || missing === `${path}/${path}`
  const others = [...siblings, ...moved].filter((path) => path !== missing && !isWritten(path) && isSameSort(path))
  const alike = others.filter((path) => pathLikeness(missing, path) > ALIKE)
  const gone = (await storedRules(data).about(alike.map((path) => partKey('path', path)))).filter(isLive)
  const present = alike.filter((path) => !gone.some((rule) => identityOf(rule.part) === path))
  return clearBest(present, (path) => pathLikeness(missing, path), ALIKE)
}

function dirname(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')))
}
