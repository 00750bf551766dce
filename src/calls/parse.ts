import type { Call } from '../ledger/call.js'
import { digest } from '../ledger/digest.js'
import type { Recognised, Recogniser } from './family.js'
import { recogniseFile, recognisePatch } from './file.js'
import { recogniseJson } from './json.js'
import { type ParsedCall, part } from './part.js'
import type { Layout } from './paths.js'
import { recogniseShell } from './shell/index.js'
import { recogniseSql } from './sql/index.js'

type Request = Pick<Call, 'tool' | 'input'>

/** Tried in order. Whatever none of them knows is a JSON tool. */
const FAMILIES: Recogniser[] = [recognisePatch, recogniseSql, recogniseShell, recogniseFile]
/** Enough to recognise a call in a table or a message. */
const MAX_TEXT_CHARS = 200

/** Takes a call apart. Never throws: a call that cannot be parsed has only its exact part. */
export function parseCall(call: Request, layout: Layout): ParsedCall {
  const { family, essence, folder, restsOn, steps, text } = recognise(call)
  const line = oneLine(text)
  const found = steps(layout)
  const exact = part('call', digest(family, essence, folder?.(layout)), line, { restsOn: restsOn?.(layout, found) })
  return { family, text: line, exact, steps: found }
}

/** Equal for two reports of the same request, though hosts name tools and arguments differently. */
export function fingerprint(call: Request): string {
  const { family, essence } = recognise(call)
  return digest(family, essence)
}

/** The call on one line, for people. */
export function describeCall(call: Request): string {
  return oneLine(recognise(call).text)
}

function recognise({ tool, input }: Request): Recognised {
  for (const recogniser of FAMILIES) {
    const recognised = recogniser(tool, input)
    if (recognised) return recognised
  }
  return recogniseJson(tool, input)
}

function oneLine(text: string): string {
  const line = text
    .slice(0, 2 * MAX_TEXT_CHARS)
    .replace(/\s+/g, ' ')
    .trim()
  return line.length > MAX_TEXT_CHARS ? `${line.slice(0, MAX_TEXT_CHARS - 1)}…` : line
}
