import { parseJson } from '../../../events/json.js'
import { BROKEN_RULES } from '../../../learners/enforcement/file/format.js'
import { objectOf } from '../../fields.js'
import type { Host } from '../host.js'
import { HOSTS, senderOf } from '../index.js'
import { startEvent } from '../protocol.js'
import { markOnce } from './marks.js'
import { isPersistent, remedyFor } from './remedies.js'

// Tells the user that hooks are broken. It is built apart from the hook's bundle, since that may be what is broken.

/** Hosts discard the answer to this event. */
export const SESSION_END = 'SessionEnd'
/** The names that hosts have for the start of a session. */
export const START_EVENTS = [
  ...new Set(HOSTS.flatMap(({ events }) => Object.keys(events).filter((name) => events[name] === startEvent))),
]
const MAX_CAUSE_CHARS = 400

/** The fields of an answer that show the user a warning. */
export function warningFields(host: Host | undefined, cause: string, remedy: string): object {
  const opening = isAboutRules(cause) ? 'Hardwon:' : 'Hardwon is not working, so calls may run unchecked.'
  const text = `${opening} ${cause} ${remedy}`
  return host?.warning?.(text) ?? { systemMessage: text }
}

/** The warning for a hook's errors. It is empty if they are transient, or if the session has had one. */
export function warnOncePerSession(hostName: string, input: string, errors: string[]): object {
  const error = errors.find((each) => isPersistent(each) && !isAboutRules(each)) ?? errors.find(isAboutRules)
  const payload = objectOf(parseJson(input.trim()))
  const named = HOSTS.find(({ name }) => name === hostName)
  const host = named && senderOf(payload, named)
  const session = payload.conversation_id ?? payload.session_id
  if (error === undefined || !host || typeof session !== 'string') return {}
  const isEvent = (name: string): boolean => name.toLowerCase() === String(payload.hook_event_name).toLowerCase()
  if (host.warnsAt ? !host.warnsAt.some(isEvent) : isEvent(SESSION_END)) return {}
  // Where no mark can be written, the session's start is the one event that comes once.
  if (!(markOnce(isAboutRules(error) ? `${session} rules` : session) ?? START_EVENTS.some(isEvent))) return {}
  const cause = error.replace(/\s+/g, ' ').slice(0, MAX_CAUSE_CHARS).replace(/\.?$/, '.')
  return warningFields(host, cause, remedyFor(error))
}

/** A bad entry in the rules file spoils nothing else, so it must not use up the warning about worse trouble. */
function isAboutRules(error: string): boolean {
  return error.startsWith(BROKEN_RULES)
}
