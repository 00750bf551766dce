import { InputError } from '../../../events/errors.js'
import type { LogProblem } from '../../../events/log-entry.js'
import { NOT_UTF8 } from '../../../events/text/encoding.js'
import type { JsonObject } from '../../fields.js'

/** What was seen of a file in which no format found a record. */
export interface Sample {
  head: Buffer
  stranger?: JsonObject
  problem?: LogProblem
}

const KNOWN = 'Claude Code, Codex, Gemini CLI, ATIF, chat messages or one call a line'

/** The refusal of a file that is no log, naming the cause as closely as it is known. */
export function unknownFormat(file: string, sample: Sample): InputError {
  return new InputError(`${file} ${causeOf(sample)}.`)
}

function causeOf({ head, stranger, problem }: Sample): string {
  if (stranger?.hook_event_name)
    return 'holds hook payloads, not a transcript: give the file that their transcript_path names'
  if (stranger) return `is JSON, but not in a known log format (${KNOWN})`
  if (head.includes(0)) return `holds binary data, or is ${NOT_UTF8}`
  if (!problem) return 'is empty'
  if (/^\s*[[{]/.test(head.toString()))
    return `has no readable record: the one at line ${problem.line} is ${problem.reason}`
  return `is not JSON, so it is not in a known log format (${KNOWN})`
}
