import { StoreError, UnwritableError } from '../events/errors.js'
import { type Link, run } from './backend.js'
import { STORE_VERSION } from './migrate.js'
import type { Tables } from './schema.js'

// Deleted text lingers in a database's free space, indexes and log. A scrub clears it out by writing every table anew:
// a small store at once, and a large one in short transactions while writers go on.

/** How one kind of database is scrubbed in steps. */
export interface Scrubber {
  /** Done in order. No transaction works on more than one. */
  parts: ScrubPart[]
  /** Whether the parts would do harm, so that the store must be written anew at once, however large. */
  isUnfit?(link: Link): Promise<boolean>
  /** Undoes what the parts have begun, when they turn out to be unfit. */
  abandon?(link: Link): Promise<void>
  /** Runs last, outside any transaction. Returns false if a reader is in the way. */
  finish?(link: Link): Promise<boolean>
}

/** Does a few milliseconds of work, and returns whether the part is done. `progress.place` is saved for it. */
export type ScrubPart = (link: Link, progress: { place: string }) => Promise<boolean>

/** Asks for its deadline once it has the lock, and returns whether the scrub needs more steps. */
export type ScrubStep = (deadline: () => number) => Promise<boolean>

export interface Connections {
  connect<T>(work: (link: Link) => Promise<T>): Promise<T>
  transaction<T>(work: (link: Link) => Promise<T>): Promise<T>
}

type State = Tables['scrubs']

/** A store this small is written anew in less time than two steps take. */
const SMALL_BYTES = 4 * 1024 * 1024
/** Of a step's time. Copying touches pages all over the indexes, so the commit takes the rest. */
const WORKING_SHARE = 0.25
/** Filling and freeing pages takes next to no time until the commit, so time alone does not bound a step. */
const MAX_BATCHES = 8
/** Keeps scrubbing processes apart. No scope has a NUL in its name. */
const LOCK = '\0scrub'

export async function requestScrub(link: Link): Promise<void> {
  await run(link, (db) => db.updateTable('scrubs').set((eb) => ({ requested: eb('requested', '+', 1) })))
}

/** The steps of the scrub that covers the requests made so far. Nothing if that has finished. */
export async function pendingScrub(store: Connections): Promise<ScrubStep | undefined> {
  const [{ requested, finished }, backend] = await store.connect(
    async (link) => [await stateOf(link), link.backend] as const,
  )
  if (finished >= requested) return undefined
  const scrubber = await backend.scrubber()
  let advancedAt = performance.now()
  return async (deadline) => {
    const state = await store.connect(stateOf)
    if (state.finished >= requested) return false
    const advanced = await advance(store, scrubber, state, deadline).catch((error: unknown) =>
      error instanceof UnwritableError && error.reason === 'locked' ? false : Promise.reject(error),
    )
    if (advanced) advancedAt = performance.now()
    if (performance.now() - advancedAt <= backend.timeoutMs || advanced) return true
    throw new StoreError(
      `It is forgotten, but its bytes stay in ${backend.location} while another process reads the store. They go when Hardwon next opens or tidies the store after that.`,
    )
  }
}

/** Returns false if another process was in the way. */
async function advance(store: Connections, scrubber: Scrubber, seen: State, deadline: () => number): Promise<boolean> {
  const { parts, finish, isUnfit, abandon } = scrubber
  /** Changes the state, unless another process has gone on to another scrub. */
  const update = (change: (state: State, link: Link) => unknown): Promise<boolean> =>
    store.transaction(async (link) => {
      await link.backend.lock(link, LOCK)
      const state = await stateOf(link)
      if (state.started !== seen.started || state.finished !== seen.finished) return true
      await change(state, link)
      const { id, requested, ...progress } = state
      await run(link, (db) => db.updateTable('scrubs').set(progress))
      return true
    })

  const isNew = seen.started === seen.finished
  // A migration may have changed the tables under a scrub that had begun.
  const starts = isNew || seen.format !== STORE_VERSION
  const atOnce = await store.connect(
    async (link) =>
      (isNew && (await link.backend.bytes(link)) <= SMALL_BYTES) ||
      ((starts || seen.part < parts.length) && (await isUnfit?.(link))),
  )
  if (starts || atOnce) {
    if (atOnce && !isNew && abandon) await update((_state, link) => abandon(link))
    if (atOnce) await store.connect((link) => link.backend.rewrite(link))
    const start = { started: seen.requested, format: STORE_VERSION, part: atOnce ? parts.length : 0, place: '' }
    return update((state) => Object.assign(state, start))
  }
  if (seen.part < parts.length) {
    return update(async (state, link) => {
      const part = parts[state.part]
      const stopAt = performance.now() + WORKING_SHARE * (deadline() - performance.now())
      for (let batch = 0; part !== undefined && batch < MAX_BATCHES; batch++) {
        if (await part(link, state)) return Object.assign(state, { part: state.part + 1, place: '' })
        if (performance.now() >= stopAt) break
      }
    })
  }
  if (finish && !(await store.connect(finish))) return false
  return update((state) => Object.assign(state, { finished: state.started }))
}

async function stateOf(link: Link): Promise<State> {
  return (await run(link, (db) => db.selectFrom('scrubs').selectAll()))[0] as State
}
