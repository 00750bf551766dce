import { setImmediate } from 'node:timers/promises'
import type { MemoryContext } from '../../../ledger/context.js'
import type { LogProgress } from '../../../ledger/logs.js'

// A log's cursor stays, so that the log is not read again. Its mark goes, since that names the session, the folder and
// the repository; without a mark, the reader finds its place from the top.

export function dropSessionFromReadings(context: MemoryContext, session: string): Promise<void> {
  return change(context, JSON.stringify(session), (reading) => reading)
}

export function dropScopeFromReadings(context: MemoryContext, scope: string): Promise<void> {
  return change(context, JSON.stringify(scope), ({ cursor, calls, scopes }) => {
    const others = scopes.filter((each) => each !== scope)
    return { cursor, calls: others.length > 0 ? calls : [], scopes: others }
  })
}

/** Changes every reading of the logs whose readings mention a name. */
async function change(
  { store }: MemoryContext,
  name: string,
  changed: (reading: LogProgress) => LogProgress,
): Promise<void> {
  const logs = new Set<string>()
  for (
    let page = await store.read(({ logCursors: readings }) => readings.page());
    page.length > 0;
    await setImmediate()
  ) {
    for (const { log, body } of page) if (body.includes(name)) logs.add(log)
    page = await store.read(({ logCursors: readings }) => readings.page(page.at(-1)))
  }
  for (const log of logs) {
    await store.write(({ logCursors: readings }) =>
      readings.change<LogProgress>(log, (reading) =>
        changed({ ...reading, cursor: { ...reading.cursor, mark: undefined } }),
      ),
    )
  }
}
