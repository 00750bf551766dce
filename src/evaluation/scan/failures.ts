// Picks the failures that keep coming back, and that a person can do something about.

import { resolve } from 'node:path'
import type { Instructions } from '../../events/instructions/instructions.js'
import { findRepository } from '../../events/repository.js'
import { probeHere } from '../../learners/failures/probe.js'
import type { RuleView } from '../../learners/failures/review/views.js'
import type { Memory } from '../../memory/memory.js'

/** The projects that a scan is about, and the folder that it was run in with its instruction files. */
export interface ScanSubject {
  scopes: readonly string[]
  cwd: string
  files: readonly Instructions[]
}

export interface RecurringFailure {
  rule: RuleView
  /** A change to the project or the machine that would end it. */
  repair?: string
  /** The line of an instruction file that names the missing path. */
  namedAt?: { file: string; line: number; name: string }
}

const CONSIDERED = 100
/** Agents guess at paths all the time, and two sessions may make the same guess by chance. */
const MIN_SESSIONS = { path: 3, other: 2 }

/** Those of the most sessions first. None has expired or retired. */
export async function loadRecurringFailures(
  memory: Memory,
  { scopes, cwd, files }: ScanSubject,
): Promise<RecurringFailure[]> {
  if (scopes.length === 0) return []
  const { costliest, defects } = await memory.report({ scopes, limit: CONSIDERED })
  const top = findRepository(cwd)?.root ?? cwd
  const isHere = ({ scope }: RuleView): boolean => scope === memory.scope
  return costliest
    .filter((rule) => scopes.includes(rule.scope) && !rule.muted && isRecurring(rule) && !isHostsOwnCheck(rule))
    .filter((rule) => !(isHere(rule) && hasAppeared(rule, top)))
    .map((rule) => ({
      rule,
      repair: isAgentsSlip(rule) ? undefined : defects.find((each) => each.rule.id === rule.id)?.repair,
      namedAt: isHere(rule) && isMissingPath(rule) ? findMention(pathOf(rule), files) : undefined,
    }))
    .filter(({ rule, repair, namedAt }) => rule.fix ?? namedAt ?? repair)
    .sort((a, b) => b.rule.sessions - a.rule.sessions)
}

function isRecurring(rule: RuleView): boolean {
  return rule.sessions >= MIN_SESSIONS[isMissingPath(rule) ? 'path' : 'other']
}

/** The host's error already tells the agent to read the file, and its owner can do nothing more. */
function isHostsOwnCheck({ culprit, fix }: RuleView): boolean {
  return culprit.kind === 'order' && fix?.use === undefined
}

function isMissingPath(rule: RuleView): boolean {
  return rule.class === 'missing' && rule.culprit.kind === 'path'
}

/** The culprit is spelled as the last call had it, and only the claim gives it from the top of the checkout. */
function pathOf({ claim, culprit }: RuleView): string {
  return /`([^`]+)`/.exec(claim)?.[1] ?? culprit.name
}

/** A wrong guess, for which the project has no repair. */
function isAgentsSlip(rule: RuleView): boolean {
  return isMissingPath(rule) || rule.class === 'usage'
}

/** The path may have been made since the last log, or in one that was not read. */
function hasAppeared(rule: RuleView, top: string): boolean {
  return isMissingPath(rule) && probeHere([{ path: resolve(top, pathOf(rule)) }])[0]?.present === true
}

/** Instructions often give a path from a folder that a heading names, so its last two names or more are enough. */
function findMention(path: string, files: readonly Instructions[]): RecurringFailure['namedAt'] {
  for (const { file, text } of files)
    for (const { 1: span = '', index } of text.matchAll(/`([^`\s]+)`/g)) {
      const name = span.replace(/^\.\/|\/$/g, '')
      if (name === path || (name.includes('/') && path.endsWith(`/${name}`)))
        return { file, line: text.slice(0, index).split('\n').length, name }
    }
  return undefined
}
