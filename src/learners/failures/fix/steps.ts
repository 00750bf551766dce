// The steps between a failure and the same call passing, which may be what it needed. Pure.

import { posix } from 'node:path'
import { wordsOfName } from '../../../calls/family.js'
import { CHANGES, type Family, type ParsedCall, partKey, type Step } from '../../../calls/part.js'
import { isPlainWord, quote } from '../../../calls/shell/quote.js'
import { OMITTED, sqlStructure } from '../../../calls/structure.js'
import { CAUSES, type CauseName } from '../classify/causes.js'
import type { FoundFix } from './fix.js'
import { removedSafeguard } from './safeguards.js'
import { comparable, wordsToCompare } from './words.js'

/** A step that worked after a failure. */
export interface DoneStep {
  /** As it could be run again, from the top of the checkout. An edit has none, nor a command whose input is not known. */
  text?: string
  isTool?: boolean
  /** It installs the packages that it names, or all that the project lists. */
  installs?: 'named' | 'all'
  /** The safeguard that it switches off. */
  risk?: string
}

/** More steps than this are the work going on. */
const MAX_STEPS = 4
/** Advice has room for this much, and a command that is cut short is of no use. */
export const MAX_STEPS_CHARS = 160
/** A task is named within this many words, as in `docker compose run web reset`. */
const MAX_TASK_WORDS = 5
const CHECK =
  /^(?:tests?|runtests|pytest|jest|vitest|mocha|\w*lint|checks?|typecheck|vet|clippy|verify|e2e|mypy|noemit)$/i
const PREPARES = /^(?:fix|write|update|u|fmt|format|setup|prepare|init|install|seed|migrate|up|start)$/i
/** These bring in other work or throw it away, so they change the source as an edit does. */
const MOVES_SOURCE =
  /^(?:git (?:-C \S+ )?(?:checkout|switch|restore|reset|revert|apply|am|cherry-pick|merge|rebase|pull|stash|mv|rm)|gh pr checkout)\b/
/** Code that is given on the command line is mostly an edit, and could not be shown in any case. */
const INTERPRETER = /^(?:python[\d.]*|node|ruby|perl|bun)$/
const INLINE_CODE = /^(?:-[a-z]{0,3}[ce]|-p?i\S*|--eval)$/
/** A task of such a name wipes data or changes what others use. */
const DRASTIC = /^(?:drop|reset|wipe|nuke|flush\w*|clean|purge|deploy|publish|release|apply)$/i
/** In the name of a tool, such as a language server's, that changes code. */
const EDITING_VERB = /^(?:edit|replace|insert|rename|patch|refactor)$/
const FEEDERS = new Set(['cat', 'lsof', 'pgrep'])
const INPUT_FILE = / < ?([\w./-]{1,200})/
const BOOKKEEPING = /^(?:git (?:-C \S+ )?(?:add|commit|push)|gh)\b/

/** The steps of a call that could have cured a failure of this family and cause. */
export function stepsDone(
  failed: { family: Family; cause: CauseName },
  parsed: ParsedCall,
  steps: readonly Step[],
): DoneStep[] {
  const { family } = parsed
  return steps.flatMap((step): DoneStep[] => {
    // A plan or a search is no cure for a command. But a tool that only reads may be the one that has to come first.
    if (family === 'json') {
      if (failed.family === 'shell' && wordsOfName(step.words[0] ?? '').some((word) => EDITING_VERB.test(word)))
        return step.readOnly ? [] : [{}]
      const counts = failed.family === 'json' && (!step.readOnly || failed.cause === 'out-of-order')
      return counts
        ? [{ text: step.words[0], isTool: true, risk: step.destructive ? `calls ${step.words[0]}` : undefined }]
        : []
    }
    if (step.readOnly || step.changes.length === 0 || onlyChecks(step)) return []
    const words = comparable(wordsToCompare(step, family))
    const line = words.join(' ')
    const isAboutGit = failed.cause === 'branch-state'
    if (family === 'file' || isEdit(step) || (MOVES_SOURCE.test(line) && !isAboutGit)) return [{}]
    if (BOOKKEEPING.test(line) && !isAboutGit && failed.cause !== 'unprepared') return []
    const text = family === 'sql' ? sqlStructure(line) : commandText(step, parsed)
    return [{ text, installs: installsOf(step), risk: riskOf(words, step) }]
  })
}

