import { InputError, StoreError } from '../events/errors.js'
import { redact } from '../events/redaction/redact.js'

// The server's log, in JSON Lines on stderr. Nothing that a request carried goes into it: no body, header, path or query.

const LEVELS = ['info', 'warn', 'error'] as const
export type LogLevel = (typeof LEVELS)[number]

/** One answered request. Every field is the server's own word. */
export interface RequestEntry {
  method: string
  /** Missing if the request reached no operation. */
  operation?: string
  status: number
  /** The code of a refusal. */
  code?: string
  /** Until the response began. */
  durationMs?: number
  /** Those of the caller's token, if it was valid. */
  source?: string
  role?: string
}

/** Node queues without limit what the reader of a pipe has not taken. */
const MAX_UNREAD_CHARS = 1024 * 1024
const MAX_MESSAGE_CHARS = 1000
const MAX_FRAMES = 10
/** Parsers and databases put the value that they refuse in quotes. */
const QUOTED = /(?<!\w)["'].*/s

export class Log {
  /** How many lines have been left out since the last that was written. */
  private dropped = 0

  constructor(private readonly level: LogLevel) {
    if (!LEVELS.includes(level)) throw new InputError('The log level is info, warn or error.')
  }

  info(event: 'listening' | 'stopping' | 'stopped', fields?: { url: string }): void {
    this.write('info', event, fields)
  }

  request(entry: RequestEntry): void {
    this.write('info', 'request', entry)
  }

  warn(message: string): void {
    this.write('warn', 'warning', { message: redact(message) })
  }

  error(error: unknown, operation?: string): void {
    this.write('error', 'error', { operation, ...describeError(error) })
  }

  private write(level: LogLevel, event: string, fields?: object): void {
    if (LEVELS.indexOf(level) < LEVELS.indexOf(this.level)) return
    if (process.stderr.writableLength > MAX_UNREAD_CHARS) {
      this.dropped++
      return
    }
    if (this.dropped > 0) print('warn', 'dropped', { lines: this.dropped })
    this.dropped = 0
    print(level, event, fields)
  }
}

function print(level: LogLevel, event: string, fields?: object): void {
  console.error(JSON.stringify({ time: new Date().toISOString(), level, event, ...fields }))
}

/** Only Hardwon's own messages are given, up to their first quotation. Any other may repeat a value, so its stack stands for it. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { error: typeof error }
  const { name, message, stack = '', cause } = error
  const code = [error, cause].map((each) => (each as NodeJS.ErrnoException | undefined)?.code).find(Boolean)
  if (error instanceof StoreError || error instanceof InputError)
    return { error: name, code, message: redact(message.slice(0, MAX_MESSAGE_CHARS).replace(QUOTED, '…')) }
  // A stack begins with the message that the error was made with, which may have lines of any form.
  const start = stack.indexOf(message)
  const frames = start < 0 ? [] : (stack.slice(start + message.length).match(/(?<=^ {4}at ).*/gm) ?? [])
  return { error: name, code, stack: frames.slice(0, MAX_FRAMES) }
}
