import { appendFileSync, renameSync, writeFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { chat, claude, codex, jsonl, readAll, readContent, saved } from '../../../test/support/logs.js'
import type { LogEntry } from '../../events/log-entry.js'

type Step = [kind: 'call' | 'result', id: string]

const keysOf = (entries: LogEntry[]) =>
  new Set(
    entries.flatMap((entry) =>
      entry.type === 'call' ? [JSON.stringify([entry.call, entry.occurrence, entry.result])] : [],
    ),
  )
const done = (id: string) => [claude.call(id, 'make'), claude.result(id, 'secret words')]
const many = (count: number) =>
  Array.from({ length: count }, (_, index) => done(`toolu_${index}`.padEnd(30, 'x'))).flat()

const WRITERS = {
  'Claude Code': (steps: Step[]) =>
    steps.map(([kind, id]) => (kind === 'call' ? claude.call(id, '漢字') : claude.result(id, id))),
  Codex: (steps: Step[]) =>
    steps.map(([kind, id]) =>
      kind === 'call' ? codex.call(id, 'exec_command', { cmd: 'ls' }) : codex.chunk(id, 'exited with code 1', id),
    ),
  'Gemini CLI': (steps: Step[]) =>
    steps.map(([kind, id], index) => ({
      id: `m${index >> 1}`,
      type: 'gemini',
      toolCalls: [{ id, name: 'ls', status: kind === 'call' ? 'scheduled' : 'success' }],
    })),
  chat: (steps: Step[]) => steps.map(([kind, id]) => (kind === 'call' ? chat.call(id, '{}') : chat.result(id, id))),
  calls: (steps: Step[]) => steps.map(([kind, id]) => ({ tool: kind, input: id, ok: true })),
}

describe.each(Object.entries(WRITERS))('a log of %s', (_, write) => {
  test('gives the same calls read whole, gzipped, or bit by bit as it grows', async () => {
    const step = fc.tuple(fc.constantFrom('call' as const, 'result' as const), fc.constantFrom('a', 'b', 'c'))
    const cuts = fc.array(fc.nat(), { maxLength: 6 })
    const property = fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 30 }), cuts, async (steps, points) => {
      const bytes = Buffer.from(jsonl(write(steps)))
      const first = bytes.indexOf('\n')
      const ends = [first, ...points.map((point) => first + (point % (bytes.length - first))), bytes.length].sort(
        (a, b) => a - b,
      )
      const file = saved('')
      const entries: LogEntry[] = []
      let read: Awaited<ReturnType<typeof readAll>> | undefined
      for (const [index, end] of ends.entries()) {
        appendFileSync(file, bytes.subarray(ends[index - 1] ?? 0, end))
        read = await readAll(file, read?.cursor)
        entries.push(...read.entries)
      }
      expect(keysOf(entries)).toEqual(keysOf((await readContent(gzipSync(bytes))).entries))
    })
    await fc.assert(property, { seed: 1, numRuns: 60 })
  })
})

test.each([
  ['lines', jsonl(many(1300))],
  ['gzip', gzipSync(jsonl(many(1300)))],
  ['an array', JSON.stringify(many(1300))],
  ['one long conversation', JSON.stringify({ messages: many(1300).map(({ message }) => message) })],
])("resuming %s from any batch's cursor loses nothing", async (_, content) => {
  const file = saved(content)
  const { batches, entries } = await readAll(file)
  expect(batches.length).toBeGreaterThan(1)
  for (const [index, { cursor }] of batches.entries()) {
    const before = batches.slice(0, index + 1).flatMap((batch) => batch.entries)
    expect(keysOf([...before, ...(await readAll(file, cursor)).entries])).toEqual(keysOf(entries))
  }
})

test("a cursor's offset counts bytes, as stored cursors do", async () => {
  const text = JSON.stringify([{ tool: 'ls', input: '漢字', ok: true }], null, 2)
  const { cursor } = await readAll(saved(`\ufeff${text}`))
  expect(cursor?.offset).toBe(Buffer.byteLength(`\ufeff${text}`) - '\n]'.length)
})

test('a grown log yields only what is new, and an unchanged one nothing', async () => {
  const file = saved(`${jsonl([claude.call('slow', 'make'), ...done('a')])}broken\n`)
  const { cursor } = await readAll(file)
  expect((await readAll(file, cursor)).batches).toMatchObject([{ entries: [], problems: [], cursor }])
  appendFileSync(file, `${jsonl([claude.result('slow', '')])}broken again\n`)
  const { calls, problems } = await readAll(file, cursor)
  expect([calls.map(({ call }) => call.id), problems]).toMatchObject([['slow'], [{ line: 6 }]])
})

test('a call that never gets a result lets go of the cursor, which is small and holds no log text', async () => {
  const { cursor } = await readAll(saved(jsonl([claude.call('lost', 'make'), ...many(300)])))
  expect(cursor?.mark?.offset).toBe(cursor?.file.bytes)
  expect(JSON.stringify(cursor).length).toBeLessThan(500)
  expect(JSON.stringify(cursor)).not.toMatch(/make|secret/)
})

test.each([
  ['truncated', (file: string) => writeFileSync(file, jsonl(done('x'))), 1],
  ['rewritten and longer', (file: string) => writeFileSync(file, jsonl([...done('x'), ...many(3)])), 4],
  ['replaced', (file: string) => renameSync(saved(jsonl(many(3))), file), 3],
])('a log that was %s is read from the top', async (_, change, count) => {
  const file = saved(jsonl(many(2)))
  const { cursor } = await readAll(file)
  change(file)
  expect((await readAll(file, cursor)).calls).toHaveLength(count)
})
