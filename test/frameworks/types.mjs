import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { test } from 'node:test'

test("the wrappers keep the frameworks' types", () => {
  const { stdout, status } = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc'], { encoding: 'utf8' })
  assert.deepEqual([stdout, status], ['', 0])
})
