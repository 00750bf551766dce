// The regular expressions of bindings. They come from files that others wrote, so RE2 runs them, in linear time.

import type { RE2JS } from 're2js'
import type { TextLimit } from '../../events/bindings.js'
import { memoized } from '../../events/memo.js'
import type { Action } from '../actions/action.js'
import { codeOf } from './code.js'
import { mayMatch } from './literals.js'

const MAX_REGEX_CHARS = 1000
/** `(a{30}){30}` is short, but the engine runs each of its 900 instructions for each character. */
const MAX_INSTRUCTIONS = 2000
/** A longer text counts as unknown, so that no call waits long for a rule. */
const MAX_TEXT_CHARS = 256_000
/** So does a text for which a large expression could take more steps than this. */
const MAX_STEPS = 20_000_000
const NAMES_FLAG = /--[a-z]/

/** Whether an action's text has a match. Undefined if the text is unknown, or if the expression is not valid. */
export async function matchesText(action: Action, field: TextLimit, regex: string): Promise<boolean | undefined> {
  // The text of `gh release edit` is its message, but an expression that names a flag is about the command line too.
  if (
    action.kind === 'run' &&
    field === 'text' &&
    NAMES_FLAG.test(regex) &&
    (await test(regex, action.words.join(' ')))
  )
    return true
  const text = searchedText(action, field)
  if (text === undefined) return undefined
  const matches = await test(regex, text)
  // The rest of a message may still have a match.
  return !matches && field !== 'title' && action.kind === 'run' && action.only === 'title' ? undefined : matches
}

async function test(regex: string, text: string): Promise<boolean | undefined> {
  // Loading the engine takes longer than all else that a hook does for its rules.
  if (regex.length <= MAX_REGEX_CHARS && !mayMatch(regex, text)) return false
  const compiled = await compile(regex)
  if (typeof compiled === 'string' || compiled.programSize() * text.length > MAX_STEPS) return undefined
  return compiled.test(text)
}

/** Why an expression cannot be used, if it cannot. */
export async function regexProblem(regex: string): Promise<string | undefined> {
  const compiled = await compile(regex)
  return typeof compiled === 'string' ? compiled : undefined
}

function searchedText(action: Action, field: TextLimit): string | undefined {
  if (action.text === undefined || action.text.length > MAX_TEXT_CHARS) return undefined
  const text = action.text.replaceAll('\r\n', '\n')
  if (field !== 'title') return field === 'code' ? codeOf(action, text) : text
  if (action.kind === 'tool') return (action.args?.title ?? action.args?.message)?.split('\n', 1)[0]
  return action.kind === 'run' && action.only === 'body' ? undefined : text.trimStart().split('\n', 1)[0]
}

/** The compiled expression, or what is wrong with it. */
const compile = memoized(async (regex): Promise<RE2JS | string> => {
  if (regex === '') return 'it is empty'
  if (regex.length > MAX_REGEX_CHARS) return `it is longer than ${MAX_REGEX_CHARS} characters`
  const { RE2JS } = await import('re2js')
  try {
    // JavaScript and Python write a code point as \uXXXX.
    const source = regex.replace(/\\(?:u([\da-f]{4})|u\{([\da-f]+)\}|.)/gi, (written, short, long) =>
      short || long ? `\\x{${short ?? long}}` : written,
    )
    const compiled = RE2JS.compile(source, RE2JS.MULTILINE)
    return compiled.programSize() > MAX_INSTRUCTIONS ? 'it repeats too much: lower the counts in its braces' : compiled
  } catch (error) {
    if (/\(\?<?[=!]/.test(regex))
      return 'look-ahead and look-behind are not supported: use `except` for what must not match'
    if (/\\[1-9]/.test(regex)) return 'back-references are not supported'
    return (error as Error).message.replace(/^error parsing regexp: /, '')
  }
})
