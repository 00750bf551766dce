// Ways of writing a command that work in one shell or system and fail in another. A failure is blamed on the construct,
// so that one lesson covers every command that has it.

import { CHANGES, type Part, part } from '../part.js'
import type { Word } from './script.js'
import { type Invocation, isInOtherShell } from './unwrap.js'

interface Construct {
  /** As advice names it. */
  name: string
  /** The text of a command that has it includes one of these. */
  marks: string[]
  /** The shell runs none of the script, or ends it on getting there. Otherwise only the one command fails. */
  stops?: 'at once' | 'when reached'
  /** It is a program's own, and the same in every shell. */
  isOfProgram?: boolean
  isIn(command: Invocation): boolean
}

const FLAG_OR_QUERY = /^-|\?[\w[\]]+=/
/** A route's folder or file, as `app/[id]/`, or a package's extras. `[Mm]akefile` and `log_[ab].txt` are meant as patterns. */
const NAME_IN_BRACKETS =
  /^[^*?]*?(?:(?:^|\/)\[+(?:\.{3})?[a-z_]\w+\]+(?:\/|$)|\/\[+(?:\.{3})?[a-z_]\w+\]+\.|(?:\w|^\.)\[[a-z][\w,]+\]$)[^*?]*$/i
const SUBSCRIPT = /\$\w+\[/
/** Longer words are data, and would be slow to search. */
const MAX_PATTERN_CHARS = 300
const SETS_VARIABLES = /^(?:local|export|declare|typeset)$/
const SETS_OPTIONS = /^(?:setopt|unsetopt|emulate)$/
/** PowerShell's here-strings and block comments, whose text the parser of bash would take for commands. */
const POWERSHELL_TEXT = /@['"]\r?\n|<#/

export const CONSTRUCTS = {
  glob: {
    name: 'an unquoted `*`, `?` or `[` in a flag, a URL or a name',
    marks: ['=*', '?', '['],
    isIn: (command) =>
      globsOf(command).some(
        (word) => FLAG_OR_QUERY.test(word) || (NAME_IN_BRACKETS.test(word) && !SUBSCRIPT.test(word)),
      ),
  },
  // To fish, `?` and `[` are plain characters.
  flagStar: {
    name: 'an unquoted `*` in a flag',
    marks: ['=*'],
    isIn: (command) => globsOf(command).some((word) => word.startsWith('-') && word.includes('*')),
  },
  findGlob: {
    name: 'an unquoted pattern for `find`',
    marks: ['find '],
    isIn: ({ program, words }) =>
      program === 'find' &&
      words.some((word, at) => isGlob(word) && /^-i?(?:name|path)$/.test(words[at - 1]?.value ?? '')),
  },
  equals: {
    name: 'an unquoted word that begins with `=`',
    marks: ['=='],
    stops: 'when reached',
    isIn: ({ outerWords }) => outerWords.some(({ opensWithEquals }) => opensWithEquals),
  },
  status: {
    name: 'a variable named `status`',
    marks: ['status=', ' status in '],
    stops: 'when reached',
    isIn: ({ program, env, assigned, words, loops }) =>
      // The rest of `env` is set by a wrapper, and not by the shell.
      env.slice(0, assigned.length).some((setting) => setting.startsWith('status=')) ||
      loops.some(({ name }) => name === 'status') ||
      (SETS_VARIABLES.test(program) && words.some(({ value }) => value.startsWith('status='))) ||
      (program === 'read' && words.some(({ value }) => value === 'status')),
  },
  chain: {
    name: '`&&` or `||`',
    marks: ['&&', '||'],
    stops: 'at once',
    isIn: ({ operator }) => operator === '&&' || operator === '||',
  },
  input: {
    name: 'a here-document or `<`',
    marks: ['<'],
    stops: 'at once',
    isIn: ({ stdin, reads }) => stdin !== undefined || reads.length > 0,
  },
  nullDevice: {
    name: '`/dev/null`',
    marks: ['/dev/null'],
    isIn: ({ redirects }) => redirects.some((each) => each.type === 'Redirect' && each.target?.value === '/dev/null'),
  },
  gnuSed: {
    name: '`sed -i` without a suffix',
    marks: ['sed -'],
    isOfProgram: true,
    // BSD takes whatever follows for the suffix, and so gets by if that is a flag or is meant as one.
    isIn: (command) => /^(?![.~-]|[a-z_]{2,}$)./.test(afterInPlace(command) ?? ''),
  },
  bsdSed: {
    name: "`sed -i ''`",
    marks: ['sed -'],
    isOfProgram: true,
    isIn: (command) => afterInPlace(command) === '',
  },
} satisfies Record<string, Construct>

export type ConstructName = keyof typeof CONSTRUCTS

const ALL: Construct[] = Object.values(CONSTRUCTS)

/** The constructs in a script, for each of its commands. `shell` tells apart the shells of one machine. */
export function constructParts(script: string, commands: readonly Invocation[], shell: string): Part[][] {
  const parts = commands.map((): Part[] => [])
  const decisive = commands.findLastIndex(({ role }) => role === 'decisive')
  const isUnsure = POWERSHELL_TEXT.test(script) || commands.some(({ program }) => SETS_OPTIONS.test(program))
  for (const construct of ALL) {
    const { name, isIn, isOfProgram } = construct
    const traits = { local: true, invalidatedBy: isOfProgram ? [CHANGES.programs] : undefined }
    const places = commands.flatMap((command, at) => {
      const applies = isOfProgram || (!isUnsure && !isInOtherShell(command))
      if (!applies || !isIn(command)) return []
      return decisive >= 0 && decidesScript(construct, command) ? decisive : at
    })
    for (const at of new Set(places))
      parts[at]?.push(part('construct', isOfProgram ? name : `${name} in ${shell}`, name, traits))
  }
  return parts
}

/** The construct that a part stands for, if it is one of a shell. */
export function constructOf({ kind, name }: Pick<Part, 'kind' | 'name'>): Construct | undefined {
  return kind === 'construct' ? ALL.find((construct) => construct.name === name) : undefined
}

export function isConstruct({ kind, name }: Pick<Part, 'kind' | 'name'>, construct: ConstructName): boolean {
  return kind === 'construct' && name === CONSTRUCTS[construct].name
}

/** A branch may be skipped, and an error in a subshell, a pipe or the background ends only that process. */
function decidesScript({ stops }: Construct, { inBranch, subshells, background, feedsPipe }: Invocation): boolean {
  return stops === 'when reached'
    ? !inBranch && !background && !feedsPipe && subshells.length === 0
    : stops === 'at once'
}

function globsOf({ outerWords }: Invocation): string[] {
  if (outerWords[0]?.value === 'noglob') return []
  return outerWords.filter((word) => isGlob(word) && word.value.length <= MAX_PATTERN_CHARS).map(({ value }) => value)
}

function isGlob({ parts = [] }: Word): boolean {
  return parts.some(({ type }) => type === 'Glob')
}

/** Another `sed` may be found on a PATH that the command sets. */
function afterInPlace({ program, words, env }: Invocation): string | undefined {
  if (!/^(?:sed|xargs|find)$/.test(program) || env.some((setting) => setting.startsWith('PATH='))) return undefined
  const sed = words.findIndex(({ value }) => /^(?:(?:\/usr)?\/bin\/)?sed$/.test(value))
  const at = sed < 0 ? -1 : words.findIndex(({ value }, index) => index > sed && /^-[Enr]?i$/.test(value))
  return at < 0 ? undefined : words[at + 1]?.value
}
