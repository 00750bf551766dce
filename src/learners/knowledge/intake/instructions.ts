// Takes in an instruction file: proposes what is new in it, and ends what is no longer there.

import { digest } from '../../../events/digest.js'
import { InputError } from '../../../events/errors.js'
import {
  type Coverage,
  coverageOf,
  MAX_COVERS,
  MAX_PATHS,
  withoutFrontMatter,
} from '../../../events/instructions/coverage.js'
import { type Instructions, locateOnDisk } from '../../../events/instructions/instructions.js'
import { isPersonalName } from '../../../events/instructions/names.js'
import { acceptName, acceptTime } from '../../../events/intake.js'
import type { ReadingEvent } from '../../../events/knowledge-events.js'
import { redact } from '../../../events/redaction/redact.js'
import { userScope } from '../../../events/scope.js'
import type { MemoryContext } from '../../../ledger/context.js'
import { inSteps } from '../../../ledger/steps.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { withoutForgotten } from '../forget/tombstones.js'
import { hasNewBindings, type ItemRecord, itemStatus, type KnownItem, loadItems } from '../items.js'
import { requireWithinLimits } from '../limits.js'
import { isFromSkill, isSameSentence } from '../sources.js'
import { appendProposal } from './append.js'
import type { Proposal } from './proposals.js'
import { type FileState, findChangedPlaces, findLacking, loadRecordsOf } from './readings.js'
import { withinOf } from './within.js'
import { runExtraction } from './worker-pool.js'

/** What a reading of a file changed. */
export interface InstructionsRead {
  /** The new ones. */
  candidates: KnownItem[]
  /** Items that were active, and whose words are no longer written anywhere. */
  ended: KnownItem[]
  /** Items that had ended, and whose words are back. */
  restored: KnownItem[]
  /** The ids of candidates whose words are no longer written anywhere. */
  dropped: string[]
}

/** A file that has been checked and redacted, with the scope that its items go to. */
export interface OpenedInstructions extends Omit<FileState, 'limits' | 'extracted'> {
  covers: Coverage[]
  global: boolean
  sideBranch: boolean
  scope: string
}

/** Only the quotes of a file are stored, and a second reading stores only what has changed. */
export async function ingestInstructions(context: MemoryContext, given: Instructions): Promise<InstructionsRead> {
  const { text: safe, covers, global, sideBranch, scope, ...names } = await openInstructions(context, given)
  const text = await context.store.readScope(scope, (data) => withoutForgotten(data, safe))
  const header = { at: acceptTime(undefined), source: context.source }
  const proposals = await runExtraction(context, { file: names.file, disk: names.disk, text, covers, ...header })
  const state = { ...names, text, limits: covers.map(withinOf), extracted: proposals.map(({ item }) => item) }

  const before = await context.store.readScope(scope, async (data) => ({
    quoting: await loadRecordsOf(data, state),
    ended: await data.knowledge.list<ItemRecord>({ status: 'ended' }),
  }))
  const changeable = before.quoting.filter((record) => global || mayEnd(context, record, state.file))
  const reading = toReading(state, sideBranch ? withoutLacking(changeable, state) : changeable)
  const added = await inSteps(context.store, (batch) =>
    batch.write([reading, ...withoutReplaced(proposals, before.quoting)], async (tx, step) => {
      const data = await tx.scope(scope)
      if ('item' in step) return appendProposal(context, data, await asSuccessor(data, step))
      if (step.places.length > 0) await context.ledger.append(data, { ...step, ...header })
      return []
    }),
  )
  const touched = new Set(reading.places.map(({ id }) => id))
  const watched = [...before.quoting.filter(({ item }) => touched.has(item.id)), ...before.ended]
  return context.store.readScope(scope, (data) => loadChanges(data, added.flat(), watched))
}

export async function openInstructions(context: MemoryContext, given: Instructions): Promise<OpenedInstructions> {
  const mayLook = context.probes && !context.isShared
  const { text, disk, ...rest } = accept(mayLook ? await locateOnDisk(given, context) : given)
  const { scope } = context.locate(rest.global ? { scope: userScope(context.source) } : undefined)
  const origin = disk?.repository === scope ? { how: disk.how } : disk
  return { ...rest, text: redact(withoutFrontMatter(text)), disk: origin, scope }
}

