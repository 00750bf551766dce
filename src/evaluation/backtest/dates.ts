// Finds when words were first written in a checkout. The files' versions are searched for the words, where `git blame`
// would take a line that was moved, indented or wrapped anew for a new one.

import { realpath, stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import type { RuleSource } from '../../events/bindings.js'
import { pathWithin } from '../../events/instructions/files.js'
import { isMarkdownName } from '../../events/instructions/names.js'
import { quoteFinder } from '../../events/instructions/quotes.js'
import { type Commit, GitHistory } from './git.js'
import type { RuleStart } from './tally.js'

/** For all the files together. What git has not told by then is not known. */
const BUDGET_MS = 4000
const VERSIONS_AT_ONCE = 25
/** Of the other files in a commit, how many are searched for words that it may have moved. */
const MAX_OTHER_FILES = 25

/** By quote. A quote that has no entry is in no version, and one whose entry is undefined is older than the history. */
type FirstCommits = Map<string, Commit | undefined>

/** When each source's words were written, or undefined where git cannot tell. Never throws. */
export async function findWritingTimes(
  sources: readonly RuleSource[],
  checkout: string,
): Promise<Map<RuleSource, RuleStart | undefined>> {
  const git = new GitHistory(checkout, AbortSignal.timeout(BUDGET_MS))
  const starts = new Map<RuleSource, RuleStart | undefined>()
  for (const file of new Set(sources.map((source) => source.file))) {
    const own = sources.filter((source) => source.file === file)
    const quotes = [...new Set(own.map(({ quote }) => quote))]
    const found = await startsInFile(git, file, quotes).catch(() => undefined)
    for (const source of own) starts.set(source, found?.(source.quote))
  }
  return starts
}

async function startsInFile(
  git: GitHistory,
  file: string,
  quotes: string[],
): Promise<((quote: string) => RuleStart | undefined) | undefined> {
  // CLAUDE.md is often a link to AGENTS.md, and a link's own versions have only the name.
  const real = await realpath(resolve(git.top, file))
  const path = pathWithin(await realpath(git.top), real)
  const commits = path ? await git.commitsOf(path) : []
  if (!path || commits.length === 0) return undefined
  const first = await findFirstCommits(git, path, commits, quotes)
  const edited: RuleStart = { at: (await stat(real)).mtime.toISOString(), by: 'edit' }
  return (quote) => {
    const commit = first.get(quote)
    if (commit) return { at: new Date(commit.time).toISOString(), by: 'commit' }
    return first.has(quote) ? undefined : edited
  }
}

async function findFirstCommits(
  git: GitHistory,
  path: string,
  commits: Commit[],
  quotes: string[],
): Promise<FirstCommits> {
  const first: FirstCommits = new Map()
  let left = quotes
  for (let start = 0; start < commits.length && left.length > 0; start += VERSIONS_AT_ONCE) {
    const some = commits.slice(start, start + VERSIONS_AT_ONCE)
    const versions = await git.read(some.map(({ id }) => `${id}:${path}`))
    for (const [at, commit] of some.entries()) {
      const added = quotesIn(versions[at], left)
      if (added.length === 0) continue
      left = left.filter((quote) => !added.includes(quote))
      for (const [quote, origin] of await findOrigins(git, path, commit, added)) first.set(quote, origin)
    }
  }
  return first
}

/** Words that a commit adds to a file are older if it takes them from another, as a renaming does. */
async function findOrigins(git: GitHistory, path: string, commit: Commit, quotes: string[]): Promise<FirstCommits> {
  const unknown: FirstCommits = new Map(quotes.map((quote) => [quote, undefined]))
  if (commit.isCutOff) return unknown
  const files = (await git.filesBefore(commit.id)).filter((file) => isMarkdownName(file.path)).slice(0, MAX_OTHER_FILES)
  const texts = await git.read(files.map(({ blob }) => blob))
  // A partial clone lacks earlier versions.
  if (texts.includes(undefined)) return unknown
  const origins: FirstCommits = new Map(quotes.map((quote) => [quote, commit]))
  for (const [at, other] of files.entries()) {
    const moved = quotesIn(texts[at], quotes).filter((quote) => origins.get(quote) === commit)
    if (other.path === path || moved.length === 0) continue
    const earlier = await git.commitsOf(other.path, `${commit.id}^`)
    for (const [quote, origin] of await findFirstCommits(git, other.path, earlier, moved)) origins.set(quote, origin)
  }
  return origins
}

function quotesIn(text: string | undefined, quotes: readonly string[]): string[] {
  if (!text || quotes.length === 0) return []
  const find = quoteFinder(text)
  return quotes.filter((quote) => find(quote) !== undefined)
}
