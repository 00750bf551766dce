import { describe, expect, test } from 'vitest'
import { chat, claude, codex, readRecords } from '../../../test/support/logs.js'

const call = { session: 's1', tool: 'deploy', input: { env: 'test' } }
const gemini = (message: object) => ({ sessionId: 's1', projectHash: 'p', messages: [{ id: 'm', ...message }] })
const atif = (step: object) => ({ schema_version: 'ATIF-v1.2', session_id: 's1', steps: [step] })

describe('a time', () => {
  test.each([
    ['2026-02-14 15:04:05,250', '15:04:05.250'],
    ['2026-02-14T16:04:05.2500000+01:00', '15:04:05.250'],
    ['2026-02-14 10:04 -0500', '15:04:00.000'],
    ['2026/2/14 15:04 UTC', '15:04:00.000'],
    ['20260214T150405Z', '15:04:05.000'],
    ['02/14/2026 3:04:05 PM', '15:04:05.000'],
    ['14/02/2026 12:04 am', '00:04:00.000'],
    ['14.02.2026 15:04', '15:04:00.000'],
    ['Sat, 14 Feb 2026 15:04:05 GMT', '15:04:05.000'],
    ['February 14, 2026', '00:00:00.000'],
    ['/Date(1771081445250)/', '15:04:05.250'],
    [1771081445.25, '15:04:05.250'],
    [1771081445000000000, '15:04:05.000'],
  ])('may be written %s', async (at, clock) => {
    const { calls } = await readRecords([
      { ...call, ok: true, at },
      { ...call, ok: true, created_at: at },
    ])
    expect(calls.map((entry) => entry.call.at)).toEqual(Array(2).fill(`2026-02-14T${clock}Z`))
  })

  test.each([
    ['03/04/2026 10:00', /03\/04\/2026 10:00.* unknown order/],
    ['2026-02-30T10:00:00Z', /cannot be read/],
    ['2026-02-14 25:00', /cannot be read/],
    ['2026-02-14 10:00 CST', /cannot be read/],
    ['yesterday', /^its time cannot be read/],
    [46067.5, /cannot be read/],
    [{ seconds: 5 }, /cannot be read/],
  ])('of %j is reported in every format, and never taken for now', async (timestamp, reason) => {
    const logs = [
      [{ ...call, ok: true, timestamp }],
      [{ role: 'user', text: 'hi', session: 's1', timestamp }],
      [{ ...claude.call('a', 'ls'), timestamp }, claude.result('a', '')],
      [codex.header(), { ...codex.executed('b', 'ls', 0, ''), timestamp }],
      [gemini({ type: 'user', content: 'hi', timestamp })],
      [atif({ source: 'user', message: 'hi', timestamp })],
    ]
    for (const log of logs) {
      expect(await readRecords(log)).toMatchObject({
        entries: [],
        problems: [{ reason: expect.stringMatching(reason) }],
      })
    }
  })
})

describe('an outcome', () => {
  const resultOf = async (fields: object) =>
    (await readRecords([{ ...call, output: 'full', ...fields }])).calls[0]?.result

  test.each([
    { success: false },
    { Success: 'No' },
    { succeeded: 0 },
    { is_error: 'TRUE' },
    { failed: true },
    { status: 'FAILED' },
    { status: 503 },
    { outcome: 'timed out' },
    { result: 'failure' },
    { returncode: '2' },
    { status: 'completed', exit_status: 1 },
    { success: true, error: 'quota' },
    { success: false, result: { rows: [] } },
    { status: 'ok', result: { success: false } },
  ])('of %j is a failure', async (fields) => expect(await resultOf(fields)).toMatchObject({ ok: false }))

  test.each([
    { success: 'yes', error: 'None' },
    { status: 200 },
    { status: 0, rc: 0 },
    { ok: true, exitCode: 1 },
    { isError: false },
  ])('of %j is a success', async (fields) => expect(await resultOf(fields)).toMatchObject({ ok: true }))

  test.each([
    { success: 'partly' },
    { status: 'pending' },
    { status: 1 },
    { exitCode: 'SIGKILL' },
    { status: 200, failed: '?' },
  ])('of %j is reported', async (fields) => {
    const read = await readRecords([{ ...call, output: 'full', ...fields }])
    expect(read).toMatchObject({
      calls: [],
      problems: [{ reason: expect.stringContaining('does not say how it ended') }],
    })
  })

  test.each([
    [{ is_error: 'true' }, { ok: false }],
    [{ status: 'Error' }, { ok: false }],
    [{ success: false }, { ok: false }],
    [{ status: 'cancelled' }, { declined: true }],
    [{ status: 'unheard of' }, { declined: true }],
  ])('of %j is no success in a conversation', async (fields, result) => {
    const use = { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'deploy' }] }
    const logs = [
      [chat.call('a', '{}'), { ...chat.result('a', 'full'), ...fields }],
      [use, { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: 'full', ...fields }] }],
      [atif({ tool_calls: [{ function_name: 'deploy' }], observation: { results: [{ content: 'full', ...fields }] } })],
    ]
    for (const log of logs) expect((await readRecords(log)).calls).toMatchObject([{ result }])
  })
})

describe('a keyword', () => {
  test.each([
    [
      [
        gemini({ type: 'user', content: 'hi' }),
        { id: 'n', type: 'gemini', toolCalls: [{ name: 'ls', status: 'error' }] },
      ],
    ],
    [[atif({ source: 'user', message: 'hi' }), atif({ source: 'agent', message: 'hello' })]],
    [[claude.user('hi'), claude.call('a', 'ls'), claude.result('a', 'x', true)]],
    [
      [
        codex.header(),
        codex.call('a', 'shell', { command: ['ls'] }),
        codex.output('a', 'x'),
        codex.executed('b', 'ls', 1, ''),
      ],
    ],
    [[chat.call('a', '{}'), chat.result('a', 'x')]],
  ])('is read in any case (%#)', async (log) => {
    const shouted = JSON.stringify(log, (key, value) =>
      /^(?:type|source|status|role)$/.test(key) ? value.toUpperCase() : value,
    )
    const { entries } = await readRecords(log)
    expect(entries.length).toBeGreaterThan(0)
    expect(await readRecords(JSON.parse(shouted))).toMatchObject({ entries, problems: [] })
  })

  test.each([
    gemini({ type: 'customer', content: 'hi' }),
    gemini({ type: 'gemini', toolCalls: [{ status: 'error' }] }),
    atif({ source: 'customer', message: 'hi' }),
    gemini({ type: 'gemini', toolCalls: [{ name: 'ls', status: 'odd' }] }),
  ])('that is unknown is reported (%#)', async (record) =>
    expect((await readRecords([record])).problems).toHaveLength(1),
  )
})
