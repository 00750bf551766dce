// The files that a noun phrase stands for, as globs: `files under N0`, `Python code`, `the lockfile`.

import { pattern } from '../language/lexicon.js'
import { type Name, toGlob } from './names.js'
import { lookUp, nameIn, spelled, whole } from './phrases.js'

export const TYPESCRIPT = '*.{ts,tsx,mts,cts}'
export const JAVASCRIPT = '*.{ts,tsx,js,jsx,mjs,cjs,vue,svelte}'
export const SOURCE = '*.{ts,tsx,js,jsx,mjs,cjs,vue,svelte,py,rs,go,java,kt,swift,rb,php,cs,c,h,cc,cpp,dart}'
export const TESTS = ['{test,tests,__tests__,e2e}', '*.{test,spec}.*', '*_{test,tests}.*', 'test_*', 'tests.rs']

const LANGUAGES: [RegExp, string][] = [
  [/^(?:typescript|ts)$/, TYPESCRIPT],
  [/^(?:javascript|js)$/, JAVASCRIPT],
  [/^python$/, '*.py'],
  [/^rust$/, '*.rs'],
  [/^(?:go|golang)$/, '*.go'],
  [/^java$/, '*.java'],
  [/^kotlin$/, '*.{kt,kts}'],
  [/^swift$/, '*.swift'],
  [/^ruby$/, '*.rb'],
  [/^php$/, '*.php'],
  [/^c#$/, '*.cs'],
  [/^c\+\+$/, '*.{cc,cpp,h,hpp}'],
  [/^dart$/, '*.dart'],
  [/^(?:proto|protobuf)$/, '*.proto'],
  [/^markdown$/, '*.md'],
  [/^prisma$/, '*.prisma'],
  [/^graphql$/, '*.{graphql,graphqls,gql}'],
  [/^terraform$/, '*.tf'],
  [/^(?:shell|bash)$/, '*.sh'],
]

const PROGRAM_LANGUAGES: [RegExp, string][] = [
  [/^(?:npm|pnpm|yarn|bun|npx|bunx|tsc|eslint|biome|vitest|jest)\b/, JAVASCRIPT],
  [/^(?:uv|poetry|pytest|ruff|mypy|pyright|black|python3?|tox)\b/, '*.py'],
  [/^(?:cargo|rustfmt)\b/, '*.rs'],
  [/^(?:go|gofmt|golangci-lint)\b/, '*.go'],
]

/** Templates of an environment file hold no secrets, and are meant to be read, edited and committed. */
const ENV_FILES = ['.env', '.env.*', '!.env.{example,sample,template,dist}']

const KINDS: [RegExp, string[]][] = [
  [/^\.env(?:\.?\*| files)$|^(?:env|environment) files$/, ENV_FILES],
  [/^lock ?files?$/, ['{package-lock.json,pnpm-lock.yaml,*.lock}']],
  [/^changelog(?: file| entry)?$/i, ['CHANGELOG*']],
]

const LANGUAGE_FILES = whole(pattern`(\S+)(?: source)?(?: (?:code|files?|sources?|schemas?|definitions|scripts?))?`)

/** The globs for one member of a list, or nothing if it names no files. */
export function filesIn(member: string, names: readonly Name[]): string[] | undefined {
  const said = spelled(member, names).replace(/^(?:(?:the|an?|any|all|your|real) )+/, '')
  const kind = lookUp(KINDS, said)
  if (kind) return kind
  const name = nameIn(member, names)
  if (name?.kind === 'path') return [toGlob(name.text)]
  const isFolder = name?.kind === 'word' && /\b(?:directory|dir|folder|under)\b/.test(member)
  return isFolder ? [name.text] : undefined
}

/** As `filesIn`, and also the files of a language, or the documentation. */
export function codeIn(member: string, names: readonly Name[]): string[] | undefined {
  const said = spelled(member, names).replace(/^(?:(?:the|an?|any|all|new) )+/, '')
  const language = languageFiles(LANGUAGE_FILES.exec(said)?.[1] ?? '')
  if (language) return [language]
  return /^(?:docs|documentation)$/.test(said) ? ['docs/'] : filesIn(member, names)
}

export function languageFiles(word: string): string | undefined {
  return lookUp(LANGUAGES, word.toLowerCase())
}

/** The files of the language that a command works on. */
export function filesCheckedBy(command: string): string | undefined {
  return lookUp(PROGRAM_LANGUAGES, command)
}
