import { hash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'esbuild'
import { expect, it, onTestFinished } from 'vitest'
import { openAs } from '../src/memory/open.js'
import { DERIVED_VERSION } from '../src/store/generations.js'
import { DERIVED_TABLES } from '../src/store/schema.js'
import { callAt } from './faults/workload.mjs'
import { rowsOf } from './support/contents.js'
import { scratchStore } from './support/memory.js'

// A store keeps what older learners derived until DERIVED_VERSION (src/store/generations.ts) is raised.

/**
 * What each version derives from the sample below. Add a line for a new version, and never change a released one. Two
 * versions have the same digest if the sample does not show their difference.
 */
const ROWS: Record<number, string> = { 1: '9904c3b5b7ba8ea5' }

const FOLDS = `
  export { foldFailures } from './learners/failures/fold.js'
  export { foldDelivery } from './ledger/deliveries.js'
  export { foldGate } from './ledger/trust/gate.js'
  export { createMask } from './ledger/rebuild/mask.js'
  export { foldTokens } from './ledger/trust/token-fold.js'
  export { foldKnowledge } from './learners/knowledge/fold.js'
  export { foldEnforcement } from './learners/enforcement/fold.js'
  export { foldReflexes } from './learners/reflexes/fold.js'
  export { foldMaintenance } from './memory/maintenance/fold.js'`

const digestOf = (text: string) => hash('sha256', text).slice(0, 16)

it('derives from a sample ledger what this version has always derived', async () => {
  const store = scratchStore()
  // As a hook, it never tidies by itself.
  const memory = await openAs({ caller: 'hook' }, { store, home: 'shop', probes: false })
  onTestFinished(() => memory.close())
  await memory.import(readFileSync(join(import.meta.dirname, 'formats/1/export.jsonl'), 'utf8').split('\n'))
  for (let index = 0; index < 300; index++) await memory.record(callAt(index).call, callAt(index).result)
  const rows = await rowsOf(
    store,
    DERIVED_TABLES.map((table) => `SELECT * FROM ${table} ORDER BY 1, 2, 3`),
  )
  const advice = 'The learners derive other rows. Raise DERIVED_VERSION, and add its digest to ROWS'
  expect(digestOf(JSON.stringify(rows)), advice).toBe(ROWS[DERIVED_VERSION])
})

it('has had its version considered since the learners last changed', async () => {
  const { outputFiles } = await build({
    stdin: { contents: FOLDS, resolveDir: join(import.meta.dirname, '../src'), loader: 'ts' },
    bundle: true,
    minify: true,
    write: false,
    format: 'esm',
    platform: 'node',
    packages: 'external',
  })
  const advice =
    'Code that the folds reach has changed. If any ledger could now give other rows, raise DERIVED_VERSION. Then run with -u'
  const considered = `version ${DERIVED_VERSION}, code ${digestOf(outputFiles[0].text)}\n`
  await expect(considered, advice).toMatchFileSnapshot('surface/derived-version.txt')
})
