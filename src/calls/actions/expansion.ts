// What the shell makes of a word, as far as the script itself says.

import type { Redirection, WordPart } from 'unbash'
import { expandBraces } from '../braces.js'
import type { Word } from '../shell/script.js'
import { type Invocation, invocationsOf } from '../shell/unwrap.js'

/** Stands for the result of an expansion that the script does not show. No argument can hold this character. */
export const UNKNOWN = '\0'

/** A command with more words works on a whole tree, and the rest of them are not read. */
export const MAX_WORDS = 256
/** A variable can be doubled at each command, so all that a script's variables give is bounded. */
const MAX_EXPANDED_CHARS = 100_000

/** The values of the variables that a script has set, and of substitutions such as `$(pwd)`. */
export class Variables {
  private readonly values = new Map([['HOME', '~']])
  private charsLeft = MAX_EXPANDED_CHARS

  set(name: string, value: string): void {
    this.values.set(name, value)
  }

  get(name: string): string {
    const value = this.values.get(name) ?? UNKNOWN
    this.charsLeft -= value.length
    return this.charsLeft < 0 ? UNKNOWN : value
  }
}

export interface ExpandedWords {
  /** As the programs receive them, with `UNKNOWN` for what the script does not show. */
  words: string[]
  /** The same, but a word that is not known stays as it was written. */
  shown: string[]
}

/** A command's words, with its variables and wrappers. */
export function expandCommand({ env, assigned, outerWords, written }: Invocation, variables: Variables): ExpandedWords {
  const expanded: ExpandedWords = { words: [], shown: [] }
  const add = (value: string, asWritten = value): void => {
    if (expanded.words.length >= MAX_WORDS) return
    expanded.words.push(value)
    expanded.shown.push(value.includes(UNKNOWN) ? asWritten : value)
  }
  // The variables and the `sudo` of a shell that runs it are not among its own words.
  const own = new Set(written)
  for (const setting of env) if (!own.has(setting)) add(setting)
  const prefix = written.slice(0, written.length - outerWords.length)
  for (const [at, setting] of prefix.filter((word) => word !== 'sudo').entries()) {
    const value = assigned[at]
    add(setting.slice(0, setting.indexOf('=') + 1) + (value ? expandText(value, variables) : UNKNOWN), setting)
  }
  if (prefix.includes('sudo')) add('sudo')
  for (const word of outerWords) {
    if (expanded.words.length < MAX_WORDS) for (const value of expandWord(word, variables)) add(value, word.value)
  }
  return expanded
}

/** The arguments that a word becomes. Globs stay as they are. */
export function expandWord(word: Word, variables: Variables): string[] {
  const text = expandText(word, variables)
  if (word.parts?.some(({ type }) => type === 'BraceExpansion')) return expandBraces(text)
  const isSplit = word.parts?.length === 1 && /^(?:Simple|Parameter)Expansion$/.test(word.parts[0]?.type ?? '')
  return isSplit ? text.split(/\s+/, MAX_WORDS).filter(Boolean) : [text]
}

export function expandText({ value, dynamic, parts }: Word, variables: Variables): string {
  if (!parts) return dynamic && value === '' ? UNKNOWN : value
  return expandParts(parts, variables)
}

/** The text that a here-document or a here-string gives a command. */
export function inputOf(redirects: readonly Redirection[], variables: Variables): string | undefined {
  const input = redirects.findLast(({ type }) => type !== 'Redirect')
  if (input?.type === 'HereDoc') return input.body.parts ? expandParts(input.body.parts, variables) : input.body.text
  return (
    input?.target && expandText({ value: input.target.value, parts: input.target.parts, dynamic: false }, variables)
  )
}

/** The scripts that the shell runs in order to expand a word. */
export function substitutionsOf(parts: readonly WordPart[] = []): string[] {
  return parts.flatMap((part) => {
    if (part.type === 'DoubleQuoted') return substitutionsOf(part.parts)
    return part.type === 'CommandExpansion' || part.type === 'ProcessSubstitution' ? scriptOf(part.text) : []
  })
}

export function known(text: string | undefined): string | undefined {
  return text?.includes(UNKNOWN) ? undefined : text
}

function expandParts(parts: readonly WordPart[], variables: Variables): string {
  return parts.map((part) => expandPart(part, variables)).join('')
}

function expandPart(part: WordPart, variables: Variables): string {
  switch (part.type) {
    case 'DoubleQuoted':
      return expandParts(part.parts, variables)
    case 'SimpleExpansion':
    case 'ParameterExpansion':
      return variables.get(part.text.replace(/^\$\{?|\}$/g, ''))
    case 'CommandExpansion':
      return substitute(scriptOf(part.text), variables)
    case 'BraceExpansion':
      return /[$`]|\.\./.test(part.text) ? UNKNOWN : part.text
    default:
      return 'value' in part ? part.value : UNKNOWN
  }
}

/** Agents write a message of several lines as `"$(cat <<'EOF' … )"`. */
function substitute(script: string, variables: Variables): string {
  if (!/^\s*cat\s*<</.test(script)) return variables.get(`$(${script.trim()})`)
  const [cat, other] = invocationsOf(script)
  const input = cat && !other ? inputOf(cat.redirects, variables) : undefined
  return input?.trimEnd() ?? UNKNOWN
}

function scriptOf(substitution: string): string {
  return substitution.slice(substitution.startsWith('`') ? 1 : 2, -1)
}
