import fc from 'fast-check'
import { expect, it } from 'vitest'
import { rowsOf } from '../../test/support/contents.js'
import { control, learnedBy, play, teaching } from '../../test/support/histories.js'
import { openMemory, runs, sharedStore } from '../../test/support/memory.js'
import { DERIVED_TABLES } from '../store/schema.js'

/** Every derived row, less what names its generation: its scope, its number, and the prefixes in `terms` and `list`. */
async function derivedRows(store: string) {
  const tables = await rowsOf(
    store,
    DERIVED_TABLES.map((table) => `SELECT * FROM ${table}`),
  )
  const comparable = ({ scope, number, terms, list, body, ...columns }) => ({
    order: JSON.stringify(columns),
    terms: terms?.replace(/(^| )\w{6}/g, ' '),
    body: body && JSON.parse(body),
  })
  const sorted = (rows) => rows.map(comparable).sort((a, b) => a.order.localeCompare(b.order))
  return Object.fromEntries(DERIVED_TABLES.map((table, index) => [table, sorted(tables[index] ?? [])]))
}

it('rebuilds exactly the state that was derived event by event, whatever happened', async () => {
  const step = fc.oneof({ weight: 4, arbitrary: teaching }, { weight: 1, arbitrary: control })
  const filled = new Set<string>()
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 60 }), async (steps) => {
      const store = sharedStore()
      const memory = await openMemory({ store })
      await memory.ingest([{ role: 'user', text: 'Never run `make clean`, it wipes the cache.', session: 'a' }])
      for (const { id } of await memory.extraction.pending('model')) await memory.extraction.complete(id, 'model', [])
      await play(memory, steps)
      const [rows, learned] = [await derivedRows(store), await learnedBy(memory)]
      await memory.rebuild()
      expect(await derivedRows(store)).toEqual(rows)
      expect(await learnedBy(memory)).toEqual(learned)
      for (const table of DERIVED_TABLES) if (rows[table].length > 0) filled.add(table)
      await memory.close()
    }),
    { seed: 11, numRuns: runs(60) },
  )
  // Vectors come from an embedding model, and not from the ledger.
  expect(DERIVED_TABLES.filter((table) => !filled.has(table))).toEqual(['vectors'])
})
