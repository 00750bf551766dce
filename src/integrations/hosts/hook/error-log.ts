import { appendFileSync, mkdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { orUndefined } from '../../../events/errors.js'
import { parseJson } from '../../../events/json.js'
import { dataFolder } from '../../../store/default-location.js'

export interface HookError {
  at: string
  host: string
  message: string
}

/** Some hundreds of errors. One full file is kept besides the current one. */
const MAX_LOG_BYTES = 32 * 1024
const MAX_MESSAGE_CHARS = 500
const MAX_HOST_CHARS = 40

/** Keeps an error for `doctor`. Never throws. */
export function logHookError(host: string, message: string): void {
  const [older, current] = logFiles()
  const entry: HookError = {
    at: new Date().toISOString(),
    host: host.slice(0, MAX_HOST_CHARS),
    message: message.slice(0, MAX_MESSAGE_CHARS),
  }
  try {
    // For a person who runs the hook by hand. Hosts ignore it when there is an answer on stdout.
    if (process.env.HARDWON_DEBUG) console.error(message)
    mkdirSync(dataFolder(), { recursive: true, mode: 0o700 })
    if ((statSync(current, { throwIfNoEntry: false })?.size ?? 0) >= MAX_LOG_BYTES) renameSync(current, older)
    appendFileSync(current, `${JSON.stringify(entry)}\n`, { mode: 0o600 })
  } catch {
    // On a full disk there is nowhere to say so; `doctor` finds that out for itself.
  }
}

/** The logged errors, oldest first. */
export function readHookErrors(): HookError[] {
  return logFiles()
    .flatMap((file) => orUndefined(() => readFileSync(file, 'utf8').split('\n')) ?? [])
    .map((line) => parseJson(line) as HookError)
    .filter((entry) => typeof entry?.message === 'string' && typeof entry.at === 'string')
}

export function clearHookErrors(): void {
  for (const file of logFiles()) rmSync(file, { force: true })
}

function logFiles(): [older: string, current: string] {
  return [join(dataFolder(), 'hook-errors.old.jsonl'), join(dataFolder(), 'hook-errors.jsonl')]
}
