// A fix is shown to other callers, so it says what to change and keeps the values of its own call to itself.

import { posix } from 'node:path'
import { textField } from '../../../calls/family.js'
import { describeStructure } from '../../../calls/parse.js'
import type { ParsedCall } from '../../../calls/part.js'
import {
  COMMAND_GROUPS,
  DATABASE_CLIENTS,
  HTTP_CLIENTS,
  SUBCOMMAND_DEPTH,
  SYSTEM_TOOLS,
} from '../../../calls/shell/programs.js'
import { OMITTED, sqlStructure } from '../../../calls/structure.js'
import type { StoredCall } from '../../../events/events.js'

const VARIABLE = /^(?:\$env:)?[A-Za-z_][\w.]*=/
/** A variable that is set through a flag: `-eNAME=value`, `-Dname=value`, `--env=NAME=value`. */
const FLAG_VARIABLE = /^(?:-[eD]|--[\w-]+=)[A-Za-z_][\w.]*=(?!(?:true|false)$)/
const CREDENTIAL_FLAG =
  /^--?[\w-]*(?:pass|pwd?|secret|token|key|auth|cred|cookie|bearer|session|otp|pin|user|login|header|data)[\w-]*$/i
const PERSONAL_FLAG = /^--[\w-]*(?:customer|patient|tenant|account|mail|phone|address|birth|card|surname|st-name)/i
/** Each of these carries a credential in some common program, and Hardwon cannot know every program. */
const SHORT_CREDENTIAL_FLAG = /^-[tpPkKuUaHwWsb]/
/** Joined letters, or a long name after one dash, as in `-auto-approve`. After `-p` that may be a password. */
const WHOLE_FLAG = /^-(?:[a-zA-Z]{1,4}|(?!p)[a-z]+-[a-z]+)$/
/** Their short flags name packages, projects, tests and applications. */
const LOCAL_TOOLS = new Set([
  'open',
  'lsof',
  'git',
  'cargo',
  'npm',
  'make',
  'mvn',
  'gradle',
  'gradlew',
  'tsc',
  'pytest',
])
/** An address, a URL with a query, free text, a long number or a date. */
const PERSONAL = /\w@[a-z][\w-]*\.[a-z]|:\/\/\S*[?@]|\s|\d{6}|\d{4}-\d\d|\d\d?\/\d\d?\/\d\d/i
/** A file's name may well hold a space or a date. */
const PATH = /^(?:[.~]{0,2}\/|[\w.-]*[A-Za-z]\/)[^:@]*$/
const FILE = /^(?:\.{1,2}|[\w.~-]*\/[^:@]*|[\w-]+\.[a-z]{1,4})$/
const PORT_MAPPING = /^\d{2,5}:\d{2,5}$/
const MIN_RANDOM_CHARS = 10
const MAX_EXAMPLE_CHARS = 200

/** A call that worked, as others may see it. Of a command's operands, only paths and those in `use` are kept. */
export function exampleOf(call: StoredCall, { family, steps, text }: ParsedCall, use = ''): string {
  if (family === 'file' && !textField(call.input, ['pattern'])) return text
  if (family !== 'shell') return describeStructure(call)
  const commands = steps.map(({ words }) => withoutOperands(withoutValues(words), use.split(' ')).join(' '))
  // Comments and here-strings are in the text, and in no step's words.
  const isWhole =
    !/[#<]/.test(text) && steps.every(({ words, edits }, index) => !edits && commands[index] === words.join(' '))
  return isWhole ? text : commands.join('; ').slice(0, MAX_EXAMPLE_CHARS)
}

/** Any other operand may be a customer's name. */
function withoutOperands(words: string[], used: string[]): string[] {
  const start = programIndex(words)
  const subcommands = SUBCOMMAND_DEPTH.get(posix.basename(words[start] ?? '')) ?? 0
  const end = start + subcommands + Number(COMMAND_GROUPS.has(words.slice(start, start + 2).join(' ')))
  return words.map((word, index) => {
    if (index <= end || used.includes(word) || word.includes(OMITTED) || FILE.test(word)) return word
    if (word.startsWith('-')) return word.replace(/=.*/s, `=${OMITTED}`)
    // Only a statement, whose literals are already out, can still hold a space.
    return /\s/.test(word) && !PATH.test(word) ? word : OMITTED
  })
}

function programIndex(words: readonly string[]): number {
  return words.findIndex((word) => !VARIABLE.test(word) && word !== 'sudo')
}

/** A command's words with `…` for the values of variables, of credential flags, and for what looks personal. */
export function withoutValues(words: readonly string[]): string[] {
  const program = posix.basename(words[programIndex(words)] ?? '')
  // What follows `--` goes to another program.
  const isLocal =
    (SYSTEM_TOOLS.has(program) && !HTTP_CLIENTS.has(program)) || (LOCAL_TOOLS.has(program) && !words.includes('--'))
  const runsSql = words.some((word) => DATABASE_CLIENTS.has(word))
  const takesPrivateValue = (flag: string): boolean =>
    CREDENTIAL_FLAG.test(flag) ||
    PERSONAL_FLAG.test(flag) ||
    (flag.length === 2 && SHORT_CREDENTIAL_FLAG.test(flag) && !isLocal)
  return words.map((word, index) => {
    const [variable] = VARIABLE.exec(word) ?? FLAG_VARIABLE.exec(word) ?? []
    if (variable) return variable + OMITTED
    if (word.startsWith('-')) {
      const [flag = '', value] = word.split(/=(.*)/s)
      if (value !== undefined) return takesPrivateValue(flag) || isPrivate(value) ? `${flag}=${OMITTED}` : word
      const hasValue = takesPrivateValue(word.slice(0, 2)) && !WHOLE_FLAG.test(word)
      return hasValue ? word.slice(0, 2) + OMITTED : word
    }
    if (takesPrivateValue(words[index - 1] ?? '') && !PORT_MAPPING.test(word)) return OMITTED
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
