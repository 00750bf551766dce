import Database from 'better-sqlite3'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { control, learnedBy, play, teaching } from '../../test/support/histories.js'
import { openMemory, scratchStore } from '../../test/support/memory.js'

/** The failure learner's and the gate's rows, byte for byte. */
function derivedRows(store: string) {
  const database = new Database(store, { readonly: true })
  const rows = ['rules', 'rule_changes', 'documents'].map((table) =>
    database.prepare(`SELECT * FROM ${table} ORDER BY 1, 2, 3`).all(),
  )
  database.close()
  return rows
}

it('rebuilds exactly the state that was derived event by event, whatever happened', async () => {
  const step = fc.oneof({ weight: 4, arbitrary: teaching }, { weight: 1, arbitrary: control })
  let rules = 0
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 60 }), async (steps) => {
      const store = scratchStore()
      const memory = await openMemory({ store })
      await play(memory, steps)
      const before = [derivedRows(store), await learnedBy(memory)]
      await memory.rebuild()
      expect([derivedRows(store), await learnedBy(memory)]).toEqual(before)
      rules += (await memory.rules()).length
    }),
    { seed: 11, numRuns: 60 },
  )
  expect(rules).toBeGreaterThan(60)
})
