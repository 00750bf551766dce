import { isRecord } from '../events/json.js'
import { type ParsedInput, textField, wordsOfName } from './family.js'
import { jsonStep } from './json.js'
import { type Part, part, type Step } from './part.js'
import { contentChanges, contentKey, creationChanges, existingPathParts, type Location, locate } from './paths.js'

type Action = 'read' | 'search' | 'edit' | 'write'

export const PATH_FIELDS = [
  ...['file_path', 'filePath', 'absolute_path', 'notebook_path', 'target_file', 'dir_path', 'path'],
  ...['filename', 'file', 'directory', 'target_directory'],
]
/** A tool with one of these reads somewhere else than this project's disk. */
export const REMOTE_FIELDS = ['repo', 'repository', 'bucket', 'url', 'host', 'container']
/** Arguments that make a read partial. */
export const BOUND_FIELDS = ['limit', 'head', 'tail', 'view_range', 'end_line', 'max_lines', 'length', 'pages']
const START_FIELDS = ['offset', 'start_line']
const ACTIONS: [Action, RegExp][] = [
  ['write', /\b(?:write|create|save|mkdir)\b/],
  ['edit', /\b(?:edit|editor|replace|insert)\b/],
  ['search', /\b(?:grep|glob|ls|list|search|find|tree|view)\b/],
  ['read', /\b(?:read|cat)\b/],
]
const PATCH_HEADER = /^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/gm

/** Tools that read, search, edit or write one path. */
export function parseFileCall(tool: string, input: unknown): ParsedInput | undefined {
  if (!isRecord(input) || REMOTE_FIELDS.some((field) => field in input)) return undefined
  const action = actionOf(tool, input)
  const path = textField(input, PATH_FIELDS)
  if (!action || !path) return undefined
  const pattern = textField(input, ['pattern'])
  const rest = Object.keys(input)
    .filter((field) => input[field] !== path)
    .sort()
  return {
    family: 'file',
    text: pattern ? `${tool} ${pattern} ${path}` : `${tool} ${path}`,
    canonicalInput: [tool, path, rest, rest.map((field) => input[field])],
    folder: (paths) => locate(path, paths).id,
    invalidatedBy: (paths) => [contentKey(locate(path, paths).id)],
    steps: (paths) => [fileStep(jsonStep(tool, input), action, locate(path, paths), input)],
  }
}

/** Codex's `apply_patch`, whose one argument names the files that it touches. */
export function parsePatchCall(tool: string, input: unknown): ParsedInput | undefined {
  const patch = patchOf(tool, input)
  if (patch === undefined) return undefined
  const files = [...patch.matchAll(PATCH_HEADER)].map(([, verb = '', path = '']) => ({ verb, path: path.trim() }))
  const [first] = files
  return {
    family: 'file',
    text: [tool, ...files.map(({ path }) => path)].join(' '),
    canonicalInput: ['patch', patch.trim()],
    invalidatedBy: (paths) => first && [contentKey(locate(first.path, paths).id)],
    steps: (paths) =>
      files.map(({ verb, path }) => {
        const step: Step = { words: [tool, path], parts: [], role: 'decisive', changes: [], readOnly: false }
        return fileStep(step, /^(?:Add|Move)/.test(verb) ? 'write' : 'edit', locate(path, paths), {})
      }),
  }
}

export function patchOf(tool: string, input: unknown): string | undefined {
  if (!/apply_?patch/i.test(tool)) return undefined
  return typeof input === 'string' ? input : textField(input, ['command', 'input', 'patch', 'patchText'])
}

/** The change that a read makes: the host now lets the agent edit the file. */
function readKey(id: string): string {
  return `read ${id}`
}

function actionOf(tool: string, input: Record<string, unknown>): Action | undefined {
  // An editor tool names its action in `command`; an edit of nothing creates the file.
  if (input.old_string === '' || input.oldString === '') return 'write'
  const words = wordsOfName(textField(input, ['command']) ?? tool).join(' ')
  return ACTIONS.find(([, pattern]) => pattern.test(words))?.[0]
}

function fileStep(base: Step, action: Action, location: Location, input: Record<string, unknown>): Step {
  const { id, name, outside } = location
  const own: Part[] = action === 'write' ? [] : existingPathParts(location)
  let changes: string[] = []
  if (action === 'read') {
    own.push(part('file', id, name, { local: outside }))
    if (![...BOUND_FIELDS, ...START_FIELDS].some((field) => input[field] != null)) {
      own.push(part('whole', id, name, { local: outside, invalidatedBy: [`path ${id}`] }))
    }
    changes = [readKey(id)]
  } else if (action !== 'search') {
    own.push(part('edit', id, name, { local: outside, invalidatedBy: [readKey(id)] }))
    changes = action === 'write' ? creationChanges(location) : contentChanges(location)
  }
  const naming = `=${name}`
  return {
    words: base.words.map((word) => (word.endsWith(naming) ? id : word)),
    parts: [
      ...own,
      ...base.parts.filter((other) => other.kind !== 'format' && (other.kind !== 'argument' || other.name !== name)),
    ],
    role: base.role,
    changes,
    readOnly: action === 'read' || action === 'search',
    destructive: base.destructive,
  }
}
