import { messageOf } from '../../../events/errors.js'
import { remedyFor } from '../hook/remedies.js'

/** One thing that `doctor` looked at. Anything but `ok` has a remedy, which the JSON output calls `cure`. */
export type Check = { subject: string; detail: string } & (
  | { status: 'ok' }
  /** A `warning` leaves the exit code at 0. */
  | { status: 'warning' | 'problem'; cure: string }
)

export function okCheck(subject: string, detail: string): Check {
  return { subject, status: 'ok', detail }
}

export function warningCheck(subject: string, detail: string, remedy: string): Check {
  return { subject, status: 'warning', detail, cure: remedy }
}

export function problemCheck(subject: string, detail: string, remedy: string): Check {
  return { subject, status: 'problem', detail, cure: remedy }
}

export function errorCheck(subject: string, error: unknown): Check {
  return problemCheck(subject, messageOf(error), remedyFor(messageOf(error)))
}
