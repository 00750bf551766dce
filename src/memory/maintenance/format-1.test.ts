import { readFileSync } from 'node:fs'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { agent, edit, heldAmong, NO_PYTHON } from '../../../test/support/agent.js'
import { startServer } from '../../../test/support/http.js'
import { exported } from '../../../test/support/maintenance.js'
import { openMemory } from '../../../test/support/memory.js'
import { clientHome, openRemote } from '../../../test/support/remote.js'
import type { Memory } from '../../index.js'

/** An export that the first release wrote. */
const linesOf = (name: string) =>
  readFileSync(new URL(`../../../test/formats/1/${name}.jsonl`, import.meta.url), 'utf8')
    .trim()
    .split('\n')
/** It has file contents, outputs, and events that are dated in the year 2999. */
const LINES = linesOf('unreduced')
const TEXT = 'plum-orchard-ledger'
const bash = (command: string) => ({ tool: 'Bash', input: { command } })
const stored = async (memory: Memory) => (await exported(memory)).join('\n')

async function restored() {
  const memory = await openMemory()
  await memory.import(LINES)
  return memory
}

describe('file contents and outputs of format 1', () => {
  const entries = Object.entries({
    edit: edit('/w/a', TEXT),
    write: bash(`cat > b <<EOF\n${TEXT}\nEOF`),
    read: bash('cat b'),
  }).map(([id, request]) => ({
    type: 'call' as const,
    call: { ...request, id, session: 's', cwd: '/w' },
    result: { ok: id !== 'edit', output: id === 'write' ? undefined : TEXT },
    occurrence: 0,
    place: { file: 'log' },
  }))

  it('stay until retention takes them, and their calls are known before and after', async () => {
    const memory = await restored()
    expect(await stored(memory)).toContain(TEXT)
    for (const _ of ['as stored', 'as pruned']) {
      await memory.logs.add('log', { entries })
      expect(await stored(memory)).not.toContain('amends')
      expect(await memory.status()).toMatchObject({ calls: 6 })
      await memory.prune({ days: 0 })
      await memory.rebuild()
      expect(await stored(memory)).not.toContain(TEXT)
      expect(await memory.rules()).toContainEqual(expect.objectContaining({ muted: true }))
    }
    expect(await memory.prune({ days: 0 })).toMatchObject({ calls: 0 })
  })

  it('do not make a turn that refused an edit count twice', async () => {
    const memory = await openMemory()
    await memory.import(linesOf('refusal'))
    const turn = { role: 'user', text: 'Leave that file alone.', session: 's' } as const
    const refused = { tool: 'Edit', input: { file_path: '/w/a', old_string: TEXT, new_string: 'b' } }
    await memory.logs.add('log', { entries: [{ type: 'turn', turn, refused, place: { file: 'log' } }] })
    expect((await stored(memory)).match(/"type":"turn"/g)).toHaveLength(1)
  })

  it('are not taken from another source', async () => {
    const memory = await openMemory()
    expect(await memory.import(LINES, { source: 'ada' })).toMatchObject({ events: 7 })
    expect(await stored(memory)).not.toMatch(/orchard|2999-/)
  })
})

describe('an event that is dated in the future', () => {
  const FUTURE = '2999-01-01T00:00:00.000Z'
  const setClock = (now: string) => {
    vi.useFakeTimers({ toFake: ['Date'], now: new Date(now) })
    onTestFinished(() => void vi.useRealTimers())
  }
  const tidy = async (memory: Memory) => {
    while (!(await memory.tidy({ budgetMs: 0 })).done);
  }

  it.each(['library', 'log', 'server'])('is answered by any success that arrives after it, from a %s', async (door) => {
    const open = async () => {
      if (door !== 'server') return openMemory()
      const { owner } = await startServer()
      clientHome()
      return openRemote(owner)
    }
    const memory = await open()
    const [call, result] = [agent(memory, { at: FUTURE }).call('python a'), { ok: false, output: NO_PYTHON }]
    const entry = { type: 'call', call: { ...call, id: 'c' }, result, occurrence: 0, place: { file: 'log' } } as const
    await (door === 'log' ? memory.logs.add('log', { entries: [entry] }) : memory.record(call, result))
    await memory.ingest([{ role: 'user', text: 'Hello.', session: 's', at: FUTURE }])
    expect(await stored(memory)).not.toContain(FUTURE)
    expect(await agent(memory).isHeld('python b')).toBe(true)
    await agent(memory, { at: '2026-01-01' }).works('python b')
    await memory.rebuild()
    expect(await agent(memory).isHeld('python b')).toBe(false)
  })

  it.each([
    ['a rebuild', (memory: Memory) => memory.rebuild()],
    ['retention', tidy],
    ['pruning', (memory: Memory) => memory.prune()],
  ])('holds nothing in a store of format 1, until %s redates it', async (_name, heal) => {
    setClock('2026-01-03')
    const memory = await restored()
    expect(await heldAmong(memory, ['python c', 'ruby c'])).toEqual([])
    await heal(memory)
    expect(await stored(memory)).not.toContain(FUTURE)
    // Only python was seen to work afterwards.
    expect(await heldAmong(memory, ['python c', 'ruby c'])).toEqual(['ruby c'])
    expect(await memory.import(LINES)).toMatchObject({ events: 0 })
  })

  it('is taken by retention in its turn', async () => {
    setClock('2026-01-03')
    const memory = await restored()
    await memory.prune({ preview: true })
    await tidy(memory)
    setClock('2026-03-01')
    await tidy(memory)
    expect(await stored(memory)).not.toContain('A remark')
    expect(await stored(memory)).toContain('"type":"expire"')
  })

  it('does not put retention off when a clock that ran ahead is set right', async () => {
    setClock('2999-01-01')
    const memory = await openMemory()
    await memory.ingest([{ role: 'user', text: 'A remark.', session: 's' }])
    for (const day of ['2999-01-01', '2026-01-03', '2026-03-01']) {
      setClock(day)
      await tidy(memory)
    }
    expect(await stored(memory)).not.toContain('A remark')
  })

  it('is not what a clock that has been reset makes of every event', async () => {
    const memory = await restored()
    setClock('1970-01-02')
    await memory.rebuild()
    expect(await stored(memory)).not.toContain('"1970-')
  })
})
