import { existsSync, readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { Places } from '../host.js'
import { isOwnCommand } from '../own-command.js'
import { type Change, requireUnchanged, withoutHardwon } from './change.js'
import { about, readExact, removeFile, requireWritable, writeExact } from './files.js'
import { currentPrograms, launcherFolder, launchers, WARNED_FILE } from './launchers.js'
import { isSameFile } from './peek.js'
import type { Target } from './places.js'
import { allReceipts, readReceipt, removeReceipt } from './receipts.js'

export interface Removal {
  changes: Change[]
  /** Project files whose hooks someone else put there. They stay unless the project level is asked for. */
  shared: string[]
  /** Files elsewhere that still call Hardwon. The launchers stay for them. */
  remaining: string[]
}

/** Works out every edit, and writes nothing. */
export function planUninstall(targets: readonly Target[], { home }: Places, sharedToo: boolean): Removal {
  const shared: string[] = []
  const changes = targets.flatMap((target) =>
    about(target.file, () => {
      const receipt = readReceipt(home, target.file)
      // Broken settings that Hardwon never touched are none of its business.
      if (!receipt && !mentionsHardwon(target.file)) return []
      const before = readExact(target.file)
      const bare = withoutHardwon(target, before, receipt)
      const isShared = target.level === 'project' && !sharedToo && (!receipt || receipt.joined) && bare !== before
      if (isShared) shared.push(target.file)
      else if (bare !== before) requireWritable(target.file)
      return [{ ...target, before, after: isShared ? before : bare }]
    }),
  )
  const remaining = allReceipts(home)
    .map(({ file }) => file)
    .filter((file) => mentionsHardwon(file) && !changes.some((change) => isSameFile(change.file, file)))
  return { changes, shared, remaining }
}

export function uninstall({ changes, remaining }: Removal, { home }: Places): void {
  requireUnchanged(changes)
  for (const { file, before, after } of changes) {
    if (after === undefined) removeFile(file, readReceipt(home, file)?.madeFolder)
    else if (after !== before) writeExact(file, after)
    removeReceipt(home, file)
  }
  if (remaining.length > 0) return
  for (const { file } of allReceipts(home)) removeReceipt(home, file)
  rmSync(join(launcherFolder(home), WARNED_FILE), { force: true })
  for (const { file } of launchers(home, currentPrograms())) removeFile(file, launcherFolder(home))
}

function mentionsHardwon(file: string): boolean {
  return existsSync(file) && statSync(file).isFile() && isOwnCommand(readFileSync(file, 'utf8'))
}