function accept(given: Instructions): Omit<OpenedInstructions, 'scope'> {
  const file = acceptName(given?.file, 'file')
  const { text, disk } = given
  if (typeof text !== 'string') throw new InputError(`The text of ${file} must be a string.`)
  requireWithinLimits(text, file)
  if (disk && disk.how !== 'found' && disk.how !== 'named')
    throw new InputError('A file on the disk was either found or named.')
  const covers = given.covers ?? [coverageOf(given.file, text)]
  if (!Array.isArray(covers) || covers.length === 0 || covers.length > MAX_COVERS)
    throw new InputError(`What ${file} covers must be a list of 1 to ${MAX_COVERS} parts.`)
  const origin = disk && { how: disk.how, repository: disk.repository && acceptName(disk.repository, 'scope') }
  const names = { file, formerly: disk && acceptName(disk.path, 'path'), disk: origin }
  const flags = { global: given.global === true, sideBranch: disk?.sideBranch === true && !isPersonalName(file) }
  return { ...names, ...flags, text, covers: covers.map((each) => acceptCoverage(each, file)) }
}

function acceptCoverage({ folder, paths = [] }: Coverage, file: string): Coverage {
  if (!Array.isArray(paths) || paths.length > MAX_PATHS)
    throw new InputError(`The paths of ${file} must be a list of at most ${MAX_PATHS} globs.`)
  return { folder: folder && acceptName(folder, 'folder'), paths: paths.map((glob) => acceptName(glob, 'glob')) }
}

/**
 * Ending an item is a reviewer's decision, so an agent's reading changes only its own candidates. Each person has their
 * own CLAUDE.local.md, so nobody's reading of it changes another's items.
 */
function mayEnd({ role, source }: MemoryContext, record: ItemRecord, file: string): boolean {
  if (role === 'agent') return record.source === source && record.history.length === 0
  return record.source === source || !isPersonalName(file)
}

/** Other branches still have an accepted line that this one lacks. The check before a hold spares this one's calls. */
function withoutLacking(records: readonly ItemRecord[], state: FileState): ItemRecord[] {
  const accepted = records.filter((record) => itemStatus(record) === 'active').map(({ item }) => item)
  const lacking = new Set(findLacking(accepted, state))
  return records.filter(({ item }) => !lacking.has(item))
}

function toReading(state: FileState, records: readonly ItemRecord[]): ReadingEvent {
  const { file, formerly, disk } = state
  const items = records.map(({ item }) => item)
  const isRenamed = formerly !== file && items.some(({ evidence }) => evidence.some((each) => each.file === formerly))
  return { type: 'reading', file, ...(isRenamed && { formerly }), disk, places: findChangedPlaces(items, state) }
}

/** A sentence for which a model has written bindings is not proposed a second time, unless those were rejected. */
function withoutReplaced(proposals: readonly Proposal[], quoting: readonly ItemRecord[]): Proposal[] {
  const written = quoting.filter(
    (record) => isFromSkill(record.item) && !record.untrusted && itemStatus(record) !== 'rejected',
  )
  return proposals.filter(({ item }) => !written.some((record) => isSameSentence(record.item, item)))
}

/** An accepted item changes only by a review, so new bindings for its words are a candidate that would supersede it. */
async function asSuccessor(data: ScopeStore, proposal: Proposal): Promise<Proposal> {
  const { item } = proposal
  const known = await data.knowledge.get<ItemRecord>(item.id)
  if (!known || !hasNewBindings(known, item) || ['candidate', 'rejected'].includes(itemStatus(known))) return proposal
  const id = digest(item.id, item.bindings).slice(0, item.id.length)
  return { ...proposal, item: { ...item, id }, replaces: [item.id] }
}

async function loadChanges(data: ScopeStore, added: string[], watched: ItemRecord[]): Promise<InstructionsRead> {
  const was = new Map(watched.map((record) => [record.item.id, itemStatus(record)]))
  const items = await loadItems(data, [...was.keys()])
  const kept = new Set(items.map(({ id }) => id))
  const went = (from: string, to: string): KnownItem[] =>
    items.filter(({ id, status }) => was.get(id) === from && status === to)
  return {
    candidates: await loadItems(data, added),
    ended: went('active', 'ended'),
    restored: went('ended', 'active'),
    dropped: [...was.keys()].filter((id) => !kept.has(id)),
  }
}
