// Splits a sentence into tokens, each with the part that it plays in a ban.

import { wordSet } from '../../../events/text/word-set.js'
import { commandsIn } from '../grammar/tokens.js'
import { BORROWED, type Role, VOCABULARIES, type Vocabulary } from './vocabulary.js'

export interface Token {
  /** A `name` is a command, a flag or a path. A `break` is punctuation stronger than a comma. */
  role: Role | 'name' | 'branch' | 'comma' | 'break' | 'unknown'
  text: string
  /** Its offset in the sentence. */
  start: number
}

type Dictionary = ReadonlyMap<string, Role>

/** Of a word or phrase in a vocabulary. */
const MAX_WORD_CHARS = 24
/** Of a command without backticks. */
const MAX_COMMAND_WORDS = 8

const PUNCTUATION: [Token['role'], RegExp][] = [
  ['filler', /[\s*"'¡«»“”「」『』【】❌✅⛔]+|[.!。]+(?=\s*$)|。/y],
  ['or', /[/·・、](?![\w.]*\/)/y],
  ['comma', /,/y],
  ['break', /[:;()|—–→]|-{1,2}>?(?=\s)/y],
]
const BRANCH = /`?(?:main|master|develop)(?![\w.-])`?/y
const CODE = /`[^`]+`/y
const LATIN_WORD = /[\w.~@*/-](?:[\w./=~@*+ß-]|:(?=\w))*/y
/** A dash, a slash, or a French or Spanish adverb. */
const ENDS_COMMAND = /^[/-]$|[ae]mente?$/
const PATH_OR_FLAG = /^(?:--?[a-z][\w-]*|[\w.~@*/-]*(?:\.[a-z]\w*|\/\**))$/i

/** These are also words of commands. */
const GIT_WORDS: Role[] = ['commit', 'push', 'force']

const dictionaries = new Map<Vocabulary, Dictionary>()

/** The languages in which a text may state a ban. */
export function vocabulariesFor(text: string): Vocabulary[] {
  const folded = fold(text)
  return VOCABULARIES.filter(({ marker }) => marker.test(folded))
}

/** The tokens of a sentence, without fillers. */
export function gloss(sentence: string, vocabulary: Vocabulary): Token[] {
  const dictionary = dictionaryOf(vocabulary)
  const folded = fold(sentence)
  const tokens: Token[] = []
  for (let start = 0; start < folded.length; ) {
    const [role, { length }] = tokenAt(folded, start, dictionary)
    if (role !== 'filler') tokens.push({ role, text: sentence.slice(start, start + length), start })
    start += length
  }
  return tokens
}

function tokenAt(text: string, at: number, dictionary: Dictionary): [Token['role'], string] {
  const branch = matchAt(BRANCH, text, at)
  if (branch) return ['branch', branch]
  const code = matchAt(CODE, text, at)
  if (code) return ['name', code]
  for (const [role, mark] of PUNCTUATION) {
    const found = matchAt(mark, text, at)
    if (found) return [role, found]
  }
  const known = wordAt(text, at, dictionary)
  if (known) return known
  const name = bareNameAt(text, at, dictionary)
  return name ? ['name', name] : ['unknown', matchAt(LATIN_WORD, text, at) ?? text.charAt(at)]
}

/** The longest word of the dictionary that begins here. */
function wordAt(text: string, at: number, dictionary: Dictionary): [Role, string] | undefined {
  for (let end = Math.min(text.length, at + MAX_WORD_CHARS); end > at; end--) {
    const word = text.slice(at, end)
    const role = dictionary.get(word)
    if (role && !/^[a-z](?:\w|[./-]\w)/.test(text.slice(end - 1, end + 2))) return [role, word]
  }
  return undefined
}

/** A command, flag or path without backticks. A command ends where the sentence's own language resumes. */
function bareNameAt(text: string, at: number, dictionary: Dictionary): string | undefined {
  const first = latinWordAt(text, at)
  if (!first) return undefined
  // Each side of `npm/yarn` is a name.
  const [program = ''] = first.split('/')
  if (program !== first && first.split('/').every(isCommand)) return program

  let end = at + first.length
  for (let words = 1; words < MAX_COMMAND_WORDS && text[end] === ' '; words++) {
    const word = latinWordAt(text, end + 1)
    const role = wordAt(text, end + 1, dictionary)?.[0]
    if (!word || ENDS_COMMAND.test(word) || (role && !GIT_WORDS.includes(role))) break
    end += 1 + word.length
  }
  if (isCommand(text.slice(at, end))) return text.slice(at, end)
  return PATH_OR_FLAG.test(first) ? first : undefined
}

/** Without the full stop of its sentence. */
function latinWordAt(text: string, at: number): string | undefined {
  return matchAt(LATIN_WORD, text, at)?.replace(/(?<=[^.])\.$/, '')
}

function isCommand(words: string): boolean {
  return commandsIn(words)[0] === words
}

function matchAt(sticky: RegExp, text: string, at: number): string | undefined {
  sticky.lastIndex = at
  return sticky.exec(text)?.[0]
}

function dictionaryOf(vocabulary: Vocabulary): Dictionary {
  const known = dictionaries.get(vocabulary)
  if (known) return known
  const lists = [...Object.entries(BORROWED), ...Object.entries(vocabulary.words)] as [Role, string][]
  const entries = lists.flatMap(([role, list]) =>
    [...wordSet(list)].map((word) => [word.replaceAll('_', ' '), role] as const),
  )
  const dictionary = new Map(entries)
  dictionaries.set(vocabulary, dictionary)
  return dictionary
}

/** Lower case, with no accents and no full-width forms. The length stays, so that offsets do. */
function fold(text: string): string {
  return text
    .replace(/[À-ÿ！-～]/g, (letter) => letter.normalize('NFKD').charAt(0))
    .replace(/[A-Z]+/g, (letters) => letters.toLowerCase())
    .replaceAll('’', "'")
}
