// The rules of a checkout's `.hardwon/rules.toml`, as a call needs them.

import type { WrittenRule } from '../../../events/bindings.js'
import { emitWarning, messageOf } from '../../../events/errors.js'
import { formatProblem, ruleOfEntry } from './format.js'
import { decodeRules, readRulesBytes } from './read.js'

export { RULES_FILE } from './format.js'
export { findRulesFile } from './read.js'

export interface FileRules {
  rules: WrittenRule[]
  /** Of all the file's rules, whatever their keys. */
  ids: string[]
}

/** The file's rules, which include all that have one of the keys. Never throws: what is broken is left out. */
export async function loadFileRules(file: string, _keys?: readonly string[]): Promise<FileRules> {
  try {
    const { parseRulesFile } = await import('./parse.js')
    const { entries, problems } = await parseRulesFile(decodeRules(readRulesBytes(file), file))
    if (problems[0]) emitWarning(formatProblem(file, problems[0]))
    return { rules: entries.map(ruleOfEntry), ids: entries.map(({ id }) => id) }
  } catch (error) {
    emitWarning(messageOf(error))
    return { rules: [], ids: [] }
  }
}
