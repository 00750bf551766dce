import { copyFileSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import type { Memory } from '../../src/index.js'
import { EVENT_TYPES } from '../../src/memory/maintenance/event-schema.js'
import { HEADER } from '../../src/memory/maintenance/transfer/format.js'
import { openAs } from '../../src/memory/open.js'
import { DERIVED_VERSION } from '../../src/store/generations.js'
import { rowsOf } from '../support/contents.js'
import { exported } from '../support/maintenance.js'
import { openMemory, scratchStore } from '../support/memory.js'

// Each folder was made by scripts/freeze-format.mjs in a release, and must never be made again.
const FORMATS = readdirSync(import.meta.dirname).filter((name) => /^\d+$/.test(name))
const VIEWPOINT = { scope: undefined, home: 'shop' }
const COUNTS = { 1: { calls: 11, holds: 1, knowledge: 2 }, 2: { calls: 15, holds: 3, knowledge: 3 } }

async function expectContents(memory: Memory, format: string) {
  const advice = (command: string) =>
    memory.preview({ tool: 'Bash', input: { command }, session: 'new', cwd: '/shop', at: '2026-01-09T12:00:00Z' })
  expect(await advice('python other.py')).toMatchObject({ action: 'hold', fix: { use: 'python3' } })
  expect(await advice('terraform destroy')).toMatchObject({ action: 'hold' })
  for (const command of ['jq .', 'frob']) expect(await advice(command)).toEqual({ action: 'pass' })
  expect(await memory.status()).toMatchObject({ state: 'running', scopes: ['shop'], ...COUNTS[format] })
  if (format !== '1') {
    const { record } = (await memory.writtenRules()).find(({ text }) => text.includes('stubs')) ?? {}
    expect(record).toMatchObject({ held: 2, broken: 1, reminded: 2 })
    expect(await memory.log()).toMatchObject({ holds: { length: 5 }, outcomes: { shadow: { held: 2 } } })
    const candidates = await memory.knowledge({ status: 'candidate' })
    expect(candidates.find(({ text }) => text.includes('tests'))?.evidence).toHaveLength(2)
    expect(await memory.knowledge({ search: 'terraform' })).toMatchObject([{ consequence: 'it deletes every backup' }])
    expect(await memory.scopes.names()).toEqual(['shop', 'old-shop'])
  }
  expect(await memory.recall('how do we release')).toMatchObject([{ kind: 'procedure', steps: { length: 3 } }])
  expect(await memory.recall('deploy Fridays')).toEqual([])
  await expect(memory.propose({ text: 'The spare key is under the flowerpot.' })).rejects.toThrow(/forgotten/)
  expect(await memory.respond('check my balance')).toMatchObject({ intent: 'balance', response: 'Here it is.' })
  expect(await memory.trust.show('ci')).toMatchObject({ standing: 'mixed', good: 2, bad: 1 })
  expect(await memory.tokens.list()).toMatchObject([{ source: 'ci', revokedAt: '2026-01-09T00:00:00.000Z' }])
  expect(await memory.checkpoints()).toMatchObject([{ name: 'calm' }])
  expect(await memory.retention()).toEqual({ days: 7 })
  expect(await memory.logs.cursor('log')).toEqual({ offset: 1 })
}

/** A call that the store has must still be known by its key. */
async function expectKeys(memory: Memory) {
  const { events } = await memory.status()
  await memory.record({ tool: 'Bash', input: { command: 'ls' }, session: 'h', id: 'c2', cwd: '/shop' }, { ok: true })
  expect((await memory.status()).events).toBe(events)
}

it('has a format to open', () => expect(FORMATS).toContain('1'))

it('has every type of event in its sample of the present format', () => {
  const sample = readFileSync(join(import.meta.dirname, `${HEADER.version}/export.jsonl`), 'utf8')
  const types = sample
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).type)
  const advice = 'Have scripts/freeze-format.mjs make such an event, and run it'
  expect(
    EVENT_TYPES.filter((type) => !types.includes(type)),
    advice,
  ).toEqual([])
})

describe.each(FORMATS)('format %s', (format) => {
  const lines = readFileSync(join(import.meta.dirname, format, 'export.jsonl'), 'utf8')
    .trim()
    .split('\n')

  it('answers from what it had derived, until that has been rebuilt', async () => {
    const store = scratchStore()
    copyFileSync(join(import.meta.dirname, format, 'store.sqlite'), store)
    // A hook does no such work until it tidies.
    const memory = await openAs({ caller: 'hook' }, { store, probes: false, ...VIEWPOINT })
    onTestFinished(() => memory.close())
    const outdated = () =>
      rowsOf(store, [`SELECT scope FROM generations WHERE version < ${DERIVED_VERSION} ORDER BY 1`])
    await expectContents(memory, format)
    const [rules, counts] = [await memory.rules(), (await memory.status()).rules]
    for (const [status, count] of Object.entries(counts))
      expect(rules.filter((rule) => rule.status === status)).toHaveLength(count)
    if (format === '1') expect(await outdated()).toEqual([[{ scope: '' }, { scope: 'shop' }]])
    await memory.tidy({ budgetMs: 60_000 })
    expect(await outdated()).toEqual([[]])
    await expectContents(memory, format)
  })

  it('opens as a store, and rebuilds to the same', async () => {
    const store = scratchStore()
    copyFileSync(join(import.meta.dirname, format, 'store.sqlite'), store)
    const memory = await openMemory({ store, ...VIEWPOINT })
    await expectContents(memory, format)
    await memory.rebuild()
    await expectContents(memory, format)
    await expectKeys(memory)
    expect(await exported(memory)).toHaveLength(lines.length)
  })

  it('lets the owner restore a source that was withdrawn', async () => {
    const memory = await openMemory(VIEWPOINT)
    await memory.import(lines)
    while ((await memory.trust.show('ci')).standing !== 'trusted') await memory.trust.report('ci', 'good')
    expect(await memory.trust.admit('ci')).toEqual({ admitted: 1 })
  })

  it("is imported as one's own, and as a stranger's", async () => {
    const [own, other] = [await openMemory(VIEWPOINT), await openMemory(VIEWPOINT)]
    await own.import(lines)
    // The header and the checksum name the present format.
    expect((await exported(own)).slice(1, -1)).toEqual(lines.slice(1, -1))
    await expectContents(own, format)
    await expectKeys(own)
    await other.import(lines, { source: 'ada' })
    // A stranger decides nothing, so an item that had ended waits for review too.
    expect(await other.knowledge({ status: 'candidate' })).toHaveLength(format === '1' ? 2 : 5)
  })
})