export function hasEdit(done: readonly DoneStep[]): boolean {
  return done.some(({ text }) => text === undefined)
}

export function textsOf(done: readonly DoneStep[]): string[] {
  return done.flatMap(({ text }) => text ?? [])
}

/**
 * The fix that these steps make, if the call passed after them. One sighting is enough only for a single evident step.
 * `missing` is the hash of the table or module that the error named.
 */
export function fixFromSteps(done: readonly DoneStep[], cause: CauseName, missing?: string): FoundFix | undefined {
  const verdict = CAUSES[cause].class
  const installs = done.filter((step) => step.installs)
  const lacksPackage = cause === 'dependencies' || verdict === 'missing'
  const needed = lacksPackage && installs.length > 0 ? installs : done
  const steps = [...new Set(textsOf(needed))]
  const use = steps.join(needed.some(({ isTool }) => isTool) ? ', then ' : ' && ')
  if (hasEdit(needed) || steps.length === 0 || steps.length > MAX_STEPS || use.length > MAX_STEPS_CHARS)
    return undefined
  const isEvident = steps.length === 1 && ['precondition', 'missing', 'permission'].includes(verdict)
  const cured = missing === undefined || needed.every((step) => step.installs === 'all') ? undefined : [missing]
  return { kind: 'before', use, steps, cured, risk: needed.find(({ risk }) => risk)?.risk, loose: !isEvident }
}

function installsOf({ changes }: Step): DoneStep['installs'] {
  if (!changes.includes(CHANGES.packages)) return undefined
  return changes.some((change) => change.startsWith(partKey('program', ''))) ? 'named' : 'all'
}

/** A test or a linter changes nothing that another call needs, unless it repairs what it finds or sets something up. */
function onlyChecks({ isBuildOrTest, words }: Step): boolean {
  const names = words.filter((word) => !word.includes('/')).flatMap((word) => word.split(/[-:_=]+/))
  return isBuildOrTest === true && names.some((name) => CHECK.test(name)) && !names.some((name) => PREPARES.test(name))
}

/** Removing a lock or a cache can be run again, though it waits for approval. */
export function isEdit({ edits, words: [program = '', ...rest] }: Step): boolean {
  const runsInlineCode = INTERPRETER.test(program) && rest.slice(0, 2).some((word) => INLINE_CODE.test(word))
  return (edits === true && program !== 'rm') || runsInlineCode || program === 'patch' || program === 'apply_patch'
}

function riskOf(words: string[], { destructive }: Step): string | undefined {
  const names = words.slice(0, MAX_TASK_WORDS).filter((word) => !/^-|[./=]/.test(word))
  const drastic = names.find((word) => word.split(/[-:_]/).some((name) => DRASTIC.test(name)))
  // Prisma's `migrate deploy` only applies migrations.
  const isDrastic = (destructive || drastic !== undefined) && !words.join(' ').includes('migrate deploy')
  return removedSafeguard([], words) ?? (isDrastic ? `runs ${drastic ?? words[0]}` : undefined)
}

/** A command with its folder and its input. What other programs pipe into it may be a password, so it gets no text. */
function commandText(step: Step, { steps, text }: ParsedCall): string | undefined {
  const before = steps.slice(0, steps.indexOf(step))
  const feeders = before.slice(before.findLastIndex(({ role }) => role !== 'piped') + 1)
  if (!feeders.every(({ words }) => FEEDERS.has(words[0] ?? ''))) return undefined
  const file = INPUT_FILE.exec(text)?.[1]
  const isRedirected =
    file &&
    !step.words.includes(file) &&
    step.parts.some(({ kind, name }) => kind === 'path' && name.endsWith(posix.basename(file)))
  const command = [...feeders, step].map(wordsText).join(' | ') + (isRedirected ? ` < ${file}` : '')
  const { folder = '.' } = step
  return folder === '.' ? command : `(cd ${quote(folder)} && ${command})`
}

function wordsText(step: Step): string {
  const words = comparable(wordsToCompare(step, 'shell'))
  // A process has another id each time.
  const lasting = words[0] === 'kill' ? words.map((word) => (/^\d+$/.test(word) ? OMITTED : word)) : words
  return lasting.map((word) => (isPlainWord(word.replace(OMITTED, '_')) ? word : quote(word))).join(' ')
}
