// A fix is shown to other callers, so it says what to change and keeps the values of its own call to itself.

import { posix } from 'node:path'
import { describeStructure } from '../../calls/parse.js'
import type { ParsedCall } from '../../calls/part.js'
import { DATABASE_CLIENTS, SYSTEM_TOOLS } from '../../calls/shell/programs.js'
import { OMITTED, sqlStructure } from '../../calls/structure.js'
import type { StoredCall } from '../../ledger/events.js'

const VARIABLE = /^[A-Za-z_]\w*=/
const CREDENTIAL_FLAG =
  /^--?[\w-]*(?:pass|pwd?|secret|token|key|auth|cred|cookie|bearer|session|otp|pin|user|login|header|data)[\w-]*$/i
/** Each of these carries a credential in some common program, and Hardwon cannot know every program. */
const SHORT_CREDENTIAL_FLAG = /^-[tpPkKuUaHwWsb]/
/** Their short flags carry no credentials, except for those that reach a server. */
const isLocalTool = (program: string): boolean =>
  (SYSTEM_TOOLS.has(program) || program === 'git') && program !== 'curl' && program !== 'wget'
/** An address, a URL with a query, free text, a long number or a date. */
const PERSONAL = /\w@[a-z][\w-]*\.[a-z]|:\/\/\S*[?@]|\s|\d{6}|\d{4}-\d\d|\d\d?\/\d\d?\/\d\d/i
/** A file's name may well hold a space or a date. */
const PATH = /^(?:[.~]{0,2}\/|[\w.-]*[A-Za-z]\/)[^:@]*$/
const MIN_RANDOM_CHARS = 10
const MAX_EXAMPLE_CHARS = 200

/** A call that worked, as others may see it. Within a repository its commands and paths are common knowledge. */
export function exampleOf(call: StoredCall, { family, steps, text }: ParsedCall): string {
  if (family === 'file') return text
  if (family !== 'shell') return describeStructure(call)
  const commands = steps.map(({ words }) => withoutValues(words).join(' '))
  const isWhole = steps.every(({ words, edits }, index) => !edits && commands[index] === words.join(' '))
  return isWhole ? text : commands.join('; ').slice(0, MAX_EXAMPLE_CHARS)
}

/** A command's words with `…` for the values of variables, of credential flags, and for what looks personal. */
export function withoutValues(words: readonly string[]): string[] {
  const program = posix.basename(words.find((word) => !VARIABLE.test(word) && word !== 'sudo') ?? '')
  const runsSql = words.some((word) => DATABASE_CLIENTS.has(word))
  const takesCredential = (flag: string): boolean =>
    CREDENTIAL_FLAG.test(flag) || (flag.length === 2 && SHORT_CREDENTIAL_FLAG.test(flag) && !isLocalTool(program))
  return words.map((word, index) => {
    if (VARIABLE.test(word)) return word.slice(0, word.indexOf('=') + 1) + OMITTED
    if (word.startsWith('-')) {
      const [flag = '', value] = word.split(/=(.*)/s)
      if (value !== undefined) return takesCredential(flag) || isPrivate(value) ? `${flag}=${OMITTED}` : word
      const hasValue = takesCredential(word.slice(0, 2)) && !/^-[a-zA-Z]{1,4}$/.test(word)
      return hasValue ? word.slice(0, 2) + OMITTED : word
    }
    if (takesCredential(words[index - 1] ?? '')) return OMITTED
    if (runsSql && /\s/.test(word)) return sqlStructure(word)
    return isPrivate(word) ? OMITTED : word
  })
}

function isPrivate(word: string): boolean {
  return (PERSONAL.test(word) && !PATH.test(word)) || word.split(/[^A-Za-z\d]/).some(looksRandom)
}

/** Names have a digit or two at an end, as in `python3` or `sha256sum`. Keys have them throughout. */
function looksRandom(run: string): boolean {
  return run.length >= MIN_RANDOM_CHARS && (run.match(/\d+/g)?.length ?? 0) >= 2
}
