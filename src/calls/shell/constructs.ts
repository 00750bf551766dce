// Ways of writing a command that work in one shell or system and fail in another. A failure is blamed on the construct,
// so that one lesson covers every command that has it.

import { CHANGES, type Part, part } from '../part.js'
import type { Word } from './script.js'
import { type Invocation, isInOtherShell } from './unwrap.js'

interface Construct {
  /** As advice names it. */
  name: string
  /** The shell runs none of the script, or no more of it, whatever the command's place in it. */
  stopsScript?: boolean
  /** It is a program's own, and the same in every shell. */
  isOfProgram?: boolean
  isIn(command: Invocation): boolean
}

/** A flag, a URL with a query, or a word in brackets such as `[id]` or `pkg[extra]`. */
const NO_FILE_PATTERN = /^-|\?[\w[\]]+=|^[^*?]*\[(?:\.{3})?[a-z_][\w,]+\][^*?]*$/i
const SETS_VARIABLES = /^(?:local|export|declare|typeset|read)$/

export const CONSTRUCTS = {
  glob: {
    name: 'an unquoted `*`, `?` or `[` in a flag, a URL or a name',
    isIn: ({ outerWords }) => outerWords.some((word) => isGlob(word) && NO_FILE_PATTERN.test(word.value)),
  },
  findGlob: {
    name: 'an unquoted pattern for `find`',
    isIn: ({ program, words }) =>
      program === 'find' &&
      words.some((word, at) => isGlob(word) && /^-i?(?:name|path)$/.test(words[at - 1]?.value ?? '')),
  },
  equals: {
    name: 'an unquoted word that begins with `=`',
    stopsScript: true,
    isIn: ({ outerWords }) => outerWords.some(({ opensWithEquals }) => opensWithEquals),
  },
  status: {
    name: 'a variable named `status`',
    stopsScript: true,
    isIn: ({ program, env, words, loops }) =>
      env.some((setting) => setting.startsWith('status=')) ||
      loops.some(({ name }) => name === 'status') ||
      (SETS_VARIABLES.test(program) && words.some(({ value }) => /^status(?:=|$)/.test(value))),
  },
  chain: {
    name: '`&&` or `||`',
    stopsScript: true,
    isIn: ({ operator }) => operator === '&&' || operator === '||',
  },
  input: {
    name: 'a here-document or `<`',
    stopsScript: true,
    isIn: ({ stdin, reads }) => stdin !== undefined || reads.length > 0,
  },
  nullDevice: {
    name: '`/dev/null`',
    stopsScript: true,
    isIn: ({ redirects }) => redirects.some((each) => each.type === 'Redirect' && each.target?.value === '/dev/null'),
  },
  gnuSed: {
    name: '`sed -i` without a suffix',
    isOfProgram: true,
    // BSD takes whatever follows for the suffix, and so gets by if that is a flag.
    isIn: (command) => /^[^.-]/.test(afterInPlace(command) ?? ''),
  },
  bsdSed: {
    name: "`sed -i ''`",
    isOfProgram: true,
    isIn: (command) => afterInPlace(command) === '',
  },
} satisfies Record<string, Construct>

export type ConstructName = keyof typeof CONSTRUCTS

const ALL: Construct[] = Object.values(CONSTRUCTS)

/** The constructs in a script, for each of its commands. On one machine, each tool may run another shell. */
export function constructParts(commands: readonly Invocation[], tool: string): Part[][] {
  const parts = commands.map((): Part[] => [])
  const decisive = commands.findLastIndex(({ role }) => role === 'decisive')
  for (const { name, isIn, stopsScript, isOfProgram } of ALL) {
    const traits = { local: true, invalidatedBy: isOfProgram ? [CHANGES.programs] : undefined }
    const places = commands.flatMap((command, at) =>
      (isOfProgram || !isInOtherShell(command)) && isIn(command) ? [stopsScript && decisive >= 0 ? decisive : at] : [],
    )
    for (const at of new Set(places))
      parts[at]?.push(part('construct', isOfProgram ? name : `${name} in ${tool}`, name, traits))
  }
  return parts
}

export function isConstruct({ kind, name }: Pick<Part, 'kind' | 'name'>, construct: ConstructName): boolean {
  return kind === 'construct' && name === CONSTRUCTS[construct].name
}

function isGlob({ parts = [] }: Word): boolean {
  return parts.some(({ type }) => type === 'Glob')
}

function afterInPlace({ program, words }: Invocation): string | undefined {
  const at = program === 'sed' ? words.findIndex(({ value }) => /^-[Enr]?i$/.test(value)) : -1
  return at < 0 ? undefined : words[at + 1]?.value
}
