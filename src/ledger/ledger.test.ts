import fc from 'fast-check'
import { expect, it } from 'vitest'
import { rowsOf } from '../../test/support/contents.js'
import { control, learnedBy, play, teaching } from '../../test/support/histories.js'
import { openMemory, runs, sharedStore } from '../../test/support/memory.js'

/** The failure learner's and the gate's rows, byte for byte, but for the generation in their scope. */
async function derivedRows(store: string) {
  const tables = ['rules', 'rule_changes', 'documents']
  const rows = await rowsOf(
    store,
    tables.map((table) => `SELECT * FROM ${table} ORDER BY 2, 3, 1`),
  )
  return JSON.stringify(rows, (column, value) => (column === 'scope' ? undefined : value), 1)
}

it('rebuilds exactly the state that was derived event by event, whatever happened', async () => {
  const step = fc.oneof({ weight: 4, arbitrary: teaching }, { weight: 1, arbitrary: control })
  let rules = 0
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 60 }), async (steps) => {
      const store = sharedStore()
      const memory = await openMemory({ store })
      await play(memory, steps)
      const before = [await derivedRows(store), await learnedBy(memory)]
      await memory.rebuild()
      expect([await derivedRows(store), await learnedBy(memory)]).toEqual(before)
      rules += (await memory.rules()).length
      await memory.close()
    }),
    { seed: 11, numRuns: runs(60) },
  )
  expect(rules).toBeGreaterThan(runs(60))
})
