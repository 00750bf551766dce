// The rules of a checkout's `.hardwon/rules.toml`, as a call needs them. The file is read at every call, so that an edit
// counts at once, but it is parsed and validated only when its bytes have changed.

import { LRUCache } from 'lru-cache'
import type { WrittenRule } from '../../../events/bindings.js'
import { emitWarning, messageOf, orUndefined } from '../../../events/errors.js'
import { readCachedRules, writeCachedRules } from './cache.js'
import type { CompiledRules } from './compile.js'
import { BROKEN_RULES, formatProblem, ruleOfEntry } from './format.js'
import { readRulesBytes } from './read.js'

export { RULES_FILE } from './format.js'
export { findRulesFile } from './read.js'

export interface FileRules {
  rules: WrittenRule[]
  /** Of all the file's rules, whatever their keys. */
  ids: string[]
}

/** How a process that ends after one call loads rules files. */
interface ShortProcess {
  /** Identifies its code. It uses only what the same code cached. */
  build: string
  /** Takes the warning about a broken file. */
  report(warning: string): void
}

/** A file's bytes, or why it has none. */
type Contents = Buffer | string

const loaded = new LRUCache<string, { contents: Contents; compiled: Promise<CompiledRules> }>({ max: 50 })
let shortProcess: ShortProcess | undefined
let work: 'compiled' | 'matched' | undefined

/** From now on this process keeps compiled rules on the disk, for the next one. */
export function cacheRulesOnDisk(settings: ShortProcess): void {
  shortProcess = settings
}

/** The most that this process has had to do for a rules file, which tells how much of its code has run. */
export function rulesFileWork(): typeof work {
  return work
}

/**
 * The file's rules that have one of the keys, or without keys all of them. Never throws: what is broken is left out,
 * with one warning for each state of the file.
 */
export async function loadFileRules(file: string, keys?: readonly string[]): Promise<FileRules> {
  const { ids, entries, byKey } = await loadCompiled(file)
  const indexes = keys?.flatMap((key) => (Object.hasOwn(byKey, key) && byKey[key]) || []) ?? entries.keys()
  const wanted = [...new Set(indexes)].sort((a, b) => a - b)
  if (wanted.length > 0) work ??= 'matched'
  return { rules: wanted.flatMap((at) => orUndefined(() => ruleOfEntry(JSON.parse(entries[at] ?? ''))) ?? []), ids }
}

function loadCompiled(file: string): Promise<CompiledRules> {
  const contents = readContents(file)
  const known = loaded.get(file)
  if (known && isSame(known.contents, contents)) return known.compiled
  const compiled = (typeof contents === 'string' ? Promise.reject(contents) : compile(file, contents))
    .catch(
      (error: unknown): CompiledRules => ({
        ids: [],
        entries: [],
        byKey: {},
        problem: { line: 1, message: messageOf(error) },
      }),
    )
    .then((result) => warnIfBroken(file, result))
  loaded.set(file, { contents, compiled })
  return compiled
}

function readContents(file: string): Contents {
  try {
    return readRulesBytes(file)
  } catch (error) {
    return messageOf(error)
  }
}

function isSame(one: Contents, other: Contents): boolean {
  return typeof one === 'string' || typeof other === 'string' ? one === other : one.equals(other)
}

async function compile(file: string, bytes: Buffer): Promise<CompiledRules> {
  const key = shortProcess && { file, bytes, build: shortProcess.build }
  const cached = key && readCachedRules(key)
  if (cached) return cached
  const compiled = await (await import('./compile.js')).compileRules(bytes)
  work = 'compiled'
  if (key) writeCachedRules(key, compiled)
  return compiled
}

function warnIfBroken(file: string, compiled: CompiledRules): CompiledRules {
  const report = shortProcess?.report ?? emitWarning
  if (compiled.problem) report(`${BROKEN_RULES} ${formatProblem(file, compiled.problem)}`)
  return compiled
}
