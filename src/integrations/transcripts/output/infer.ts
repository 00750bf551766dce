import type { Result } from '../../../events/call.js'
import { isOwnHold } from '../../../events/own-words.js'
import {
  integerOf,
  type JsonObject,
  keywordOf,
  nameOf,
  objectOf,
  outputOf,
  parseObject,
  stringOf,
} from '../../fields.js'
import { claudeCodeResult } from './claude-code.js'
import { codexResult } from './codex.js'
import { declined, exited, flagged, flagOf, unlessSucceeded } from './result.js'

/** How a tool's text opens when it reports an error. Further in, such words are only content. */
const ERROR_OPENINGS = [
  /^(?:\[?error\]?|fatal|failed|exception)(?::|\s(?:executing|calling|running|invoking|while|in|to)\b|\s\(?\d)/i,
  /^[\w.]{1,80}(?:Error|Exception)[:(]|^Traceback \(most recent call last\)|^An error occurred|^MCP error|^Command failed/,
  /^(?:\/[\w/]{1,40}\/)?(?:ba|z|da)?sh: [^\n]{1,200}(?:not found|No such file or directory|Permission denied)/,
]
const RETURN_CODE = /^<returncode>(-?\d{1,10})<\/returncode>\s*/
const EXIT_TRAILER = /\[(?:The command completed|Command finished) with exit code (-?\d{1,10})\.?\]\s*$/
const TRAILER_CHARS = 80
/** Spares parsing JSON that has no field that could tell. */
const TELLING_FIELD = /"(?:error|exit_?[cC]ode|return_?code|is_?[eE]rror|success|ok|status)"\s*:/

/** The result of a record that may say that its call did not work. If it does not, the content decides. */
export function recordResult(record: JsonObject, content: unknown): Result {
  const output = outputOf(content)
  return unlessSucceeded(record, output) ?? inferResult(output)
}

/** A result from a log with no error flag. An exit code in the text is certain; anything else is `inferred`. */
export function inferResult(text: string): Result {
  const framed = codexResult(text) ?? withExitCode(text)
  if (framed) return framed
  if (isOwnHold(text)) return declined(text)
  const asError = claudeCodeResult(text, true)
  if (asError.declined || asError.exitCode || text.startsWith('<tool_use_error>')) return asError
  if (asError.exitCode === 0) return { ...asError, ok: true }
  const data = text.startsWith('{') && TELLING_FIELD.test(text) ? parseObject(text) : undefined
  if (data) return dataResult(data, text)
  const opening = text.trimStart()
  return { ...claudeCodeResult(text, false), ok: !ERROR_OPENINGS.some((error) => error.test(opening)), inferred: true }
}

function withExitCode(text: string): Result | undefined {
  const header = RETURN_CODE.exec(text)
  if (header) return exited(Number(header[1]), text.slice(header[0].length).replace(/^<output>\n?|\n?<\/output>$/g, ''))
  const trailer = EXIT_TRAILER.exec(text.slice(-TRAILER_CHARS))
  return trailer ? exited(Number(trailer[1]), text.slice(0, -trailer[0].length).trimEnd()) : undefined
}

function dataResult(data: JsonObject, text: string): Result {
  const exitCode = integerOf(data.exit_code ?? data.exitCode ?? data.returncode ?? data.return_code)
  if (exitCode !== undefined) {
    const printed = [data.output, data.stdout, data.stderr, data.error].filter(stringOf)
    return exited(exitCode, printed.length > 0 || 'stdout' in data ? printed.join('\n') : text)
  }
  const isError = flagOf(data.isError ?? data.is_error)
  if (isError && data.content) return flagged(false, outputOf(data.content))
  const hasError = typeof data.error === 'object' ? Object.keys(data.error ?? {}).length > 0 : Boolean(data.error)
  const failed =
    isError ||
    hasError ||
    [data.success, data.ok].some((flag) => flagOf(flag) === false) ||
    keywordOf(data.status) === 'error'
  return { ...flagged(!failed, text), code: failed ? nameOf(objectOf(data.error).code) : undefined, inferred: true }
}
