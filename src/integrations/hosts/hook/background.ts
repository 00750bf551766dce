// What a session's hooks do because its successes are recorded in the background.

import { rmSync, writeFileSync } from 'node:fs'
import { actionKeys, bindingKeys } from '../../../calls/bindings/keys.js'
import type { Call } from '../../../events/call.js'
import { orUndefined } from '../../../events/errors.js'
import type { Memory } from '../../../memory/memory.js'
import { READING_TOOLS } from '../claude-code.js'
import { isRecent, LAUNCHER_VARIABLES, recentFiles, sessionFile } from './session-files.js'

/** A file as old as this was left by a hook that was killed. */
const MAX_RECORDING_MS = 5000
const POLL_MS = 2
/** How soon a rule that is accepted in the middle of a turn is noticed. */
const READ_RULES_MS = 20_000

/**
 * Waits until the session's earlier calls are recorded. The launcher of a background hook keeps a file while it runs, which
 * it makes long before a later hook's Node has started.
 */
export async function awaitRecordings(): Promise<void> {
  const opening = sessionFile('recording')
  if (!opening) return
  for (const file of recentFiles('recording', MAX_RECORDING_MS).filter((each) => each.startsWith(opening)))
    while (isRecent(file, MAX_RECORDING_MS)) await new Promise((resolve) => setTimeout(resolve, POLL_MS))
}

/**
 * Tells the launcher whether it may pass the session's reads without a check. The file's lines say for which command,
 * session and folder that holds. It is empty where a written rule or a correction could be about a read.
 */
export async function noteReadRules(memory: Memory, { session, cwd }: Call): Promise<void> {
  const [file, options] = [sessionFile('noReadRules'), process.env[LAUNCHER_VARIABLES.options]]
  if (!file || options === undefined || recentFiles('noReadRules', READ_RULES_MS).includes(file)) return
  const keys = [
    ...actionKeys({ kind: 'read', path: '', step: 0 }),
    ...READING_TOOLS.flatMap((name) => actionKeys({ kind: 'tool', name, step: 0 })),
  ]
  const bindings = (await memory.writtenRules()).flatMap((rule) => rule.bindings)
  const hasRule = bindings.flatMap(bindingKeys).some((key) => keys.includes(key))
  const isFree = !hasRule && (await memory.corrections(session)).length === 0
  const place = [`"session_id":${JSON.stringify(session)}`, `"cwd":${JSON.stringify(cwd)}`]
  const lines = isFree ? [options, ...place, ''] : []
  // Without the file, reads are checked.
  orUndefined(() => writeFileSync(file, lines.join('\n'), { mode: 0o600 }))
}

/** For an event that may bring a new rule, such as a prompt. */
export function forgetReadRules(): void {
  const file = sessionFile('noReadRules')
  if (file) orUndefined(() => rmSync(file, { force: true }))
}
