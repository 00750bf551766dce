// What the shell makes of a word, as far as the script itself says.

import type { Redirection, WordPart } from 'unbash'
import { expandBraces } from '../braces.js'
import type { Word } from '../shell/script.js'
import { invocationsOf } from '../shell/unwrap.js'

/** Stands for the result of an expansion that the script does not show. No argument can hold this character. */
export const UNKNOWN = '\0'

/** The values of the variables that a script has set, and of substitutions such as `$(pwd)`. */
export type Variables = ReadonlyMap<string, string>

/** A variable can be doubled at each command. */
const MAX_VALUE_CHARS = 100_000

/** The arguments that a word becomes. Globs stay as they are. */
export function expandWord(word: Word, variables: Variables): string[] {
  const text = expandText(word, variables)
  if (word.parts?.some(({ type }) => type === 'BraceExpansion')) return expandBraces(text)
  const isSplit = word.parts?.length === 1 && /^(?:Simple|Parameter)Expansion$/.test(word.parts[0]?.type ?? '')
  return isSplit ? text.split(/\s+/).filter(Boolean) : [text]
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
  const text = parts.map((part) => expandPart(part, variables)).join('')
  return text.length > MAX_VALUE_CHARS ? UNKNOWN : text
}

function expandPart(part: WordPart, variables: Variables): string {
  switch (part.type) {
    case 'DoubleQuoted':
      return expandParts(part.parts, variables)
    case 'SimpleExpansion':
    case 'ParameterExpansion':
      return variables.get(part.text.replace(/^\$\{?|\}$/g, '')) ?? UNKNOWN
    case 'CommandExpansion':
      return outputOf(scriptOf(part.text), variables)
    case 'BraceExpansion':
      return /[$`]|\.\./.test(part.text) ? UNKNOWN : part.text
    default:
      return 'value' in part ? part.value : UNKNOWN
  }
}

/** Agents write a message of several lines as `"$(cat <<'EOF' … )"`. */
function outputOf(script: string, variables: Variables): string {
  if (!/^\s*cat\s*<</.test(script)) return variables.get(`$(${script.trim()})`) ?? UNKNOWN
  const [cat, other] = invocationsOf(script)
  const input = cat && !other ? inputOf(cat.redirects, variables) : undefined
  return input?.trimEnd() ?? UNKNOWN
}

function scriptOf(substitution: string): string {
  return substitution.slice(substitution.startsWith('`') ? 1 : 2, -1)
}
