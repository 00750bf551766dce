import { StoreError, UnwritableError } from '../events/errors.js'
import type { Backend, DriverConnection, Scrubber, ScrubPart } from './backend.js'
import { STORE_VERSION } from './migrate.js'
import { run } from './query.js'
import type { Tables } from './schema.js'

// Deleted text lingers in a database's free space, indexes and log. A scrub clears it out by rewriting every table:
// a small store at once, and a large one in short transactions while writers go on.

/** Asks for its deadline once it has the lock, and returns whether the scrub needs more steps. */
export type ScrubStep = (deadline: () => number) => Promise<boolean>

interface Connections {
  connect<T>(work: (connection: DriverConnection) => Promise<T>): Promise<T>
  transaction<T>(work: (connection: DriverConnection) => Promise<T>): Promise<T>
}

type State = Tables['scrubs']

/** A store this small is rewritten in less time than two steps take. */
const SMALL_BYTES = 4 * 1024 * 1024
/** Of a step's time. Copying touches pages all over the indexes, so the commit takes the rest. */
const WORKING_SHARE = 0.25
/** Filling and freeing pages takes next to no time until the commit, so time alone does not bound a step. */
const MAX_BATCHES = 8
/** Keeps scrubbing processes apart. No scope has a NUL in its name. */
const LOCK = '\0scrub'

export async function requestScrub(connection: DriverConnection): Promise<void> {
  await run(connection, (db) => db.updateTable('scrubs').set((eb) => ({ requested: eb('requested', '+', 1) })))
}

/** The steps of the scrub that covers the requests made so far. Nothing if that has finished. */
export async function pendingScrub(store: Connections, backend: Backend): Promise<ScrubStep | undefined> {
  const { requested, finished } = await store.connect(loadState)
  if (finished >= requested) return undefined
  let advancedAt = performance.now()
  return async (deadline) => {
    const state = await store.connect(loadState)
    if (state.finished >= requested) return false
    const advanced = await advance(store, state, deadline).catch((error: unknown) =>
      error instanceof UnwritableError && error.reason === 'locked' ? false : Promise.reject(error),
    )
    if (advanced) advancedAt = performance.now()
    if (performance.now() - advancedAt <= backend.timeoutMs || advanced) return true
    throw new StoreError(
      `It is forgotten, but its bytes stay in ${backend.location} while another process reads the store. They go when Hardwon next opens or tidies the store after that.`,
    )
  }
}

/** Takes one step from the state `seen`. Returns false if another process was in the way. */
async function advance(store: Connections, seen: State, deadline: () => number): Promise<boolean> {
  /** Changes the state, unless another process has gone on to another scrub. */
  const update = (change: (state: State, scrubber: Scrubber) => unknown): Promise<boolean> =>
    store.transaction(async (connection) => {
      await connection.lock(LOCK)
      const state = await loadState(connection)
      if (state.started !== seen.started || state.finished !== seen.finished) return true
      await change(state, await connection.backend.scrubber(connection))
      const { id, requested, ...progress } = state
      await run(connection, (db) => db.updateTable('scrubs').set(progress))
      return true
    })

  const isNew = seen.started === seen.finished
  // A migration may have changed the tables under a scrub that had begun.
  const starts = isNew || seen.format !== STORE_VERSION
  const { partCount, atOnce } = await store.connect(async (connection) => {
    const { parts, isUnfit } = await connection.backend.scrubber(connection)
    const isSmall = isNew && (await connection.backend.bytes(connection)) <= SMALL_BYTES
    const hasParts = starts || seen.part < parts.length
    return { partCount: parts.length, atOnce: isSmall || (hasParts && (await isUnfit?.())) }
  })
  if (starts || atOnce) {
    if (atOnce && !isNew) await update((_state, { abandon }) => abandon?.())
    if (atOnce) await store.connect((connection) => connection.backend.rewrite(connection))
    const start = { started: seen.requested, format: STORE_VERSION, part: atOnce ? partCount : 0, place: '' }
    return update((state) => Object.assign(state, start))
  }
  if (seen.part < partCount) return update((state, { parts }) => workOn(parts[state.part], state, deadline()))
  const isFinished = await store.connect(async (connection) => {
    const { finish } = await connection.backend.scrubber(connection)
    return finish?.() ?? true
  })
  return isFinished && update((state) => Object.assign(state, { finished: state.started }))
}

/** Runs a few batches of a part, and moves `state` on to the next part once this one is done. */
async function workOn(part: ScrubPart | undefined, state: State, deadline: number): Promise<void> {
  const stopAt = performance.now() + WORKING_SHARE * (deadline - performance.now())
  for (let batch = 0; part !== undefined && batch < MAX_BATCHES; batch++) {
    if (await part(state)) return void Object.assign(state, { part: state.part + 1, place: '' })
    if (performance.now() >= stopAt) return
  }
}

async function loadState(connection: DriverConnection): Promise<State> {
  return (await run(connection, (db) => db.selectFrom('scrubs').selectAll()))[0] as State
}
