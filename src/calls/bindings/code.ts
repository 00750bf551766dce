// Source text without its comments and the contents of its strings. It may be a few lines from the middle of a file,
// so this is a scan by the marks of each language, and no parse.

import { posix } from 'node:path'
import type { Action } from '../actions/action.js'

// Each pattern matches wherever it starts, closed or not, so that no text is read twice.
const SLASHES = String.raw`(?<![\\:])//.*`
/** The second is a line from the middle of a block comment, whose opening was not among the added lines. */
const BLOCK = String.raw`/\*[^]*?(?:\*/|$(?![^]))|^[ \t]+\*(?:[ /].*)?$`
const HASH = String.raw`(?<![^\s;])#.*`
const DASHES = '--.*'
const MARKUP = '<!--[^]*?(?:-->|$(?![^]))'
const DOUBLE = String.raw`"(?:\\[^]|[^"\\\n])*"?`
/** An apostrophe inside a word opens no string, unless the word is a prefix such as Python's `f`. */
const SINGLE = String.raw`(?<!\w{3})'(?:\\[^]|[^'\\\n])*'?`
const CHARACTER = String.raw`'(?:\\.|[^'\\\n])'`
const BACKTICKS = String.raw`\x60(?:\\[^]|[^\x60\\])*\x60?`
const TRIPLE = `"""[^]*?(?:"""|$(?![^]))|'''[^]*?(?:'''|$(?![^]))`

const LANGUAGES: [extensions: string, comments: string[], strings: string[]][] = [
  ['js jsx mjs cjs ts tsx mts cts go', [SLASHES, BLOCK], [DOUBLE, SINGLE, BACKTICKS]],
  ['vue svelte astro html htm', [SLASHES, BLOCK, MARKUP], []],
  ['rs c h cc cpp cxx hpp hh m mm java kt kts scala cs swift zig', [SLASHES, BLOCK], [TRIPLE, CHARACTER, DOUBLE]],
  ['dart groovy gradle proto sol css scss less jsonc json', [SLASHES, BLOCK], [TRIPLE, DOUBLE, SINGLE]],
  ['php tf hcl', [SLASHES, BLOCK, `${HASH.slice(0, -2)}(?!\\[).*`], [DOUBLE, SINGLE]],
  ['py pyi ipynb rb ex exs jl r pl toml nix graphql', [HASH], [TRIPLE, DOUBLE, SINGLE]],
  ['sh bash zsh fish ps1 yml yaml mk cmake makefile dockerfile justfile', [HASH], [DOUBLE, SINGLE]],
  ['sql', [DASHES, BLOCK], [SINGLE]],
  ['lua hs elm', [DASHES], [DOUBLE, SINGLE]],
  ['xml svg md mdx', [MARKUP], []],
]

/** Lines keep their places, and strings their quotes. Text in an unknown language is left as it is. */
export function codeOf(action: Action, text: string): string {
  const extension = extensionOf(action)
  const language = LANGUAGES.find(([extensions]) => extensions.split(' ').includes(extension))
  if (!language) return text
  const [, comments, strings] = language
  const scanner = new RegExp([`(${comments.join('|')})`, ...strings].join('|'), 'gm')
  return text.replace(scanner, (found, comment: string | undefined) => {
    const lineBreaks = found.replace(/[^\n]+/g, '')
    if (comment !== undefined) return lineBreaks
    const quote = found.charAt(0)
    const embedded = quote === '`' ? (found.match(/\$\{[^{}\n]*\}/g) ?? []).join('') : ''
    return quote + embedded + lineBreaks + quote
  })
}

function extensionOf(action: Action): string {
  if ('path' in action) return posix.basename(action.path).split('.').at(-1)?.toLowerCase() ?? ''
  return action.kind === 'sql' ? 'sql' : ''
}
