// Where parsing starts. Each family of tools has a parser, which gives the steps and parts described in `part.ts`.

import type { Call } from '../events/call.js'
import { digest } from '../events/digest.js'
import type { CallParser, ParsedInput } from './family.js'
import { parseFileCall, parsePatchCall } from './file.js'
import { parseJsonCall } from './json.js'
import { type ParsedCall, part } from './part.js'
import type { PathContext } from './paths.js'
import { parseShellCall } from './shell/index.js'
import { parseSqlCall } from './sql/index.js'
import { jsonStructure, shellStructure, sqlStructure } from './structure.js'

/** What a call asks for, without who made it or where. */
export type CallRequest = Pick<Call, 'tool' | 'input' | 'fingerprint'>

/** Tried in order. Whatever none of them knows is a JSON tool. */
const PARSERS: CallParser[] = [parsePatchCall, parseSqlCall, parseShellCall, parseFileCall]
/** Enough to recognise a call in a table or a message. */
const MAX_TEXT_CHARS = 200

/** Splits a call into steps and parts. Never throws: a call that cannot be parsed has only its exact part. */
export function parseCall(call: CallRequest, paths: PathContext): ParsedCall {
  const input = parseInput(call)
  const { family, role, folder } = input
  const text = oneLine(input.text)
  const steps = input.steps(paths)
  const request = call.fingerprint ?? inputDigest(input)
  const identity = folder ? digest(request, folder(paths)) : request
  const exact = part('call', identity, text, { invalidatedBy: input.invalidatedBy?.(paths, steps) })
  return { family, text, exact, steps, role }
}

/** Parses a call from what it says itself, without its session's folder or its scope's checkouts. */
export function parseAlone(call: CallRequest & Pick<Call, 'cwd' | 'checkout'>): ParsedCall {
  return parseCall(call, { cwd: call.cwd, checkouts: call.checkout ? [call.checkout] : [] })
}

/** Equal for two reports of the same request, though hosts name tools and arguments differently. */
export function fingerprint(call: CallRequest): string {
  return call.fingerprint ?? inputDigest(parseInput(call))
}

/** The call on one line, for people. */
export function describeCall(call: CallRequest): string {
  return oneLine(parseInput(call).text)
}

/** The call on one line, without its values. */
export function describeStructure(call: CallRequest): string {
  const { family, text } = parseInput(call)
  if (family === 'sql') return oneLine(sqlStructure(text, { mayLackQuotes: true }))
  return oneLine(family === 'shell' ? shellStructure(text) : `${call.tool} ${jsonStructure(call.input)}`)
}

function parseInput({ tool, input }: CallRequest): ParsedInput {
  for (const parser of PARSERS) {
    const parsed = parser(tool, input)
    if (parsed) return parsed
  }
  return parseJsonCall(tool, input)
}

function inputDigest({ family, canonicalInput }: ParsedInput): string {
  return digest(family, canonicalInput)
}

function oneLine(text: string): string {
  const line = text
    .slice(0, 2 * MAX_TEXT_CHARS)
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim()
  return line.length > MAX_TEXT_CHARS ? `${line.slice(0, MAX_TEXT_CHARS - 1)}…` : line
}
