import { lstatSync } from 'node:fs'
import { digest } from '../../../events/digest.js'
import { InputError } from '../../../events/errors.js'
import type { Places } from '../host.js'
import { type Change, requireUnchanged, withoutHardwon } from './change.js'
import { hookCommands } from './command.js'
import { about, readExact, requireWritable, withBomOf, withoutBom, writeExact } from './files.js'
import { currentPrograms, launchers } from './launchers.js'
import { isWithin, realPath } from './peek.js'
import type { Target } from './places.js'
import { readReceipt, writeReceipt } from './receipts.js'
import { wiringOf } from './wiring.js'

export interface InstallOptions {
  store?: string
  scope?: string
  /** Edit the file that a symbolic link leads to. */
  followLinks?: boolean
}

export interface Installation {
  changes: Change[]
  /** The launchers that are missing or out of date. */
  launchers: { file: string; text: string }[]
}

/** Works out every edit, and writes nothing. One file that cannot be used refuses the whole plan. */
export function planInstall(targets: readonly Target[], places: Places, options: InstallOptions): Installation {
  const changes = targets.map((target) => {
    const commands = hookCommands({ host: target.host.name, store: options.store, scope: options.scope })
    return about(target.file, () => {
      const before = readExact(target.file)
      const after = withBomOf(before, wiringOf(target.host).add(withoutBom(before), commands))
      if (after === before) return { ...target, before, after }
      checkLink(target, places, options)
      requireWritable(target.file)
      return { ...target, before, after }
    })
  })
  const stale = launchers(places.home, currentPrograms()).filter(
    ({ file, text }) => about(file, () => readExact(file)) !== text,
  )
  return { changes, launchers: stale }
}

export function install({ changes, launchers: stale }: Installation, { home }: Places): void {
  requireUnchanged(changes)
  for (const { file, text } of stale) writeExact(file, text, 0o600)
  for (const change of changes) {
    const { file, before, after = '' } = change
    const earlier = readReceipt(home, file)
    if (earlier && before === after) continue
    const bare = withoutHardwon(change, before, earlier)
    const joined = bare !== before && (earlier ? earlier.joined : true)
    const receipt = { file, before: bare, after: digest(after), madeFolder: earlier?.madeFolder, joined }
    // The receipt comes first, so that no edit is ever without one.
    writeReceipt(home, receipt)
    const madeFolder = before === after ? undefined : writeExact(file, after)
    if (madeFolder) writeReceipt(home, { ...receipt, madeFolder })
  }
}

/** A link often leads into a repository of dotfiles; and one that came with a project could lead anywhere. */
function checkLink({ file, level }: Target, { project }: Places, { followLinks }: InstallOptions): void {
  const isLink = lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()
  if (!isLink && (level === 'user' || isWithin(file, project))) return
  if (isLink && readExact(file) === undefined) throw new InputError('it is a symbolic link to nothing')
  if (!followLinks) throw new InputError(`it is a symbolic link to ${realPath(file)} (--follow-links edits that file)`)
}
