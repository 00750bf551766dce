import { posix } from 'node:path'
import { identityOf, type Part, type Step, writtenName } from '../../../calls/part.js'
import { ALTERNATIVES, FILE_MOVERS } from '../../../calls/shell/programs.js'
import { KEYWORDS } from '../../../calls/sql/tokens.js'
import { OMITTED } from '../../../calls/structure.js'
import type { FoundFix } from './fix.js'
import type { OpenFailure } from './open-failure.js'
import {
  ALIKE,
  type Diff,
  type Hunk,
  isAggregate,
  isSameFunction,
  MISSPELT,
  nameLikeness,
  pathLikeness,
  SAME_CALL,
  takesDateApart,
} from './similarity.js'

/** A program is replaced by a few words at most, as `pytest` by `uv run python -m pytest`. */
const MAX_PROGRAM_WORDS = 5
/** These can run another program, as can a variable that is set before it. */
const RUNNER =
  /^(?:npx|bunx|uvx?|pipx|poetry|pipenv|pdm|python[\d.]*|py|node|bash|sh|zsh|bundle|pnpm|yarn|bun|npm|mise|sudo|conda|\w+=.*)$/
/** The score of a part that only its place in the call ties to the culprit. */
const IN_PLACE = 0.5
/** These only mean something under their command, tool or field. */
const OWNED = new Set(['script', 'subcommand', 'flag', 'option', 'operand', 'argument', 'field', 'type'])
const DROPPABLE = new Set(['flag', 'option', 'field', 'type', 'construct'])

/** What a step that worked has in place of the part that failed. */
export function findReplacement(open: OpenFailure, step: Step, diff: Diff): FoundFix | undefined {
  const { kind } = open.part
  if (kind === 'program' || kind === 'module') return otherProgram(open, step, diff) ?? otherPart(open, step, diff)
  // An edit that came too early is mended by a read, and never by editing another file.
  if (kind === 'edit') return undefined
  if (kind === 'format' || kind === 'route') return otherForm(open, step, diff)
  const otherwise = kind === 'script' ? otherProgram : withoutPart
  return (
    withoutWrapper(open, diff) ?? otherFlags(open, diff) ?? otherPart(open, step, diff) ?? otherwise(open, step, diff)
  )
}

/** What the first program was given as its subcommand has worked as a command of its own. */
function withoutWrapper({ part, words }: OpenFailure, { hunks, kept }: Diff): FoundFix | undefined {
  const [{ removed = [], added = [] } = {}, ...more] = hunks
  const isLeftOut = more.length === 0 && added.length === 0 && removed[0] === words[0] && kept[0] === part.name
  return isLeftOut ? { kind: 'drop', drop: words[0] } : undefined
}

/** Several flags in place of one flag, as `--name-only --color never` for `--stat`. */
function otherFlags({ part }: OpenFailure, { hunks, overlap }: Diff): FoundFix | undefined {
  const [{ removed = [], added = [] } = {}, ...more] = hunks
  const isFlag = part.kind === 'flag' && removed.length === 1 && removed[0]?.split('=')[0] === part.name
  const areFlags = added.filter((word) => word.startsWith('-')).length > 1 && added[0]?.startsWith('-')
  const isSwap = isFlag && areFlags && more.length === 0 && overlap >= SAME_CALL && added.length <= MAX_PROGRAM_WORDS
  return isSwap ? { kind: 'replace', use: added.join(' ') } : undefined
}

/** The same field in another format, or the same ids on another route. */
function otherForm(open: OpenFailure, step: Step, { removed, added, overlap }: Diff): FoundFix | undefined {
  const { kind, owner } = open.part
  const [part, ...others] = step.parts.filter((each) => each.kind === kind && each.owner === owner)
  if (!part || others.some(({ key }) => key !== part.key)) return undefined
  const ids = (words: string[]): string[] =>
    words.flatMap((word) => word.match(/[\w-]*\d[\w-]*/g) ?? []).filter((id) => !/^v\d+$/.test(id))
  const resource = (route: string): string | undefined => route.split(/[/ ]/).findLast((name) => name !== '{id}')
  const isSameRequest =
    kind === 'format'
      ? overlap >= SAME_CALL || removed.length === 1
      : ids(removed).some((id) => ids(added).includes(id)) &&
        nameLikeness(resource(open.part.name) ?? '', resource(part.name) ?? '') >= ALIKE
  const use = kind === 'route' ? withoutNewNames(part.name, open.part.name) : part.name
  return isSameRequest ? { kind: 'replace', use, key: part.key } : undefined
}

