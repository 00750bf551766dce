// What the tools of each host do to files, and the arguments of any tool.

import { isRecord } from '../../events/json.js'
import { textField, wordsOfName } from '../family.js'
import { PATH_FIELDS, REMOTE_FIELDS } from '../file.js'
import { addedByHunks, addedLines, type FileUse, looksLikeFile, patchUses } from './file-change.js'

type Fields = Record<string, unknown>

const OLD_FIELDS = ['old_string', 'oldString', 'old_str', 'oldText', 'old_text', 'search', 'find']
const NEW_FIELDS = [
  ...['new_string', 'newString', 'new_str', 'newText', 'new_text', 'replace', 'replacement'],
  ...['new_source', 'insert_text', 'code_edit', 'content', 'contents', 'file_text', 'text'],
]
const MORE_PATH_FIELDS = ['relative_path', 'target_notebook', 'notebookPath', 'targetFile', 'TargetFile']
/** By a word of the tool's name. The first that applies decides. */
const VERBS: [RegExp, FileUse['kind'] | 'move' | 'search' | 'none'][] = [
  [/\b(?:move|rename)\b/, 'move'],
  [/\b(?:delete|remove)\b/, 'delete'],
  [/\b(?:directory|dir|folder|mkdir|glob|ls|list|tree|info|lints?)\b/, 'none'],
  [/\b(?:write|create|save)\b/, 'create'],
  [/\b(?:edit|multiedit|editor|replace|insert|append|patch|diff)\b/, 'edit'],
  [/\b(?:grep|search|find)\b/, 'search'],
  [/\b(?:read|cat|view|open)\b/, 'read'],
]
/** An argument that a rule names is an id or an option, not a paragraph. */
const MAX_ARGUMENT_CHARS = 200
const MAX_ARGUMENTS = 64

export function toolFileUses(tool: string, input: unknown): FileUse[] {
  if (!isRecord(input) || REMOTE_FIELDS.some((field) => field in input)) return []
  if (input.dryRun === true) return []
  if (typeof input.patchText === 'string') return patchUses(input.patchText)
  // An editor tool names its action in `command`. The name of an MCP server says nothing of its tool.
  const words = wordsOfName(textField(input, ['command']) ?? tool.replace(/^mcp__.+?__/, '')).join(' ')
  const verb = VERBS.find(([pattern]) => pattern.test(words))?.[1] ?? 'none'
  if (verb === 'none') return []
  if (verb === 'move') return moveUses(input)
  const paths = pathsOf(input)
  if (verb === 'search') return paths.filter(looksLikeFile).map((path) => ({ kind: 'read', path }))
  if (verb === 'read') return paths.map((path) => ({ kind: verb, path }))
  if (verb === 'delete') return paths.map((path) => deletion(path))
  // An edit of nothing creates the file.
  const kind = input.mode === 'append' ? 'edit' : textField(input, OLD_FIELDS) === '' ? 'create' : verb
  return paths.map((path) => ({ kind, path, text: addedText(input) }))
}

/** The short, plain values among a tool's arguments, by path: `order.items.0.sku`. */
export function plainArguments(value: unknown, path = '', found = new Map<string, string>()): Map<string, string> {
  if (found.size >= MAX_ARGUMENTS || value === undefined) return found
  if (typeof value === 'object' && value !== null) {
    for (const [field, inner] of Object.entries(value)) plainArguments(inner, path ? `${path}.${field}` : field, found)
  } else if (String(value).length <= MAX_ARGUMENT_CHARS) found.set(path, String(value))
  return found
}

/** A tool's arguments as JSON, but with real line breaks and quotes in its strings, as a person would look for them. */
export function argumentText(input: unknown): string {
  const json = typeof input === 'string' ? undefined : (JSON.stringify(input) ?? '')
  return json?.replace(/\\([n"\\])/g, (_, escaped) => (escaped === 'n' ? '\n' : escaped)) ?? String(input)
}

function pathsOf(input: Fields): string[] {
  const path = textField(input, [...PATH_FIELDS, ...MORE_PATH_FIELDS])
  if (path) return [path]
  const paths = input.paths ?? input.include
  return Array.isArray(paths) ? paths.filter((each) => typeof each === 'string') : []
}

function deletion(path: string): FileUse {
  return { kind: 'delete', path, recursive: !looksLikeFile(path) || undefined }
}

function moveUses(input: Fields): FileUse[] {
  const from = textField(input, ['source', 'source_path', 'old_path', 'oldPath'])
  const to = textField(input, ['destination', 'destination_path', 'new_path', 'newPath'])
  if (!from || !to) return []
  return [deletion(from), { kind: 'create', path: to }]
}

function addedText(input: Fields): string | undefined {
  if (Array.isArray(input.edits)) {
    const texts = input.edits.map((edit) => (isRecord(edit) ? addedText(edit) : undefined))
    return texts.includes(undefined) ? undefined : texts.join('\n')
  }
  const diff = textField(input, ['diff', 'patch'])
  if (diff !== undefined)
    return /^\+/m.test(diff) ? addedByHunks(diff.split('\n').filter((line) => !line.startsWith('+++ '))) : undefined
  const [before, after] = [textField(input, OLD_FIELDS), textField(input, NEW_FIELDS)]
  return before && after !== undefined && after !== before ? addedLines(before, after) : after
}
