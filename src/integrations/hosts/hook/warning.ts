import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { dataFolder } from '../../../store/default-location.js'
import { cureFor, isBreakage } from './remedies.js'

// Tells the person that hooks are broken. It is outside the hook's bundle, since that may be what cannot be loaded.

/** The hosts that show a top-level `systemMessage` to the person. */
const WITH_SYSTEM_MESSAGE = ['claude-code', 'codex', 'gemini']
/** The only events at which Cursor passes on anything but a denial. */
export const CURSOR_EVENTS = ['sessionStart', 'postToolUse', 'postToolUseFailure']
/** Hosts discard the answer to this one. */
export const UNHEARD_EVENT = 'SessionEnd'
export const START_EVENTS = ['SessionStart', 'sessionStart', 'start']
const MAX_CAUSE_CHARS = 400
const MAX_NAME_CHARS = 100
const KEPT_MS = 30 * 24 * 60 * 60_000

/** The fields of an answer that put a warning before the person. None of them decides anything about a call. */
export function warningFields(host: string, cause: string, cure: string): object {
  const text = `Hardwon is not working, so calls may run unchecked. ${cause} ${cure}`
  if (host === 'opencode') return { warning: text }
  // Cursor shows `user_message` only with a denial, so the model is the one way to the person.
  if (host === 'cursor')
    return { user_message: text, additional_context: `The user has not been told this yet: ${text}` }
  return WITH_SYSTEM_MESSAGE.includes(host) ? { systemMessage: text } : {}
}

/** The warning for a hook's errors, unless they will pass by themselves or its session has had one. Never throws. */
export function warningFor(named: string, input: string, errors: string[]): object {
  const error = errors.find(isBreakage)
  if (error === undefined) return {}
  try {
    const payload = JSON.parse(input.trim())
    const host = 'cursor_version' in payload ? 'cursor' : named
    const event = String(payload.hook_event_name).toLowerCase()
    const is = (name: string): boolean => name.toLowerCase() === event
    const session = payload.conversation_id ?? payload.session_id
    if (typeof session !== 'string' || (host === 'cursor' ? !CURSOR_EVENTS.some(is) : is(UNHEARD_EVENT))) return {}
    // Where no mark can be written, the session's start is the one event that comes once.
    if (!(markWarned(session) ?? START_EVENTS.some(is))) return {}
    return warningFields(
      host,
      error.replace(/\s+/g, ' ').slice(0, MAX_CAUSE_CHARS).replace(/\.?$/, '.'),
      cureFor(error),
    )
  } catch {
    return {}
  }
}

/** Whether this hook is the session's first to mark it. Nothing if the mark cannot be written. */
function markWarned(session: string): boolean | undefined {
  const folder = join(dataFolder(), 'warned')
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    const name = Buffer.from(session).subarray(-MAX_NAME_CHARS).toString('hex')
    writeFileSync(join(folder, name), '', { flag: 'wx', mode: 0o600 })
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException
    return code === 'EEXIST' && syscall === 'open' ? false : undefined
  }
  for (const file of readdirSync(folder).map((name) => join(folder, name)))
    if (Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) > KEPT_MS) rmSync(file, { force: true })
  return true
}
