import * as fs from 'node:fs'
import { dirname } from 'node:path'
import { parse } from 'jsonc-parser'
import { InputError, messageOf, orUndefined } from '../../../events/errors.js'
import { decodeUtf8 } from '../../../events/text/read.js'
import { type JsonObject, objectOf } from '../../fields.js'
import { realPath } from '../host-settings.js'

/** Far above any real settings file. */
const MAX_BYTES = 2 * 1024 * 1024
const BOM = '\ufeff'

/** A file's exact text, byte order mark included. Undefined if there is no such file. */
export function readExact(file: string): string | undefined {
  const stats = fs.statSync(file, { throwIfNoEntry: false })
  if (!stats) return undefined
  if (!stats.isFile()) throw new InputError('it is not a regular file')
  if (stats.size > MAX_BYTES) throw new InputError(`it is larger than ${MAX_BYTES} bytes`)
  const text = decodeUtf8(fs.readFileSync(file), { keepBom: true })
  if (text === undefined) throw new InputError('it is not UTF-8 text, so save it as UTF-8')
  return text
}

/** A host's settings, as far as they can be read. A missing or broken file has none. */
export function readSettings(file: string, parseText: (text: string) => unknown = parse): JsonObject {
  return objectOf(orUndefined(() => parseText(withoutBom(fs.readFileSync(file, 'utf8')))))
}

export function withoutBom<Text extends string | undefined>(text: Text): Text {
  return (text?.startsWith(BOM) ? text.slice(1) : text) as Text
}

/** The text, with a byte order mark if `model` has one. */
export function withBomOf(model: string | undefined, text: string | undefined): string | undefined {
  return text !== undefined && model?.startsWith(BOM) ? BOM + text : text
}

/** Refuses a file that its owner has made read-only, since replacing it would get round that. */
export function requireWritable(file: string): void {
  const stats = fs.statSync(file, { throwIfNoEntry: false })
  if (stats && (stats.mode & 0o222) === 0) throw new InputError('it is read-only')
  let folder = dirname(realPath(file))
  while (!fs.existsSync(folder)) folder = dirname(folder)
  for (const path of stats ? [file, folder] : [folder]) fs.accessSync(path, fs.constants.W_OK)
}

/** Replaces a file in one step, keeping its links, mode and owner. Returns the topmost folder that had to be made. */
export function writeExact(file: string, text: string, mode?: number): string | undefined {
  const target = realPath(file)
  const made = fs.mkdirSync(dirname(target), { recursive: true })
  const old = fs.statSync(target, { throwIfNoEntry: false })
  const draft = `${target}.${process.pid}.tmp`
  try {
    fs.writeFileSync(draft, text, { mode: old?.mode ?? mode, flag: 'wx', flush: true })
    if (old) fs.chmodSync(draft, old.mode)
    if (old && process.getuid?.() === 0) fs.chownSync(draft, old.uid, old.gid)
    fs.renameSync(draft, target)
  } finally {
    fs.rmSync(draft, { force: true })
  }
  return made
}

/** Removes a file, and the folders up to `top` that it leaves empty. */
export function removeFile(file: string, top?: string): void {
  const target = realPath(file)
  fs.rmSync(target, { force: true })
  for (let folder = dirname(target); top && folder.startsWith(realPath(top)); folder = dirname(folder)) {
    if (!fs.existsSync(folder) || fs.readdirSync(folder).length > 0) return
    fs.rmdirSync(folder)
  }
}

/** Runs `work`, and names the file in any refusal. */
export function namingFile<T>(file: string, work: () => T): T {
  try {
    return work()
  } catch (error) {
    throw new InputError(`Cannot use ${file}: ${messageOf(error)}.`, { cause: error })
  }
}
