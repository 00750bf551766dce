import { expect, test } from 'vitest'
import { readRecords } from '../../../../test/support/logs.js'

let second = 10
const message = (kind: string, part: object) => ({
  kind,
  parts: [part],
  timestamp: `2026-03-01T10:00:${second++}.123456Z`,
})
const prompt = (content: unknown) => message('request', { part_kind: 'user-prompt', content })
const call = { tool_name: 'sql', tool_call_id: 'a' }
const asked = () => message('response', { part_kind: 'tool-call', ...call, args: '{"query":"x"}' })
const answer = (part: object) => message('request', { part_kind: 'tool-return', ...call, content: 'text', ...part })

test.each([
  [{}, true, undefined],
  [{ outcome: 'success' }, true, undefined],
  [{ outcome: 'retried' }, false, undefined],
  [{ outcome: 'failed' }, false, undefined],
  [{ part_kind: 'retry-prompt', content: [{ type: 'missing', loc: ['sql'] }] }, false, undefined],
  [{ outcome: 'denied' }, false, true],
  [{ content: 'Tool not executed - a final result was already processed.' }, false, true],
  [{ outcome: 'postponed' }, true, true],
])('the answer %j is ok: %s, and declined: %s', async (part, ok, declined) => {
  const { calls } = await readRecords([[asked(), answer(part)]])
  expect(calls).toMatchObject([{ call: { tool: 'sql', input: { query: 'x' } }, result: { ok } }])
  expect(calls[0]?.result.declined).toBe(declined)
})

test('a history that is saved after each run gives each call and prompt once', async () => {
  const instructions = message('request', { part_kind: 'system-prompt', content: 'Be brief.' })
  const retry = message('request', { part_kind: 'retry-prompt', tool_name: null, content: 'Answer in JSON.' })
  const first = [instructions, prompt('Go.'), asked(), answer({}), retry]
  const { calls, said } = await readRecords([
    first,
    [...first, prompt(['Go.', { kind: 'image-url' }]), asked(), answer({})],
  ])
  expect(calls.map(({ occurrence }) => occurrence)).toEqual([0, 1])
  expect(said).toEqual(['user: Go.', 'user: Go.'])
})

test('a deferred call is answered in the next run, and a wrapper may name the session', async () => {
  expect((await readRecords([[prompt('Go.'), asked()], [answer({})]])).calls).toHaveLength(1)
  const { calls } = await readRecords([{ session_id: 'talk', messages: [asked(), answer({})] }])
  expect(calls).toMatchObject([{ call: { session: 'talk' } }])
})
