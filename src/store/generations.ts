import type { Connection } from './backend.js'
import { prepare, prepareList, prepareUpsert } from './query.js'
import type { Tables } from './schema.js'

// A scope's derived rows belong to a generation. A rebuild fills a new one while the live one answers, and then moves
// the pointer.

/**
 * The version of what the learners derive. Raise it whenever the same ledger would now give other rows: every store
 * then rebuilds by itself. `test/derived-version.test.ts` notices most such changes.
 */
export const DERIVED_VERSION = 1

export interface GenerationState {
  /** The generation that answers. */
  live: number
  /** The `DERIVED_VERSION` that built it. */
  version: number
  pending?: PendingWork
}

/** What is left of a rebuild. It is saved with every step, so that any process can take the next. */
export interface PendingWork {
  /** The generation being built, and the last event that it has seen. Absent once it is live. */
  next?: { generation: number; version: number; seq: number }
  erasures: PendingErasure[]
  /** Generations whose rows are still to be deleted. */
  obsolete: number[]
  /** Whether the store's files are to be scrubbed afterwards. */
  scrub: boolean
  /** The whole scope is being deleted, so nothing is rebuilt. */
  deletesScope?: true
}

export interface PendingErasure {
  eraser: string
  /** What to erase, in the eraser's own terms. */
  target: unknown
  /** The last event that there was when it was asked for. */
  until: number
  /** The last event that it has been applied to. */
  seq: number
}

type Row = Tables['generations']

const select = prepare<{ scope: string }, Row>('select * from generations where scope = :scope')
const selectSeveral = prepareList<Row>('select * from generations where scope in (:list)')
const upsert = prepareUpsert('generations', ['scope'])
const unfinished = prepare<{ version: number }, Pick<Row, 'scope'>>(
  'select scope from generations where version < :version or body is not null order by scope',
)

/** A scope without events has nothing derived, and so is up to date. */
export async function loadGeneration(connection: Connection, scope: string): Promise<GenerationState> {
  const [row] = await select(connection, { scope })
  return row ? toState(row) : { live: 0, version: DERIVED_VERSION }
}

/** The generations of those of these scopes that have events. */
export async function loadGenerations(
  connection: Connection,
  scopes: readonly string[],
): Promise<Map<string, GenerationState>> {
  return new Map((await selectSeveral(connection, '', scopes)).map((row) => [row.scope, toState(row)]))
}

function toState(row: Row): GenerationState {
  return { live: row.live, version: row.version, pending: row.body === null ? undefined : JSON.parse(row.body) }
}

export async function saveGeneration(connection: Connection, scope: string, state: GenerationState): Promise<void> {
  const { live, version, pending } = state
  await upsert(connection, { scope, live, version, body: pending ? JSON.stringify(pending) : null })
}

/** The scopes, the control scope among them, that are outdated or have work pending. */
export async function unfinishedScopes(connection: Connection): Promise<string[]> {
  return (await unfinished(connection, { version: DERIVED_VERSION })).map(({ scope }) => scope)
}

/** What a generation's rows have in their `scope` column. No scope has a NUL in its name. */
export function generationKey(scope: string, generation: number): string {
  return generation === 0 ? scope : `${scope}\0${generation}`
}

export function scopeOfKey(key: string): string {
  return key.replace(/\0\d+$/, '')
}
