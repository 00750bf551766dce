// Finds the file contents in a shell script, so that they can be left out of what is stored.

import type { Command, Redirection, SyntaxNode, Word } from 'unbash'
import { importsOf } from './parts.js'
import { INTERPRETER, SQL_CLIENTS } from './programs.js'
import { inSingleQuotes, isPlainWord } from './quote.js'
import { walkScript } from './script.js'
import { invocationsOf, MAX_NESTED_SHELLS } from './unwrap.js'

/** Gives the text that takes the place of a file's contents. It must hold no quote and no line break. */
export type Replace = (contents: string) => string

interface Edit {
  pos: number
  end: number
  text: string
}

/** A script with none of these writes no contents, and need not be parsed. */
const MAY_HAVE_CONTENTS = /<<|\b(?:echo|printf)\b|write|append|open\(|-Content|Out-File|New-Item/i
const SHELL = /(?:^|\/)(?:(?:ba|z|da|k)?sh|pwsh|powershell(?:\.exe)?)$/
const PRINTER = /^(?:echo|printf|Write-Output)$/i
/** They put their input in a file. */
const FILE_WRITER = /^(?:tee|dd|sponge|patch|Out-File|(?:Set|Add)-Content)$/i
/** A here-document given to these is a message, not a file. */
const MESSAGE_TAKER = /^(?:git|gh|glab|jj|hg)$/
const WRITING_CODE =
  /\bopen\((?:[^\n]{0,300}?,)?\s*(?:mode\s*=\s*)?['"](?:[wax][bt+]{0,2}['"]|>)|\.write_(?:text|bytes)\(|\b(?:write|append)(?:Text)?File(?:Sync)?\(|\b(?:File|Bun)\.write\(|\bfile_put_contents\(|File\]::(?:Write|Append)All/
const DIFF_HEADERS = /^--- \S.{0,300}\r?\n\+\+\+ \S.{0,300}$/gm
const HERE_DOCUMENT = /(?<!<)<<-? ?\\?['"]?([A-Za-z_][\w-]*)/
const POWERSHELL_WRITER = /\b(?:(?:Set|Add)-Content|Out-File|New-Item)\b/i
/** PowerShell's here-string, to the end of the script if it is not closed. The parser would end it at its first quote. */
const HERE_STRING = /@(['"])\r?\n([\s\S]*?)(?:\r?\n\1@|$)/g
/** Some scripts cost the parser more than linear time, and a longer one is cut before it is stored anyway. */
const MAX_PARSED_CHARS = 32_000
/** The fields of a syntax node that can lead to a command. */
const CHILDREN = 'commands command body clause then elif else items prefix suffix value parts script'.split(' ')

/** A script with `replace` applied to what it writes to files: here-documents, and what `echo` and the like print. */
export function mapScriptContents(written: string, replace: Replace, depth = 0): string {
  if (!MAY_HAVE_CONTENTS.test(written)) return written
  if (depth > MAX_NESTED_SHELLS) return replace(written)
  const script = POWERSHELL_WRITER.test(written)
    ? written.replace(HERE_STRING, (_, mark: string, text: string) => `${mark}${replace(text)}${mark}`)
    : written
  const parsed = mapParsed(script, replace, depth)
  if (parsed !== undefined) return parsed
  // The script is broken or too large to parse, so patterns stand in for the parser.
  const shorter = mapHereDocuments(script, replace)
  return (shorter === script ? undefined : mapParsed(shorter, replace, depth)) ?? mapPrinted(shorter, replace)
}

/** The same for a command that is given as a list of words, of which one may be a script or a program. */
export function mapArgumentContents(words: string[], replace: Replace, depth = 0): string[] {
  const shell = words.findIndex((word) => SHELL.test(word) || word === 'ssh')
  const interpreter = words.findIndex((word) => INTERPRETER.test(word.slice(word.lastIndexOf('/') + 1)))
  return words.map((word, at) => {
    if (shell >= 0 && at > shell) return mapScriptContents(word, replace, depth + 1)
    const isCode = interpreter >= 0 && at > interpreter && /^(?:-[a-z]*[cepr]|--eval)$/.test(words[at - 1] ?? '')
    return isCode ? mapCodeContents(word, replace) : word
  })
}

/** A program that writes a file holds its text. Only what rules are about stays: its imports, and a change to the tasks. */
export function mapCodeContents(code: string, replace: Replace): string {
  if (!WRITING_CODE.test(code)) return code
  const imports = [...new Set(importsOf(code))].map((name) =>
    /^[A-Za-z_]\w*$/.test(name) ? `import ${name}` : `require("${name}")`,
  )
  return [...imports, ...(code.includes('package.json') ? ['package.json'] : []), replace(code)].join('; ')
}

/** Keeps the lines of a unified diff that name files, since rules are about those. */
export function mapDiff(diff: string, replace: Replace): string {
  const headers = diff.match(DIFF_HEADERS) ?? []
  return headers.length === 0
    ? replace(diff)
    : [...headers, replace(diff.replace(DIFF_HEADERS, '').trim())].filter(Boolean).join('\n')
}

function mapParsed(script: string, replace: Replace, depth: number): string | undefined {
  const finder = new ContentFinder(script, replace, depth)
  if (script.length > MAX_PARSED_CHARS || !walkScript(script, (tree) => finder.visit(tree, false))) return undefined
  let [mapped, copied] = ['', 0]
  for (const { pos, end, text } of finder.edits.sort((a, b) => a.pos - b.pos)) {
    if (pos < copied) continue
    mapped += script.slice(copied, pos) + text
    copied = end
  }
  return mapped + script.slice(copied)
}

function mapHereDocuments(script: string, replace: Replace): string {
  const lines = script.split('\n')
  const mapped: string[] = []
  for (let at = 0; at < lines.length; ) {
    const line = lines[at++] ?? ''
    mapped.push(line)
    const delimiter = HERE_DOCUMENT.exec(line)?.[1]
    const start = at
    while (delimiter && at < lines.length && lines[at]?.trim() !== delimiter) at++
    if (at > start) mapped.push(replace(lines.slice(start, at).join('\n')))
  }
  return mapped.join('\n')
}

/** Takes everything between the first `echo` and the last redirection for contents, or all if code writes a file. */
function mapPrinted(script: string, replace: Replace): string {
  if (WRITING_CODE.test(script)) return replace(script)
  const opening = /\b(?:echo|printf) /.exec(script)
  const end = [...script.matchAll(/(?<![\d>])>>? ?(?!&|\/dev\/)|\| ?(?:sudo )?tee /g)].at(-1)?.index ?? 0
  const start = opening ? opening.index + opening[0].length : end
  if (start >= end) return script
  return `${script.slice(0, start)}${replace(script.slice(start, end).trim())} ${script.slice(end)}`
}

class ContentFinder {
  readonly edits: Edit[] = []

  constructor(
    private readonly script: string,
    private readonly replace: Replace,
    private readonly depth: number,
  ) {}

  /** `toFile` says that what the node prints ends in a file. */
  visit(node: SyntaxNode, toFile: boolean): void {
    if (node.type === 'Command') this.command(node, toFile)
    else if (node.type === 'Pipeline') {
      const lastWriter = node.commands.findLastIndex(writesFile)
      for (const [at, command] of node.commands.entries()) this.visit(command, toFile || at < lastWriter)
    } else if (node.type === 'Redirected') {
      for (const redirect of node.redirects) if (redirect.type === 'HereDoc') this.body(redirect.body, this.replace)
      this.visit(node.command, toFile || writesFile(node))
    } else this.children(node, toFile)
  }

  private children(node: SyntaxNode, toFile: boolean): void {
    for (const field of CHILDREN)
      for (const child of [Reflect.get(node, field)].flat()) if (typeof child === 'object') this.visit(child, toFile)
  }

  private command(node: Command, isPipedToFile: boolean): void {
    const words = wordsOf(node)
    const { program, subcommands } = commandLineOf(words)
    const toFile = isPipedToFile || writesFile(node)
    if (MESSAGE_TAKER.test(program) && !/^(?:apply|am|import|gist)$/.test(subcommands[0] ?? '')) return
    const mapInput = this.inputMapper(program)
    for (const redirect of node.redirects) {
      if (redirect.type === 'HereDoc') this.body(redirect.body, mapInput)
      else if (redirect.type === 'HereString' && redirect.target && toFile) this.words([redirect.target], mapInput)
    }
    // In PowerShell a string by itself prints.
    const isString = isPipedToFile && words.length === 1 && /^@?['"]/.test(node.name?.text ?? '')
    const operands = words.slice(words.findIndex(({ value }) => value.endsWith(program)) + 1)
    const hasEchoFlags = /^-[neE]+$/.test(operands[0]?.value ?? '')
    const printed = toFile && PRINTER.test(program) ? operands.slice(hasEchoFlags ? 1 : 0) : undefined
    const contents = printed ?? (isString ? words : valueOfCmdlet(program, operands))
    if (contents) this.words(contents, this.replace)
    else {
      const values = words.map(({ value }) => value)
      const mapped = mapArgumentContents(values, this.replace, this.depth)
      for (const [at, word] of words.entries()) this.words([word], (value) => mapped[at] ?? value)
    }
    this.children(node, toFile)
  }

  /** A statement, a script or a program is the request itself. Any other input is taken for a file's text. */
  private inputMapper(program: string): Replace {
    if (SQL_CLIENTS.has(program)) return (sql) => sql
    if (SHELL.test(program) || program === 'ssh') return (text) => mapScriptContents(text, this.replace, this.depth + 1)
    if (INTERPRETER.test(program)) return (code) => mapCodeContents(code, this.replace)
    if (program === 'patch' || program === 'git') return (diff) => mapDiff(diff, this.replace)
    // Its patch has been reduced to the names of its files already.
    return program === 'apply_patch' ? (patch) => patch : this.replace
  }

  private body(body: Edit, map: Replace): void {
    const text = body.text.replace(/\n$/, '')
    const mapped = map(text)
    if (mapped !== text) this.edit(body, mapped + body.text.slice(text.length))
  }

  /** Makes several words into one. */
  private words(words: Word[], map: Replace): void {
    const text = words.map(({ value }) => value).join(' ')
    const mapped = map(text)
    if (mapped === text) return
    for (const [at, word] of words.entries()) {
      if (at === 0) this.edit(word, inSingleQuotes(mapped))
      else this.edit(word, '', this.script[word.pos - 1] === ' ' ? 1 : 0)
    }
  }

  private edit({ pos, end, text: old }: Edit, text: string, spaces = 0): void {
    // Inside escaped backticks, the parser counts positions in the unescaped text.
    if (this.script.slice(pos, end) === old) this.edits.push({ pos: pos - spaces, end, text })
  }
}

function writesFile(node: SyntaxNode): boolean {
  if (node.type !== 'Command' && node.type !== 'Redirected') return false
  if (node.redirects.some(isRedirectToFile)) return true
  if (node.type === 'Redirected') return false
  const { program, subcommands } = commandLineOf(wordsOf(node))
  return FILE_WRITER.test(program) || (program === 'git' && subcommands[0] === 'apply')
}

function isRedirectToFile(redirect: Redirection): boolean {
  if (redirect.type !== 'Redirect' || !/^&?>[>|]?$/.test(redirect.operator)) return false
  const isErrors = redirect.descriptor?.type === 'FileDescriptor' && redirect.descriptor.value === 2
  return !isErrors && !/^\/dev\/(?:null|std|tty)/.test(redirect.target?.value ?? '')
}

function wordsOf({ name, args }: Command): Word[] {
  return [...(name ? [name] : []), ...args.filter((arg) => arg.type === 'Word')]
}

/** What a command runs, behind wrappers such as `sudo`. */
function commandLineOf(words: Word[]): { program: string; subcommands: string[] } {
  const plain = words.map(({ value }) => (isPlainWord(value) ? value : '_'))
  return invocationsOf(plain.join(' '))[0] ?? { program: '', subcommands: [] }
}

/** The text that a PowerShell cmdlet writes to a file: what follows `-Value`, else what follows the path. */
function valueOfCmdlet(program: string, operands: Word[]): Word[] | undefined {
  const flag = operands.findIndex(({ value }) => /^-Value$/i.test(value))
  if (!/^(?:Set|Add)-Content$/i.test(program) && !(/^New-Item$/i.test(program) && flag >= 0)) return undefined
  if (flag >= 0) return operands.slice(flag + 1, flag + 2)
  return operands
    .filter(({ value }, at) => !value.startsWith('-') && !/^-Encoding$/i.test(operands[at - 1]?.value ?? ''))
    .slice(1)
}
