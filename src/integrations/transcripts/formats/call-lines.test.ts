import { expect, test } from 'vitest'
import { readRecords } from '../../../../test/support/logs.js'

const call = { session: 's1', scope: 'shop', tool: 'sql', input: { query: 'SELECT 1' } }

test('flat rows and { call, result } rows read alike, and neither can name its source', async () => {
  const result = { ok: false, output: 'no such table', code: '42P01' }
  const { format, calls } = await readRecords([
    { ...call, ...result, exitCode: null, source: 'bootstrap' },
    { call: { ...call, source: 'bootstrap' }, result },
  ])
  expect(format).toBe('calls')
  expect(calls.map((entry) => [entry.call, entry.result])).toEqual(
    Array(2).fill([{ ...call, id: calls[0]?.call.id }, result]),
  )
  expect(calls.map(({ occurrence }) => occurrence)).toEqual([0, 1])
})

test('logs that overlap in the middle of a session agree on their made-up ids', async () => {
  const rows = [1, 2, 3].map((minute) => ({ ...call, ok: true, at: `2026-03-01T10:0${minute}:00Z` }))
  const keys = async (some: object[]) =>
    (await readRecords(some)).calls.map((entry) => [entry.call.id, entry.occurrence])
  expect(await keys(rows.slice(1))).toEqual((await keys(rows)).slice(1))
})

test('a row with no usable outcome is reported, and turns may stand between rows', async () => {
  const { calls, said, problems } = await readRecords([
    { ...call, exitCode: 2 },
    { ...call, ok: 'maybe' },
    call,
    { session: 's1', role: 'user', text: 'again' },
    { ...call, ok: 'FALSE' },
    { total: 3 },
  ])
  expect(calls.map(({ result }) => result.ok)).toEqual([false, false])
  expect(said).toEqual(['user: again'])
  expect(problems.map(({ line }) => line)).toEqual([2, 3, 6])
})

test('flags and numbers may be written as text, as exports write them', async () => {
  const { calls } = await readRecords([{ tool: ' Bash ', ok: 'FALSE', declined: 'true', durationMs: '12' }])
  expect(calls).toMatchObject([{ call: { tool: 'Bash' }, result: { ok: false, declined: true, durationMs: 12 } }])
})
