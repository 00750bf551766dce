// Changes a checkout's rules file for the person who runs Hardwon. No operation of a memory does, since the file is theirs.

import { join } from 'node:path'
import { acceptBindings } from '../calls/bindings/accept.js'
import { toCheckBinding } from '../calls/bindings/expand.js'
import type { Binding, RuleExample } from '../events/bindings.js'
import { digest } from '../events/digest.js'
import { ConflictError, InputError, NotFoundError } from '../events/errors.js'
import { exampleProblem } from '../learners/enforcement/examples.js'
import { readRulesFile } from '../learners/enforcement/file/check.js'
import { deriveExamples } from '../learners/enforcement/file/derive-examples.js'
import { formatProblem, RULES_FILE, type RuleEntry, ruleOfEntry } from '../learners/enforcement/file/format.js'
import { parseRulesFile } from '../learners/enforcement/file/parse.js'
import { checkoutAround, decodeRules, findRulesFile, readRulesBytes } from '../learners/enforcement/file/read.js'
import { withEntries } from '../learners/enforcement/file/update.js'
import { isWithin } from './hosts/host-settings.js'
import { namingFile, requireWritable, writeExact } from './hosts/setup/files.js'

interface EntryEdit {
  bindings: Binding[]
  strict: boolean
  /** The entry's, when the edit began. */
  version: string
}

/** An entry of the rules file around a folder, with a hash of what an edit replaces. */
export async function findEntry(folder: string, id: string): Promise<(RuleEntry & { version: string }) | undefined> {
  const file = findRulesFile(folder)
  const entry = file ? (await readRulesFile(file)).entries.find((each) => each.id === id) : undefined
  return entry && { ...entry, version: versionOf(entry) }
}

/** Gives an entry new bindings, and leaves every other line as it was. Returns the file's path. */
export async function editEntry(folder: string, id: string, { bindings, strict, version }: EntryEdit): Promise<string> {
  const file = findRulesFile(folder)
  const before = file && readRulesText(file)
  const { entries, problems } = await parseRulesFile(before ?? '')
  const old = entries.find((each) => each.id === id)
  if (!old && before && problems[0]) throw new InputError(`${formatProblem(RULES_FILE, problems[0])} Mend that first.`)
  if (!file || !before || !old) throw new NotFoundError(`${RULES_FILE} has no entry ${id}.`)
  requireOwnFile(file, checkoutAround(folder))
  if (bindings.length === 0)
    throw new InputError(`An entry needs a binding. To end the rule, delete it from ${RULES_FILE}.`)
  const entry: RuleEntry = { ...old, strict, bindings: (await acceptBindings(bindings)).map(inFileForm) }
  // The answer to an earlier request for the same edit may have been lost.
  if (versionOf(entry) === versionOf(old)) return file
  if (versionOf(old) !== version) throw new ConflictError(`Its entry in ${RULES_FILE} has changed since you looked.`)
  const after = await withEntries(before, [{ ...entry, examples: await trueExamples(entry) }], file)
  if (readRulesText(file) !== before) throw new ConflictError(`${RULES_FILE} was changed at the same moment.`)
  writeExact(file, after)
  return file
}

/** Only the full form can be given an exception by hand. `require` stays short, since its hold names the flag. */
export function inFileForm(binding: Binding): Binding {
  return binding.type === 'require' ? binding : toCheckBinding(binding)
}

export function readRulesText(file: string): string {
  return namingFile(file, () => decodeRules(readRulesBytes(file)))
}

/** A repository may hold a link to any file on this machine. */
export function requireOwnFile(file: string, checkout: string): void {
  namingFile(file, () => {
    if (!isWithin(file, checkout) || isWithin(file, join(checkout, '.git')))
      throw new InputError("it is a link that leads outside the repository's files")
    requireWritable(file)
  })
}

/** Those that still end as they expect, so that `rules check` passes. If none brings the rule up, new ones come first. */
async function trueExamples(entry: RuleEntry): Promise<RuleExample[]> {
  const kept: RuleExample[] = []
  for (const example of entry.examples) if (!(await exampleProblem([ruleOfEntry(entry)], example))) kept.push(example)
  const derived = kept.some(({ expect }) => expect !== 'pass') ? [] : await deriveExamples(entry)
  return [...new Map([...derived, ...kept].map((example) => [digest(example), example])).values()]
}

function versionOf({ bindings, strict = false }: RuleEntry): string {
  return digest(bindings, strict)
}
