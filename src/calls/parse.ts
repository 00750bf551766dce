import type { Call } from '../events/call.js'
import { digest } from '../events/digest.js'
import type { CallParser, ParsedInput } from './family.js'
import { recogniseFile, recognisePatch } from './file.js'
import { recogniseJson } from './json.js'
import { type ParsedCall, part } from './part.js'
import type { PathContext } from './paths.js'
import { recogniseShell } from './shell/index.js'
import { recogniseSql } from './sql/index.js'
import { jsonStructure, shellStructure, sqlStructure } from './structure.js'

type Request = Pick<Call, 'tool' | 'input' | 'fingerprint'>

/** Tried in order. Whatever none of them knows is a JSON tool. */
const FAMILIES: CallParser[] = [recognisePatch, recogniseSql, recogniseShell, recogniseFile]
/** Enough to recognise a call in a table or a message. */
const MAX_TEXT_CHARS = 200
/** Those that are running: a call is taken apart when it is checked, and is met again when it is recorded. */
const MAX_RECENT = 32

/** What has been worked out of one request. */
interface Reading extends Request {
  recognised: ParsedInput
  identity: string
  latest?: { layout: PathContext; parsed: ParsedCall }
}

const recent = new Map<string, Reading>()
let current: Reading | undefined

/**
 * Takes a call apart. Never throws: a call that cannot be parsed has only its exact part. The result may be shared with
 * other callers, so neither it nor the call's input may be changed afterwards.
 */
export function parseCall(call: Request, layout: PathContext): ParsedCall {
  const reading = readingOf(call)
  if (reading.latest && isSameLayout(reading.latest.layout, layout)) return reading.latest.parsed
  const { family, folder, invalidatedBy, role, steps, text } = reading.recognised
  const line = oneLine(text)
  const found = steps(layout)
  const identity = folder ? digest(reading.identity, folder(layout)) : reading.identity
  const exact = part('call', identity, line, { invalidatedBy: invalidatedBy?.(layout, found) })
  reading.latest = { layout, parsed: { family, text: line, exact, steps: found, role } }
  return reading.latest.parsed
}

/** Parses a call from what it says itself, without its session's folder or its scope's checkouts. */
export function parseAlone(call: Request & Pick<Call, 'cwd' | 'checkout'>): ParsedCall {
  return parseCall(call, { cwd: call.cwd, checkouts: call.checkout ? [call.checkout] : [] })
}

/** Equal for two reports of the same request, though hosts name tools and arguments differently. */
export function fingerprint(call: Request): string {
  return call.fingerprint ?? readingOf(call).identity
}

/** The call on one line, for people. */
export function describeCall(call: Request): string {
  return oneLine(recognise(call).text)
}

/** The call on one line, without its values. */
export function describeStructure(call: Request): string {
  const { family, text } = recognise(call)
  if (family === 'sql') return oneLine(sqlStructure(text))
  return oneLine(family === 'shell' ? shellStructure(text) : `${call.tool} ${jsonStructure(call.input)}`)
}

function readingOf({ tool, input, fingerprint }: Request): Reading {
  if (current?.tool === tool && current.input === input && current.fingerprint === fingerprint) return current
  const key = JSON.stringify([tool, input, fingerprint])
  current = recent.get(key)
  if (current) current.input = input
  else {
    const recognised = recognise({ tool, input })
    const identity = fingerprint ?? digest(recognised.family, recognised.essence)
    current = { tool, input, fingerprint, recognised, identity, latest: undefined }
    if (recent.size >= MAX_RECENT) recent.clear()
    recent.set(key, current)
  }
  return current
}

function isSameLayout(a: PathContext, b: PathContext): boolean {
  const { checkouts } = b
  return (
    a.cwd === b.cwd && a.checkouts.length === checkouts.length && a.checkouts.every((top, at) => top === checkouts[at])
  )
}

function recognise({ tool, input }: Request): ParsedInput {
  for (const recogniser of FAMILIES) {
    const recognised = recogniser(tool, input)
    if (recognised) return recognised
  }
  return recogniseJson(tool, input)
}

function oneLine(text: string): string {
  const line = text
    .slice(0, 2 * MAX_TEXT_CHARS)
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim()
  return line.length > MAX_TEXT_CHARS ? `${line.slice(0, MAX_TEXT_CHARS - 1)}…` : line
}