/** A word of a route may be a customer's name, so only those like one of the route that failed are shown. */
function withoutNewNames(route: string, failed: string): string {
  const names = failed.split(/[/ ]/)
  const isShown = (name: string): boolean =>
    /^(?:api|v[\d.]+|\{id\})$/.test(name) || names.some((other) => nameLikeness(name, other) >= MISSPELT)
  return route.replace(/(?<=[/ ])[^/ ]+/g, (name) => (isShown(name) ? name : OMITTED))
}

function otherProgram(open: OpenFailure, step: Step, { hunks, kept }: Diff): FoundFix | undefined {
  const failed = open.part.kind === 'program' ? open.part.name : (open.words[0] ?? '')
  const program = step.parts.findLast(({ kind }) => kind === 'program')
  if (!program) return undefined
  // The same program, reached another way: `npx tsc`, `python -m pytest`, `bash ./run.sh`.
  const lead = step.words.slice(0, step.words.indexOf(failed) + 1)
  const isLonger = lead.length > open.words.indexOf(failed) + 1 && lead.length <= MAX_PROGRAM_WORDS
  if (isLonger && hunks[0]?.removed.length === 0)
    return RUNNER.test(posix.basename(lead[0] ?? '')) ? { kind: 'replace', use: lead.join(' ') } : undefined
  const hunk = hunks.find(({ removed }) => removed.includes(failed))
  if (!hunk) return undefined
  if (hunk.added.length === 0) return hunks.length === 1 && kept.length > 0 ? { kind: 'drop', drop: failed } : undefined
  const found = { kind: 'replace', use: program.name, key: program.key } as const
  const sameRest =
    hunks.length === 1 && hunk.removed.length === 1 && kept.length > 0 && hunk.added.length <= MAX_PROGRAM_WORDS
  if (open.part.kind !== 'program' && !sameRest) return undefined
  const whole = sameRest ? { ...found, use: hunk.added.join(' ') } : found
  if (isVersionOf(failed, program.name)) return found
  if (ALTERNATIVES.some((group) => group.has(failed) && group.has(program.name)))
    return { ...whole, loose: kept.length === 0 }
  if (!sameRest || FILE_MOVERS.has(program.name)) return undefined
  // Many programs take the same file; one that takes the same subcommand or flags does the same job.
  return { ...whole, loose: kept.every((word) => /[./]/.test(word)) }
}

/** `python3` or `pyhton` for `python`, `gtimeout` for `timeout`, `gradlew` for `gradle`. */
function isVersionOf(a: string, b: string): boolean {
  const bare = (program: string): string => posix.basename(program).replace(/[\d.]+$|\.exe$/, '')
  const letters = (program: string): string => [...bare(program)].sort().join('')
  return letters(a) === letters(b) || `g${bare(a)}` === bare(b) || `${bare(a)}w` === bare(b)
}

