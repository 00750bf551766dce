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

/** For a missing folder, it is the file inside that is sought. */
export async function findSimilarPath(data: ScopeStore, part: Part, { parts }: Step): Promise<string | undefined> {
  const isInside = (each: Part): boolean => each.kind === 'path' && !each.implied && each.key.startsWith(`${part.key}/`)
  const missing = identityOf((part.implied && parts.find(isInside)) || part)
  const { siblings, namesakes } = await loadPathsNear(data, missing)
  // If the folder is right, a file of the same name in another is most likely another file.
  const mayHaveMoved = siblings.length === 0 || wordsOfName(posix.parse(missing).name).length >= DISTINCTIVE_WORDS
  const moved = mayHaveMoved ? namesakes.filter((path) => isRespelling(dirname(path), dirname(missing))) : []
  const alike = [...siblings, ...moved].filter((path) => path !== missing && pathLikeness(missing, path) > ALIKE)
  const gone = (await storedRules(data).about(alike.map((path) => partKey('path', path)))).filter(isLive)
  const present = alike.filter((path) => !gone.some((rule) => identityOf(rule.part) === path))
  return clearBest(present, (path) => pathLikeness(missing, path), ALIKE)
}

function dirname(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')))
}
