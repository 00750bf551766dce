// Finds a checkout's rules file, and reads its bytes. Both happen at every call.

import { existsSync, readFileSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js'
import { InputError, orUndefined } from '../../../events/errors.js'
import { decodeUtf8, unreadable } from '../../../events/text/read.js'
import { RULES_FILE, RULES_LIMITS, TOO_LARGE } from './format.js'

/**
 * The rules file for work in a folder. The search goes upwards as far as the folder that has a `.git`. A file there
 * comes before a nearer one, so that adding a file in a subfolder does not turn the project's rules off.
 */
export function findRulesFile(folder: string): string | undefined {
  let nearest: string | undefined
  for (let current = resolve(folder); ; current = dirname(current)) {
    const file = join(current, RULES_FILE)
    const found = existsSync(file) ? file : undefined
    if (existsSync(join(current, '.git'))) return found ?? nearest
    nearest ??= found
    if (dirname(current) === current) return nearest
  }
}

/** Where a rules file's paths start: the folder above that has a `.git`, else that of the file, else this one. */
export function checkoutAround(folder: string): string {
  for (let current = resolve(folder); dirname(current) !== current; current = dirname(current))
    if (existsSync(join(current, '.git'))) return current
  const file = findRulesFile(folder)
  return file ? dirname(dirname(file)) : resolve(folder)
}

/** Throws an `InputError`, without reading, for a file that is too large or that might never end. */
export function readRulesBytes(file: string): Buffer {
  try {
    const stats = statSync(file)
    if (!stats.isFile()) throw new InputError('It is a folder, a device or a pipe, not a file.')
    if (stats.size > RULES_LIMITS.bytes) throw new InputError(TOO_LARGE)
    // The kernel's own files claim to be empty, and reading one may block.
    return stats.size === 0 ? Buffer.alloc(0) : readFileSync(file)
  } catch (error) {
    throw error instanceof InputError ? error : unreadable('The file', error)
  }
}

/** The text, with its line ends as they are. UTF-16 is read too, since PowerShell writes it. */
export function decodeRules(bytes: Buffer): string {
  const encoding = getBOMEncoding(bytes) ?? 'utf-8'
  const text =
    encoding === 'utf-8'
      ? decodeUtf8(bytes, { keepBom: true })
      : orUndefined(() => new TextDecoder(encoding, { fatal: true }).decode(bytes))
  if (text === undefined) throw new InputError('The file is not UTF-8 text. Save it as UTF-8.')
  return text
}
