import { existsSync, lstatSync, readFileSync, rmSync, statSync } from 'node:fs'
import { digest } from '../../../events/digest.js'
import { InputError } from '../../../events/errors.js'
import { skillText } from '../../skill/text.js'
import type { Places, SettingsLevel } from '../host.js'
import { isOwnCommand, isSameFile, isWithin, LEVELS, realPath } from '../host-settings.js'
import { HOSTS } from '../index.js'
import { storeOptions } from './commands.js'
import { settingsEditor } from './editors.js'
import { namingFile, readExact, removeFile, requireWritable, withBomOf, withoutBom, writeExact } from './files.js'
import { currentPrograms, launcherFolder, launchers, launcherTraces } from './launchers.js'
import { type Receipt, readAllReceipts, readReceipt, removeReceipt, writeReceipt } from './receipts.js'
import { installSkills, planSkillRemoval, planSkills, removeSkills, type SkillChange } from './skills.js'
import { findSettingsFiles, type SettingsFile } from './targets.js'

interface InstallOptions {
  store?: string
  scope?: string
  /** Edit the file that a symbolic link leads to. */
  followLinks?: boolean
}

export interface InstallPlan {
  changes: FileChange[]
  /** The launchers that are missing or out of date. */
  launchers: { file: string; text: string }[]
  skill: { text: string; changes: SkillChange[] }
}

export interface UninstallPlan {
  changes: FileChange[]
  /** Project files whose hooks someone else put there. They stay unless the project level is asked for. */
  shared: string[]
  /** Files elsewhere that still call Hardwon. The launchers stay for them. */
  remaining: string[]
  skills: SkillChange[]
}

/** A file as it is and as it will be. Undefined text stands for no file. */
export interface FileChange extends SettingsFile {
  before: string | undefined
  after: string | undefined
}

/** A change as it is shown. It quotes nothing of the user's settings, which may hold keys. */
export interface FileChangeView {
  host: string
  title: string
  level: SettingsLevel
  file: string
  action: 'create' | 'update' | 'delete' | 'none'
  /** The events that call Hardwon afterwards, or for a removal those that did, and with what. */
  events: string[]
  commands: string[]
}

/** Works out every edit, and writes nothing. One file that cannot be used refuses the whole plan. */
export function planInstall(targets: readonly SettingsFile[], places: Places, options: InstallOptions): InstallPlan {
  const text = skillText(storeOptions(options))
  const changes = targets.map((target) => {
    return namingFile(target.file, () => {
      const before = readExact(target.file)
      const after = withBomOf(before, settingsEditor(target.host).add(withoutBom(before), options))
      if (after === before) return { ...target, before, after }
      checkLink(target, places, options)
      requireWritable(target.file)
      return { ...target, before, after }
    })
  })
  const stale = launchers(places.home, currentPrograms()).filter(
    ({ file, text }) => namingFile(file, () => readExact(file)) !== text,
  )
  return { changes, launchers: stale, skill: { text, changes: planSkills(targets, places, { ...options, text }) } }
}

export function install({ changes, launchers: stale, skill }: InstallPlan, places: Places): void {
  const { home } = places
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
  installSkills(skill.changes, skill.text, places)
}

/** A link often leads into a repository of dotfiles; and one that came with a project could lead anywhere. */
function checkLink({ file, level }: SettingsFile, { project }: Places, { followLinks }: InstallOptions): void {
  const isLink = lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()
  if (!isLink && (level === 'user' || isWithin(file, project))) return
  if (isLink && readExact(file) === undefined) throw new InputError('it is a symbolic link to nothing')
  if (!followLinks) throw new InputError(`it is a symbolic link to ${realPath(file)} (--follow-links edits that file)`)
}

/** Works out every edit, and writes nothing. */
export function planUninstall(targets: readonly SettingsFile[], places: Places, sharedToo: boolean): UninstallPlan {
  const { home } = places
  const shared: string[] = []
  const changes = targets.flatMap((target) =>
    namingFile(target.file, () => {
      const receipt = readReceipt(home, target.file)
      // Settings that Hardwon never touched are not parsed, so a broken file does not stop the command.
      if (!receipt && !mentionsHardwon(target.file)) return []
      const before = readExact(target.file)
      const bare = withoutHardwon(target, before, receipt)
      const isShared = target.level === 'project' && !sharedToo && (!receipt || receipt.joined) && bare !== before
      if (isShared) shared.push(target.file)
      else if (bare !== before) requireWritable(target.file)
      return [{ ...target, before, after: isShared ? before : bare }]
    }),
  )
  const remaining = readAllReceipts(home)
    .flatMap(({ file, isSkill }) => (isSkill ? [] : file))
    .filter((file) => mentionsHardwon(file) && !changes.some((change) => isSameFile(change.file, file)))
  const staying = findSettingsFiles(HOSTS, LEVELS, places).filter(({ file }) =>
    [...shared, ...remaining].some((other) => isSameFile(other, file)),
  )
  return { changes, shared, remaining, skills: planSkillRemoval(targets, staying, places, sharedToo) }
}

export function uninstall({ changes, remaining, skills }: UninstallPlan, places: Places): void {
  const { home } = places
  requireUnchanged(changes)
  // First, since a skill may lie in the folder that was made for the settings.
  removeSkills(skills, places)
  for (const { file, before, after } of changes) {
    if (after === undefined) removeFile(file, readReceipt(home, file)?.madeFolder)
    else if (after !== before) writeExact(file, after)
    removeReceipt(home, file)
  }
  if (remaining.length > 0) return
  for (const { file } of readAllReceipts(home)) removeReceipt(home, file)
  for (const file of launcherTraces(home)) rmSync(file, { force: true })
  for (const { file } of launchers(home, currentPrograms())) removeFile(file, launcherFolder(home))
}

function mentionsHardwon(file: string): boolean {
  return existsSync(file) && statSync(file).isFile() && isOwnCommand(readFileSync(file, 'utf8'))
}

export function describeFileChange({ host, level, file, before, after }: FileChange): FileChangeView {
  const [now, then] = [after, before].map((text) => settingsEditor(host).inspect(withoutBom(text ?? '')))
  const { events = [], commands = [] } = (now?.events.length ? now : then) ?? {}
  return { host: host.name, title: host.title, level, file, action: actionOf(before, after), events, commands }
}

/** The file without Hardwon: its very bytes from before `init` if nobody has edited it since, else all but our hooks. */
function withoutHardwon({ host }: SettingsFile, text: string | undefined, receipt?: Receipt): string | undefined {
  if (text === undefined) return undefined
  if (receipt?.after === digest(text)) return receipt.before
  return withBomOf(text, settingsEditor(host).remove(withoutBom(text), withoutBom(receipt?.before)))
}

/** A host may write its settings while the user is reading the plan. */
function requireUnchanged(changes: readonly FileChange[]): void {
  for (const { file, before } of changes) {
    if (namingFile(file, () => readExact(file)) !== before)
      throw new InputError(`${file} has changed meanwhile. Nothing was written; run the command again.`)
  }
}

function actionOf(before: string | undefined, after: string | undefined): FileChangeView['action'] {
  if (before === after) return 'none'
  if (before === undefined) return 'create'
  return after === undefined ? 'delete' : 'update'
}
