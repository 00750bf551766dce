// Accepting what a screen has marked, in one step: by a prompt, by a flag, or by a command that is printed.

import { relative } from 'node:path'
import { quote } from '../../../calls/shell/quote.js'
import { InputError } from '../../../events/errors.js'
import { isUserScope } from '../../../events/scope.js'
import { RULES_FILE } from '../../../learners/enforcement/file/format.js'
import { checkoutAround } from '../../../learners/enforcement/file/read.js'
import type { KnownItem } from '../../../learners/knowledge/items.js'
import { isWritten } from '../../../learners/knowledge/sources.js'
import type { Memory } from '../../../memory/memory.js'
import { acceptForProject, sharedPath } from '../../knowledge/accept.js'
import { joinLines } from '../../output/layout.js'
import { bold, count, dim, plain } from '../../output/style.js'
import { MARK, paragraph } from './screen.js'

/** The options without which a printed command would reach another store or scope. */
export interface Destination {
  store?: string
  scope?: string
}

/** What `scan` was told to read. */
export interface ScannedLogs {
  paths: readonly string[]
  full?: boolean
}

/** The candidates to accept, and whether they go into the rules file too. */
export interface Choice {
  items: readonly KnownItem[]
  shares: boolean
}

export interface Accepted {
  ids: string[]
  /** The rules file, if it was written, and those of the ids that it has. */
  file?: string
  shared: string[]
}

/** The lines that the prompt takes. */
export const PROMPT_LINES = 7

/** A sentence, and under it the commands to copy. */
function renderStep(purpose: string, commands: readonly string[][], { store, scope }: Destination): string {
  const options = [store && ['--store', store], scope && ['--scope', scope]].flatMap((option) => option || [])
  const lines = commands.map((words) => `  ${bold(plain(['hardwon', ...words, ...options].map(quote).join(' ')))}`)
  return joinLines(paragraph(`${purpose}:`), ...lines)
}

/** For candidates that are in the store. */
export function renderAcceptStep(offered: readonly KnownItem[], to: Destination): string {
  if (offered.length === 0) return ''
  return joinLines(
    renderStep(`To accept the ${offered.length} marked ${MARK}`, [['review', 'promote', ...idsOf(offered)]], to),
    offered.every(canBeShared) && dim(paragraph(`\`hardwon rules accept\` with those ids also writes ${RULES_FILE}.`)),
  )
}

/** For candidates that were not stored, and that must be found again in the logs that the scan read. */
export function renderInitStep(offered: readonly KnownItem[], { paths, full }: ScannedLogs, to: Destination): string {
  if (offered.length === 0) return renderStep('To install the hooks, which learn as your agent works', [['init']], to)
  const share = offered.some(canBeShared) ? ` (--share writes ${RULES_FILE})` : ''
  const purpose = `To set up, and accept the ${offered.length} marked ${MARK}${share}`
  const init = ['init', '--accept', ...idsOf(offered)]
  // `init` reads only the usual places.
  if (paths.length > 0) return renderStep(purpose, [['learn', ...paths], init], to)
  return renderStep(purpose, [full ? [...init, '--full'] : init], to)
}

export async function askToAccept(offered: readonly KnownItem[]): Promise<Choice | undefined> {
  const { select } = await import('@clack/prompts')
  const answer = await select({
    message: `Accept the ${offered.length} marked ${MARK}?`,
    options: [
      { value: 'store', label: 'Yes' },
      ...(offered.some(canBeShared) ? [{ value: 'file', label: `Yes, and write ${RULES_FILE} to share them` }] : []),
      { value: 'later', label: 'Not now' },
    ],
    // A key that was pressed while the logs were read must not accept what nobody has seen.
    initialValue: 'later',
  })
  return answer === 'store' || answer === 'file' ? { items: offered, shares: answer === 'file' } : undefined
}

/** The items with some ids that a scan has shown. They may have been accepted since. */
export async function findNamed(memory: Memory, ids: readonly string[], hasUnread: boolean): Promise<KnownItem[]> {
  const known = [
    ...(await memory.knowledge({ status: 'candidate' })),
    ...(await memory.knowledge({ status: 'active' })),
  ]
  return [...new Set(ids)].map((id) => {
    const item = known.find((each) => each.id === id)
    if (item) return item
    const advice = hasUnread
      ? 'It may be in a log that was not read: run `hardwon learn`, and then this command again.'
      : '`hardwon review` lists them.'
    throw new InputError(`Hardwon is set up, but nothing was accepted: no candidate here has the id ${id}. ${advice}`)
  })
}

export async function accept(memory: Memory, { items, shares }: Choice): Promise<Accepted> {
  const shared = idsOf(shares ? items.filter(canBeShared) : [])
  // First, since it may be refused and then changes nothing.
  const filed = shared.length > 0 ? await acceptForProject(memory, shared) : undefined
  for (const { id } of items) if (!shared.includes(id)) await memory.review(id, 'promote')
  return { ids: idsOf(items), file: filed?.file, shared }
}

export function renderAccepted({ ids, file, shared }: Accepted): string {
  if (ids.length === 0) return 'Nothing was marked, so no rule was accepted.'
  return joinLines(
    paragraph(`Accepted ${count(ids.length, 'rule')}. \`hardwon log\` will show each hold, and what came of it.`),
    file && paragraph(`Wrote ${shared.length} to ${relative('', file)}. Commit its folder to share them.`),
  )
}

/** What comes from a person's own instruction files stays out of the project's rules, as does what holds nothing. */
function canBeShared({ scope, evidence, bindings = [] }: KnownItem): boolean {
  const written = evidence.filter(isWritten)
  const checkout = checkoutAround(process.cwd())
  const isInProject = written.length === 0 || written.some(({ file }) => sharedPath(file, checkout))
  return isInProject && !isUserScope(scope) && bindings.length > 0
}

export function idsOf(items: readonly KnownItem[]): string[] {
  return items.map(({ id }) => id)
}
