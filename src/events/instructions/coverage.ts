// What an instruction file applies to, by its place and its front matter.

import { governedFolder } from './names.js'

/** The part of a checkout that a file's rules are for. With neither field, all of it. */
export interface Coverage {
  /** From the top of the checkout. The file's relative paths start there. */
  folder?: string
  /** Globs, from that folder. */
  paths?: string[]
}

/** How many coverages one file may have, and how many globs each. */
export const MAX_COVERS = 20
export const MAX_PATHS = 50

const FRONT_MATTER = /^\ufeff?---[ \t]*\r?\n((?:.*\r?\n){0,200}?)(?:---|\.\.\.)[ \t]*(?=\r?\n|$)/
const FIELD = /^([\w-]+)[ \t]*:(.*)$/
/** As Claude Code, Cursor and Copilot name it. */
const GLOB_FIELDS = ['paths', 'globs', 'applyTo']
const EVERYTHING = /^(?:\.?\/)?(?:\*\*\/)?\*{1,2}$/
/** One item of a list: up to a comma that is not between braces. */
const LIST_ITEM = /(?:\{[^{}]*\}|[^,])+/g

/** `file` is from the top of the checkout. An absolute one has no folder there. */
export function coverageOf(file: string, text: string): Coverage {
  const folder = /^(?:[\\/~]|\.\.\/|\w+:)/.test(file) ? undefined : governedFolder(file.replace(/^\.\//, ''))
  const fields = readFrontMatter(text)
  const paths = globsOf(fields)
  const isEverywhere = paths.some((glob) => EVERYTHING.test(glob)) && !paths.some((glob) => glob.startsWith('!'))
  const hasPaths = paths.length > 0 && !isEverywhere && !isAlwaysApplied(fields)
  return { ...(folder && { folder: folder.slice(0, -1) }), ...(hasPaths && { paths }) }
}

export function isLimited({ folder, paths }: Coverage): boolean {
  return Boolean(folder || paths?.length)
}

/** Whether the host loads a rule file only when someone asks for it, so that its rules are not for every task. */
export function isLoadedOnRequest(file: string, text: string): boolean {
  const fields = readFrontMatter(text)
  const hasGlobs = globsOf(fields).length > 0
  if (file.endsWith('.mdc')) return !hasGlobs && !isAlwaysApplied(fields)
  const isForReviews = /(?:coding|cloud)-agent/.test(String(fields.get('excludeAgent')))
  return file.endsWith('.instructions.md') && (!hasGlobs || isForReviews)
}

/** The text with empty lines in place of its front matter. */
export function withoutFrontMatter(text: string): string {
  return readFrontMatter(text).size === 0 ? text : text.replace(FRONT_MATTER, (found) => found.replace(/[^\n]+/g, ''))
}

function globsOf(fields: Map<string, string[]>): string[] {
  return GLOB_FIELDS.flatMap((name) => fields.get(name) ?? [])
}

function isAlwaysApplied(fields: Map<string, string[]>): boolean {
  return /^true$/i.test(String(fields.get('alwaysApply')))
}

/** Each field as a list. No YAML parser would do: Cursor itself writes `globs: *.ts,*.tsx`, which is not YAML. */
function readFrontMatter(text: string): Map<string, string[]> {
  const fields = new Map<string, string[]>()
  let lines: string[] = []
  for (const line of FRONT_MATTER.exec(text)?.[1]?.split(/\r?\n/) ?? []) {
    const [, name, value = line] = FIELD.exec(line) ?? []
    if (name !== undefined) {
      lines = []
      fields.set(name, lines)
    }
    lines.push(value.replace(/(?:^|\s)#.*/, '').replace(/^\s*- /, ''))
  }
  return new Map([...fields].map(([name, written]) => [name, toList(written)]))
}

/** Reads `a, b`, `"a,b"` and `["a", "b"]` alike, on one line or several. */
function toList(lines: readonly string[]): string[] {
  const joined = lines
    .map((line) => line.trim())
    .filter((line) => !/^(?:[>|][+-]?|null|~)?$/.test(line))
    .join(',')
  const items = joined.replace(/^\[(.*)\]$/, '$1').match(LIST_ITEM) ?? []
  return items.map((item) => item.replace(/["']/g, '').trim()).filter((item) => item !== '')
}