function otherPart(open: OpenFailure, step: Step, diff: Diff): FoundFix | undefined {
  const { kind, owner } = open.part
  const isNew = (part: Part): boolean => !part.implied && !open.keys.includes(part.key)
  const scored = step.parts
    .filter((part) => part.kind === kind && isNew(part) && (!OWNED.has(kind) || part.owner === owner))
    .map((part) => ({ part, score: relation(open, part, diff) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
  const [best] = scored
  if (!best || scored.some(({ part, score }) => score === best.score && shown(part) !== shown(best.part)))
    return undefined
  const key = kind === 'column' ? undefined : best.part.key
  return { kind: 'replace', use: shown(best.part), key, loose: best.score < ALIKE }
}

/** How surely `part` stands for the culprit, from 0 up. */
function relation(open: OpenFailure, part: Part, diff: Diff): number {
  const { kind } = open.part
  const [was, is] = [shown(open.part), shown(part)]
  const inPlace = diff.overlap >= SAME_CALL && diff.hunks.some((hunk) => swaps(hunk, open.part, part))
  if (kind === 'function') return functionRelation(was, is, inPlace)
  if (kind === 'path') return pathLikeness(was, is)
  // One caller's value is no fix for another's, and one id none for another, however alike they look.
  if (kind === 'argument') return was.toLowerCase() === is.toLowerCase() ? 1 : 0
  if (kind === 'column' && (was.toLowerCase() === is.toLowerCase() || !sharesTable(open.part, part))) return 0
  const likeness = [was, is].every((name) => /^(?:origin\/)?(?:main|master)$/.test(name))
    ? 1
    : nameLikeness(...pastSharedFolders(was, is))
  if (likeness >= ALIKE) return likeness + (inPlace ? 1 : 0)
  // Another task or another record is just the next thing that the agent did.
  if (!inPlace || kind === 'operand') return 0
  if (kind === 'script') return is.includes(was) || was.includes(is) ? IN_PLACE : 0
  // Nothing but its place ties the new name to the old, so the rest of the call must have stayed as it was.
  const otherChanges = diff.hunks.filter((hunk) => !swaps(hunk, open.part, part) || hunk.removed.length > 2)
  const isOnlyChange = otherChanges.every(
    ({ removed, added }) =>
      removed.length === 1 && added.length === 1 && nameLikeness(removed.join(), added.join()) >= ALIKE,
  )
  // An agent that cannot find a table or a column tries another, which runs and answers another question.
  const mayBeOther = kind === 'subcommand' || kind === 'table' || kind === 'column'
  return isOnlyChange && !mayBeOther ? ALIKE : IN_PLACE
}

/** Any two paths in one deep folder have most of their words in common. */
function pastSharedFolders(a: string, b: string): [string, string] {
  const [first, second] = [a.split('/'), b.split('/')]
  const shared = first.findIndex((name, at) => name !== second[at] || at === first.length - 1)
  return [first.slice(shared).join('/'), second.slice(shared).join('/')]
}

/** Names of functions that look alike, such as `sum_if` and `sum`, mostly do different things. */
function functionRelation(was: string, is: string, inPlace: boolean): number {
  if (isSameFunction(was, is) || takesDateApart(was, is) || nameLikeness(was, is) >= MISSPELT) return 1
  return inPlace && !isAggregate(was) && !isAggregate(is) ? IN_PLACE : 0
}

function sharesTable(a: Pick<Part, 'owner'>, b: Part): boolean {
  const [first = [], second = []] = [a, b].map(({ owner }) => owner?.toLowerCase().split('|'))
  return first.some((table) => second.includes(table))
}

function swaps({ removed, added }: Hunk, was: OpenFailure['part'], is: Part): boolean {
  const has = (word: string | undefined, part: OpenFailure['part']): boolean =>
    word !== undefined &&
    (word === shown(part) || word === part.name || word.endsWith(`=${part.name}`) || word.startsWith(`${part.name}=`))
  const index = removed.findIndex((word) => has(word, was))
  if (index < 0) return false
  return was.kind === 'flag' ? has(added[0], is) : removed.length === added.length && has(added[index], is)
}

function withoutPart(open: OpenFailure, step: Step, diff: Diff): FoundFix | undefined {
  const { kind, name } = open.part
  const sameCommand =
    open.family === 'shell'
      ? step.parts.some((part) => part.kind === 'command' && open.keys.includes(part.key))
      : step.words[0] === open.words[0]
  if (!DROPPABLE.has(kind) || !sameCommand || diff.overlap < SAME_CALL) return undefined
  if (kind === 'construct') return otherSyntax(name, diff)
  const stillThere = kind === 'type' && step.parts.some((part) => part.kind === 'field' && part.name === name)
  return stillThere ? undefined : { kind: 'drop', drop: name }
}

/** `LIMIT` for `TOP`, `LIKE` for `ILIKE`, or a name in quotes. */
function otherSyntax(construct: string, { added, removed }: Diff): FoundFix | undefined {
  const distinct = (words: string[]): string[] => [...new Set(words.filter((word) => !/^\d/.test(word)))]
  const [use, ...more] = distinct(added)
  if (more.length > 0) return undefined
  // Any other word that gained quotes may be a value.
  const isQuoted = (word: string): boolean =>
    /^["`]/.test(word) && construct.toLowerCase().split(' ').includes(word.slice(1, -1).toLowerCase())
  // Any other name is another request.
  const isSyntax = use !== undefined && (KEYWORDS.has(use.toLowerCase()) || isQuoted(use) || /^cast$/i.test(use))
  if (use) return isSyntax ? { kind: 'replace', use } : undefined
  return { kind: 'drop', drop: distinct(removed).join(' ') }
}

/** A part's name as it holds wherever the call is made: a path from the checkout's top, a column without its alias. */
function shown(part: OpenFailure['part']): string {
  if (part.kind === 'path' || part.kind === 'file') return identityOf(part)
  if (part.kind === 'type') return identityOf(part).split(' ').slice(1).join(' ')
  return writtenName(part)
}
