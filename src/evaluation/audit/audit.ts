import { InputError } from '../../events/errors.js'
import type { SkippedLines } from '../../integrations/transcripts/read.js'
import type { Memory } from '../../memory/memory.js'
import { type LoggedTurn, readConversation } from '../conversation.js'
import { compareWithMemory, type Finding, type FindingStatus } from './findings.js'
import { notesOfItem, readMemoryFile } from './notes.js'

export interface AuditOptions {
  /** An open store, or the paths of text or JSON memory files. Neither is changed. */
  against: Memory | string | readonly string[]
  /** The scope of turns that name none. By default, the repository that each was said in. */
  scope?: string
}

export interface Audit extends SkippedLines {
  /** The user's turns that were read. */
  turns: number
  /** Reasons that the user gave: `kept + dropped + rejected`. */
  stated: number
  kept: number
  dropped: number
  rejected: number
  neverExplained: number
  findings: Finding[]
}

/** Tells which of the reasons that a user gave in some logs a memory has lost, and which rules never had one. */
export async function audit(logs: string | readonly string[], { against, scope }: AuditOptions): Promise<Audit> {
  if (!against) throw new InputError('Name what to audit against: an open memory, or the paths of memory files.')
  const { turns, ...skippedLines } = await readConversation(logs, scope)
  const findings = isStore(against) ? await againstStore(turns, against) : await againstFiles(turns, [against].flat())
  const tally = (wanted: FindingStatus): number => findings.filter(({ status }) => status === wanted).length
  return {
    turns: turns.filter(({ role }) => role === 'user').length,
    stated: findings.length - tally('never-explained'),
    kept: tally('kept'),
    dropped: tally('dropped'),
    rejected: tally('rejected'),
    neverExplained: tally('never-explained'),
    findings,
    ...skippedLines,
  }
}

function isStore(against: AuditOptions['against']): against is Memory {
  return typeof against === 'object' && 'knowledge' in against
}

async function againstFiles(turns: readonly LoggedTurn[], files: readonly string[]): Promise<Finding[]> {
  const notes = await Promise.all(files.map(readMemoryFile))
  return compareWithMemory(turns, notes.flat())
}

/** A reason counts as kept only in the scope where it was given. */
async function againstStore(turns: readonly LoggedTurn[], memory: Memory): Promise<Finding[]> {
  const findings: Finding[][] = []
  for (const scope of new Set(turns.map((turn) => turn.scope))) {
    const items = await memory.with({ scope }).knowledge()
    const said = turns.filter((turn) => turn.scope === scope)
    findings.push(compareWithMemory(said, items.flatMap(notesOfItem)))
  }
  return findings.flat()
}
