// Installs and removes the skill. The hooks work without it, so a file that cannot be used is left alone and reported.

import { lstatSync } from 'node:fs'
import { join } from 'node:path'
import { digest } from '../../../events/digest.js'
import { InputError, messageOf } from '../../../events/errors.js'
import { SKILL_NAME } from '../../skill/text.js'
import type { Places } from '../host.js'
import { isSameFile, isWithin, realPath } from '../host-settings.js'
import { readExact, removeFile, requireWritable, withoutBom, writeExact } from './files.js'
import { readReceipt, removeReceipt, writeReceipt } from './receipts.js'
import type { SettingsFile } from './targets.js'

export interface SkillChange {
  file: string
  action: 'create' | 'update' | 'delete' | 'none' | 'keep'
  /** For `keep`, why the file is left as it is. */
  reason?: string
}

type SkillFile = Pick<SettingsFile, 'file' | 'level'>

const EDITED = 'it has been edited, or someone else wrote it'

export function planSkills(
  targets: readonly SettingsFile[],
  places: Places,
  { text, followLinks }: { text: string; followLinks?: boolean },
): SkillChange[] {
  return skillFiles(targets, places).map(({ file, level }) =>
    orKept(file, () => {
      const before = readSkill(file)
      if (before === text) return 'none'
      if (before !== undefined && !isAsWritten(file, before, places))
        throw new InputError(`${EDITED}; delete it and run init again for the current one`)
      if (before === undefined && lstatSync(file, { throwIfNoEntry: false }))
        throw new InputError('it is a symbolic link to nothing')
      if (level === 'project' && !followLinks && !isWithin(file, places.project))
        throw new InputError(`a symbolic link leads to ${realPath(file)} (--follow-links writes there)`)
      requireWritable(file)
      return before === undefined ? 'create' : 'update'
    }),
  )
}

export function installSkills(changes: readonly SkillChange[], text: string, places: Places): void {
  for (const { file, action } of changes) {
    const earlier = readReceipt(places.home, file)
    const before = action === 'keep' ? undefined : readSkill(file)
    // The user may have edited it while reading the plan.
    if (action === 'keep' || (before !== undefined && before !== text && !isAsWritten(file, before, places))) continue
    const receipt = { joined: action === 'none', ...earlier, file, after: digest(text), isSkill: true }
    const madeFolder = before === text ? undefined : writeExact(file, text)
    writeReceipt(places.home, { ...receipt, ...(madeFolder && { madeFolder }) })
  }
}

/** `staying` are the settings that will still call Hardwon. Hosts may share a folder of skills. */
export function planSkillRemoval(
  targets: readonly SettingsFile[],
  staying: readonly SettingsFile[],
  places: Places,
  sharedToo: boolean,
): SkillChange[] {
  const needed = skillFiles(staying, places)
  return skillFiles(targets, places).flatMap(({ file, level }) => {
    const receipt = readReceipt(places.home, file)
    const isShared = level === 'project' && !sharedToo && receipt?.joined
    if (!receipt || isShared || needed.some((other) => isSameFile(other.file, file))) return []
    return orKept(file, () => {
      const before = readSkill(file)
      if (before === undefined) return 'none'
      if (!isAsWritten(file, before, places)) throw new InputError(EDITED)
      requireWritable(file)
      return 'delete'
    })
  })
}

export function removeSkills(changes: readonly SkillChange[], { home }: Places): void {
  for (const { file, action } of changes) {
    if (action !== 'keep') removeFile(file, readReceipt(home, file)?.madeFolder)
    removeReceipt(home, file)
  }
}

function skillFiles(targets: readonly SettingsFile[], places: Places): SkillFile[] {
  const all = targets.flatMap(({ host: { setup }, level }) =>
    setup.skillsFolder ? [{ level, file: join(setup.skillsFolder(level, places), SKILL_NAME, 'SKILL.md') }] : [],
  )
  return all.filter((each) => all.find(({ file }) => isSameFile(file, each.file)) === each)
}

/** Git may have changed the line ends of a committed copy, which is no edit. */
function readSkill(file: string): string | undefined {
  return withoutBom(readExact(file))?.replaceAll('\r\n', '\n')
}

function isAsWritten(file: string, text: string, { home }: Places): boolean {
  return readReceipt(home, file)?.after === digest(text)
}

function orKept(file: string, decide: () => SkillChange['action']): SkillChange {
  try {
    return { file, action: decide() }
  } catch (error) {
    return { file, action: 'keep', reason: messageOf(error) }
  }
}
