// A change to the failure learner must not lower these figures. Raise them when it improves.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { type ReplayOptions, replay } from '../src/index.js'
import { scratch } from './support/memory.js'
import { PROJECTS, simulatedLog } from './support/simulated-project.js'

const FLOORS = {
  coding: { precision: 98, recall: 56.5, confirmedFixes: 66 },
  sql: { precision: 100, recall: 75.6, confirmedFixes: 93 },
  api: { precision: 100, recall: 79.9 },
}

async function figures(kind: string, options?: ReplayOptions) {
  const log = join(scratch(), 'calls.jsonl')
  writeFileSync(log, simulatedLog(PROJECTS[kind]))
  const { precision, recall, fixes } = await replay(log, options)
  return { precision, recall, confirmedFixes: fixes.confirmed }
}

test.each(Object.keys(FLOORS))('holds in simulated %s projects are as right and as many as before', async (kind) => {
  const reached = await figures(kind)
  for (const [name, floor] of Object.entries(FLOORS[kind])) expect(reached[name], name).toBeGreaterThanOrEqual(floor)
})

test.each([
  ['blame', 'recall'],
  ['changes', 'precision'],
  ['fixes', 'confirmedFixes'],
] as const)('a learner without %s falls below the floor of %s', async (feature, name) => {
  expect((await figures('coding', { without: [feature] }))[name]).toBeLessThan(FLOORS.coding[name])
})
