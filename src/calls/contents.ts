// Finds the file contents in any call's input, so that they can be left out of what is stored.

import type { Call } from '../events/call.js'
import { isRecord } from '../events/json.js'
import { wordsOfName } from './family.js'
import { parseFileCall } from './file.js'
import { mapArgumentContents, mapCodeContents, mapDiff, mapScriptContents, type Replace } from './shell/contents.js'
import { parseShellCall } from './shell/index.js'

/** These hold a file's text in any tool. Names are compared in lower case, without `_` and `-`. */
const CONTENT_FIELD =
  /^(?:(?:old|new|original|file|target|replacement|code|stream|insert)(?:str|string|text|source|contents?|lines)|codeedit|originalfile|patchtext|unifieddiff)$/
/** These do in a tool that writes files. Elsewhere they may be a message, a query or a discount code. */
const TEXT_FIELD =
  /^(?:contents?|text|data|body|(?:old|new)?code|source|lines|patch|diff|old|new|search|find|replace|replacement|base64|contentbase64)$/
const FILE_WORD = /^(?:files?|notebook|cell|editor|diff|gist|blob)$/
const WRITING_WORD = /^(?:write|create|save|edit|editor|replace|insert|append|update|put|push|upload|add|apply|patch)$/
const PATH_FIELD = /^(?:(?:target|relative|absolute)?(?:file|notebook)?(?:path)?|filename)$/
const SCRIPT_FIELD = /^(?:command|cmd|commandline|keystrokes|script)$/

const PATCH = /(\*\*\* Begin Patch)([\s\S]*?)(\*\*\* End Patch|$)/g
const PATCH_HEADER = /^\*\*\* (?:Add File|Update File|Delete File|Move to): /

/**
 * A call's input with `replace` applied to each text that it writes to a file, or looks for there.
 * The input must be JSON data of bounded depth. It is returned itself if nothing changes.
 */
export function mapContents({ tool, input }: Pick<Call, 'tool' | 'input'>, replace: Replace): unknown {
  const isShell = parseShellCall(tool, input) !== undefined
  const isEditor = !isShell && writesFiles(tool, input)
  const isPatcher = wordsOfName(tool).some((word) => word === 'patch' || word === 'diff')

  const mapPatchesIn = (text: string): string => mapPatches(text, replace)

  const mapText = (text: string, field: string, besidePath: boolean): string => {
    if (SCRIPT_FIELD.test(field) || (isShell && /^(?:input)?$/.test(field)))
      return isPatcher ? mapPatch(text, replace) : mapScriptContents(mapPatchesIn(text), replace)
    if (CONTENT_FIELD.test(field) && !isPatcher) return replace(text)
    const isContent = isEditor
      ? TEXT_FIELD.test(field) || (field === '' && text.startsWith('{')) || text.includes('\n')
      : besidePath && /^contents?$/.test(field)
    if (isPatcher && (isContent || /^(?:patch|diff)$/.test(field) || CONTENT_FIELD.test(field) || text.includes('\n')))
      return mapPatch(text, replace)
    if (isContent) return replace(text)
    return field === 'code' ? mapCodeContents(mapPatchesIn(text), replace) : mapPatchesIn(text)
  }

  const mapValue = (value: unknown, field: string, besidePath: boolean): unknown => {
    if (typeof value === 'string') return mapText(value, field, besidePath)
    if (Array.isArray(value)) {
      const isArgv =
        (SCRIPT_FIELD.test(field) || (isShell && field === '')) && value.every((word) => typeof word === 'string')
      const mapItem = (item: unknown, at: number): unknown =>
        // Of a function's arguments, the first is the path.
        mapValue(item, isEditor && field === '' && at > 0 ? 'content' : field, besidePath)
      const items = isArgv ? mapArgumentContents(value.map(mapPatchesIn), replace) : value.map(mapItem)
      return items.every((item, at) => item === value[at]) ? value : items
    }
    if (!isRecord(value)) return value
    const isPlaced = hasPath(value)
    // A file may be given as JSON data.
    if (isEditor && besidePath && /^(?:contents?|data)$/.test(field)) return replace(JSON.stringify(value))
    const entries = Object.entries(value).map(
      ([name, inner]) => [name, mapValue(inner, plainName(name), isPlaced)] as const,
    )
    return entries.every(([name, inner]) => inner === value[name]) ? value : Object.fromEntries(entries)
  }
  return mapValue(input, '', false)
}

function writesFiles(tool: string, input: unknown): boolean {
  const words = wordsOfName(tool)
  if (/^(?:write|edit)$/i.test(tool)) return true
  const namesFiles = words.some((word) => FILE_WORD.test(word)) || (isRecord(input) && hasPath(input))
  if (namesFiles && words.some((word) => WRITING_WORD.test(word))) return true
  return parseFileCall(tool, input)?.steps({ checkouts: [] })[0]?.readOnly === false
}

function hasPath(fields: Record<string, unknown>): boolean {
  return Object.keys(fields).some((name) => name !== '' && PATH_FIELD.test(plainName(name)))
}

function plainName(name: string): string {
  return name.toLowerCase().replace(/[_-]/g, '')
}

/** The argument of a patch tool, which may be a diff of any format. */
function mapPatch(text: string, replace: Replace): string {
  if (text.includes('*** Begin Patch')) return mapPatches(text, replace)
  return /^\*\*\* /m.test(text) ? mapHunks(text, '\n', replace) : mapDiff(text.trim(), replace)
}

/** Codex's patches, alone or inside a command or a program's string. */
function mapPatches(text: string, replace: Replace): string {
  return text.replace(PATCH, (_all, begin: string, body: string, end: string) => {
    const lineBreak = body.startsWith('\\n') ? '\\n' : '\n'
    // A command that only looks for the opening line has no patch.
    if (!body.includes(`${lineBreak}*** `)) return begin + body + end
    return [begin, mapHunks(body, lineBreak, replace), end].join(lineBreak)
  })
}

/** Keeps the lines that name files, since rules are about those. */
function mapHunks(patch: string, lineBreak: string, replace: Replace): string {
  const lines = patch.split(lineBreak)
  const hunks = lines
    .filter((line) => !PATCH_HEADER.test(line))
    .join('\n')
    .trim()
  return [...lines.filter((line) => PATCH_HEADER.test(line)), replace(hunks)].filter(Boolean).join(lineBreak)
}
