// What a command prints, and the files that its redirections read and write.

import type { Redirection } from 'unbash'
import { wordOf } from '../shell/script.js'
import { operandValues } from './arguments.js'
import { expandText, type Variables } from './expansion.js'
import type { FileUse } from './file-change.js'
import type { Program } from './programs.js'
import { foundPaths } from './started.js'

export interface Redirect {
  /** With its descriptor, unless that is the usual one: `>`, `2>`, `<<`. */
  operator: string
  /** Empty for a here-document. */
  target: string
}

const FILE_OUTPUT = /^[\d&]?>[>|]?$/
const MAX_REDIRECTS = 16
const MAX_PRINTED_CHARS = 100_000

export function redirectsOf(redirects: readonly Redirection[], variables: Variables): Redirect[] {
  return redirects.slice(0, MAX_REDIRECTS).map((redirect) => {
    const { descriptor, operator } = redirect
    const number = descriptor?.type === 'FileDescriptor' && descriptor.value > 1 ? descriptor.value : ''
    const target = redirect.type === 'Redirect' && redirect.target ? expandText(wordOf(redirect.target), variables) : ''
    return { operator: `${number}${operator}`, target }
  })
}

export function redirectUses(redirects: Redirect[], output: string | undefined): FileUse[] {
  return redirects.flatMap(({ operator, target: path }): FileUse[] => {
    if (operator === '<') return [{ kind: 'read', path }]
    if (!FILE_OUTPUT.test(operator)) return []
    const text = /^\d/.test(operator) ? undefined : output
    return [{ kind: operator.endsWith('>>') ? 'edit' : 'create', path, text }]
  })
}

/** What a command prints, where its words or its input show that. For `find` it is globs of what it may print. */
export function outputOf(programs: Program[], words: string[], input: string | undefined): string | undefined {
  const program = programs.at(-1)
  if (!program) return undefined
  const args = words.slice(words.indexOf(program.path) + 1)
  switch (program.name) {
    case 'tee':
      return input
    case 'cat':
      return operandValues(program).every((file) => file === '-') ? input : undefined
    case 'echo': {
      const flags = /^-[neE]+$/.exec(args[0] ?? '')?.[0]
      const text = args.slice(flags ? 1 : 0).join(' ')
      return flags?.includes('e') ? unescaped(text) : text
    }
    case 'printf':
      return formatted(args[0] === '--' ? args.slice(1) : args)
    case 'find':
      return foundPaths(args).join('\n')
    default:
      return undefined
  }
}

/** The format is used again until the values run out. */
function formatted([format = '', ...values]: string[]): string {
  const pieces = unescaped(format).split(/%[sdb]/)
  const gaps = pieces.length - 1
  let text = ''
  let next = 0
  do text += pieces.map((piece, at) => (at === 0 ? piece : (values[next++] ?? '') + piece)).join('')
  while (gaps > 0 && next < values.length && text.length < MAX_PRINTED_CHARS)
  return text
}

function unescaped(text: string): string {
  return text.replaceAll('\\n', '\n').replaceAll('\\t', '\t')
}
