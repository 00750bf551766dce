// Tells what a name in backticks is: a command, a flag, a path, a piece of code and so on.

import { wordSet } from '../../../events/text/word-set.js'
import { isProgram, mayBeProgram } from './programs.js'

/** A `word` could be anything, such as a branch, a folder or a program. The sentence around it decides. */
export type NameKind = 'command' | 'flag' | 'variable' | 'operator' | 'sql' | 'path' | 'code' | 'word'

/** Something that a sentence names. */
export interface Name {
  kind: NameKind
  text: string
}

/** One command of a command line, without placeholders. */
export interface Command {
  text: string
  /** Where a `cd` before it leads. */
  folder?: string
  /** An operand was a placeholder or an example, so the text covers more than was meant. */
  partial?: boolean
}

/** A binding takes a little more, which leaves room for a flag or a folder. */
const MAX_COMMAND_CHARS = 160

export const FLAG = /^--?[a-zA-Z][\w-]*(?:=\S*)?$/
const VARIABLE = /^[A-Z][A-Z\d_]*=\S+$/
const OPERATOR = /^(?:&&|\|\||[12&]?>>? ?[\w/&]+)$/
const SQL = /^(?:(?:DELETE|DROP|TRUNCATE|UPDATE|ALTER|INSERT)(?: [\w.]+){0,3}|(?:delete from|drop table)(?: [\w.]+)?)$/
const PLACEHOLDER = /<[^<>]*>|^\[.*\]$|^\{.*\}$|(?<!\/)\.\.\.$|…|^["'].*["']$|path\/to\//
const QUOTED_PLACEHOLDER = /^(?:<.*>|\.{3}|…|pattern|message|msg|name|command)$/
const PROGRAM = /^(?:[a-z]|\.{0,2}\/\.?\w)[\w./+-]*$/
const KEYWORDS =
  wordSet(`as import from export let const var new type if else for while async await except catch try use
  pub fn def func class interface enum extends impl return throw raise with unsafe static public private extern mod using`)

const EXTENSIONS =
  wordSet(`ts tsx mts cts js jsx mjs cjs vue svelte py pyi ipynb rs go mod sum java kt kts swift rb php cs
  c h cc cpp hpp zig dart ex exs lua sh ps1 sql proto graphql gql prisma tf json jsonc jsonl yaml yml toml ini cfg conf xml
  lock lockb md mdx mdc rst txt html css scss csv snap png jpg jpeg gif svg pdf pem key db sqlite po plist pbxproj gradle`)
const BARE_FILES = /^(?:Makefile|Dockerfile|Gemfile|Justfile|LICENSE|CODEOWNERS|CHANGELOG|VERSION|node_modules)$/
const PATH_CHARS = /^[\w.*~@/{},<>[\]-]+$/

export function classify(span: string): Name {
  const text = span.replace(/^\$ /, '').trim().replace(/\s+/g, ' ')
  return { kind: kindOf(text), text }
}

function kindOf(text: string): NameKind {
  const words = text.split(' ')
  if (OPERATOR.test(text)) return 'operator'
  if (FLAG.test(words[0] ?? '')) return 'flag'
  if (words.every((word) => VARIABLE.test(word))) return 'variable'
  if (SQL.test(text)) return 'sql'
  if (words.length === 1) {
    if (isPath(text)) return 'path'
    if (isProgram(text)) return 'command'
    return /^\w[\w-]*(?::[\w-]+)*$/.test(text) ? 'word' : 'code'
  }
  const [program = '', second = ''] = words.slice(words.findIndex((word) => !VARIABLE.test(word)))
  if (isProgram(program)) return 'command'
  const isCode = KEYWORDS.has(program) || /^[=:|+*<]=?$/.test(second) || /[({;]|:$/.test(text)
  return PROGRAM.test(program) && (!isCode || (mayBeProgram(program) && /^[\w-]/.test(second))) ? 'command' : 'code'
}

export function isPath(text: string): boolean {
  if (!PATH_CHARS.test(text) || !/\w/.test(text) || /^@[\w-]+\/[\w*-]+$|^\/\/|\.{3}/.test(text)) return false
  if (text.includes('/') || BARE_FILES.test(text) || /^\*?\.[\w.*-]+$/.test(text)) return true
  return text.includes('.') && EXTENSIONS.has(text.slice(text.lastIndexOf('.') + 1))
}

/** Whether a name can be run: a command, or the path of a script. */
export function isRunnable({ kind, text }: Name): boolean {
  if (kind !== 'path') return kind === 'command'
  return /^\.\/.*[^/]$|\.(?:sh|ps1)$|^(?:scripts?|bin|tools)\/[\w/-]*\w$/.test(text) && !text.includes('*')
}

/** The commands that `&&` joins. There are none if the line has any other operator, which a binding cannot say. */
export function commandsOf(line: string): Command[] {
  // What is wrong with `git commit -m "stuff"` is in the quotes.
  const isExample = Array.from(line.matchAll(/"([^"]*)"|'([^']*)'/g)).some(
    ([, a, b]) => !QUOTED_PLACEHOLDER.test(a ?? b ?? ''),
  )
  const plain = line.replace(/^\((.*)\)$/, '$1').replace(/"[^"]*"|'[^']*'|<[\w /|.-]+>/g, '<>')
  if (/[|;$`(]|[<>]|(?<!&)&(?!&)/.test(plain.replaceAll('<>', ''))) return []
  const commands: Command[] = []
  let folder: string | undefined
  for (const part of plain.split(/ ?&& ?/)) {
    const all = part.split(' ')
    if (all[0] === 'cd' && plain.includes('&&')) folder = toFolder(all[1] ?? '')
    else commands.push({ ...withoutPlaceholders(all), ...(folder && { folder }), ...(isExample && { partial: true }) })
  }
  return commands.filter(({ text }) => text && text.length <= MAX_COMMAND_CHARS && !/["']/.test(text))
}

function withoutPlaceholders(all: readonly string[]): Command {
  const words = all
    .map((word) => (word.startsWith('-') && PLACEHOLDER.test(word) ? word.replace(/=.*/, '') : word))
    .filter((word) => !PLACEHOLDER.test(word))
  const partial = words.length < all.length && words.length > 1 && !words.some((word) => FLAG.test(word))
  return { text: words.join(' '), ...(partial && { partial }) }
}

export function toFolder(path: string): string {
  return path.replace(/^\.?\/|\/$/g, '')
}

/** A path as a glob. A placeholder stands for any name, and an extension for the files that have it. */
export function toGlob(path: string): string {
  if (path.startsWith('.') && EXTENSIONS.has(path.split('.').at(-1) ?? '') && /^(?:\.[a-z]{1,3})?\.\w+$/.test(path))
    return `*${path}`
  const glob = path.replace(/^@\/?/, '').replace(/<[^<>]*>|\{[\w-]*\}/g, '*')
  // People write `/docs` for a folder at the top of the repository, and `docs/*` for all that is in it.
  return glob.replace(/^\/(?!(?:etc|usr|var|tmp|home|opt|Users)\b)/, './').replace(/\/\*$/, '/**')
}
