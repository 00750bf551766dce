import { existsSync, lstatSync, readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { digest } from '../../../events/digest.js'
import { InputError } from '../../../events/errors.js'
import type { Level, Places } from '../host.js'
import { isOwnCommand, isSameFile, isWithin, realPath } from '../host-settings.js'
import { wiringOf } from './editors.js'
import { about, readExact, removeFile, requireWritable, withBomOf, withoutBom, writeExact } from './files.js'
import { currentPrograms, hookCommands, launcherFolder, launchers, WARNED_FILE } from './launchers.js'
import { allReceipts, type Receipt, readReceipt, removeReceipt, writeReceipt } from './receipts.js'
import type { Target } from './targets.js'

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

/** A file as it is and as it will be. No text means no file. */
export interface Change extends Target {
  before: string | undefined
  after: string | undefined
}

/** A change as it is shown. It quotes nothing of the user's settings, which may hold keys. */
export interface ChangeView {
  host: string
  title: string
  level: Level
  file: string
  action: 'create' | 'update' | 'delete' | 'none'
  /** The events that call Hardwon afterwards, or for a removal those that did, and with what. */
  events: string[]
  commands: string[]
}

export function viewOf({ host, level, file, before, after }: Change): ChangeView {
  const [now, then] = [after, before].map((text) => wiringOf(host).inspect(withoutBom(text ?? '')))
  const { events = [], commands = [] } = (now?.events.length ? now : then) ?? {}
  return { host: host.name, title: host.title, level, file, action: actionOf(before, after), events, commands }
}

/** The file without Hardwon: its very bytes from before `init` if nobody has edited it since, else all but our hooks. */
export function withoutHardwon({ host }: Target, text: string | undefined, receipt?: Receipt): string | undefined {
  if (text === undefined) return undefined
  if (receipt?.after === digest(text)) return receipt.before
  return withBomOf(text, wiringOf(host).remove(withoutBom(text), withoutBom(receipt?.before)))
}

/** A person may think for a while between the plan and the yes, and hosts write their own settings. */
export function requireUnchanged(changes: readonly Change[]): void {
  for (const { file, before } of changes) {
    if (about(file, () => readExact(file)) !== before)
      throw new InputError(`${file} has changed meanwhile. Nothing was written; run the command again.`)
  }
}

function actionOf(before: string | undefined, after: string | undefined): ChangeView['action'] {
  if (before === after) return 'none'
  if (before === undefined) return 'create'
  return after === undefined ? 'delete' : 'update'
}
