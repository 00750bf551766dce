import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { chat, claude, codex, jsonl, readAll, readContent, readRecords, saved } from '../../../test/support/logs.js'
import { InputError } from '../../events/errors.js'

const row = (output: string) => ({ session: 's1', tool: 'Bash', input: { command: 'make' }, ok: true, output })
const utf16 = (text: string) => Buffer.from(text, 'utf16le')
const outputs = ({ calls }: Awaited<ReturnType<typeof readAll>>) => calls.map(({ result }) => result.output)

const LAYOUTS = [
  jsonl,
  (rows: object[]) => jsonl(rows).trimEnd(),
  (rows: object[]) => JSON.stringify(rows),
  (rows: object[]) => JSON.stringify(rows, null, 2),
  (rows: object[]) => `[${rows.map((each) => JSON.stringify(each)).join(',\n')}]`,
  (rows: object[]) => rows.map((each) => JSON.stringify(each, null, '\t')).join('\n'),
]
const SAVINGS = [
  (text: string) => Buffer.from(text),
  (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  (text: string) => Buffer.from(text.replaceAll('\n', '\r')),
  (text: string) => Buffer.from(text.replaceAll('\n', '\n  \n')),
  (text: string) => utf16(`\ufeff${text}`),
  (text: string) => gzipSync(utf16(`\ufeff${text}`).swap16()),
  (text: string) => gzipSync(text),
]

test('a log reads the same however it is laid out, saved and cut into chunks', async () => {
  const texts = fc.array(fc.string({ unit: fc.constantFrom(...'a"\\{}[],:\n 漢é😀') }), { minLength: 1, maxLength: 4 })
  const property = fc.asyncProperty(
    texts,
    fc.constantFrom(...LAYOUTS),
    fc.constantFrom(...SAVINGS),
    fc.integer({ min: 1, max: 50 }),
    async (printed, layout, save, size) => {
      // The padding pushes the records past the bytes that are read in one piece to tell the format.
      const rows = [row(''), { ...row(''), padding: ' '.repeat(66_000) }, ...printed.map(row)]
      const bytes = save(layout(rows))
      async function* stream() {
        const small = Math.max(bytes.length - 1500, 0)
        yield bytes.subarray(0, small)
        for (let start = small; start < bytes.length; start += size) yield bytes.subarray(start, start + size)
      }
      const read = await readAll({ file: 'log', stream: stream() })
      expect([outputs(read), read.problems]).toEqual([['', '', ...printed], []])
    },
  )
  await fc.assert(property, { seed: 1, numRuns: 250 })
})

test('a line cut at any point, the first one too, costs only itself', async () => {
  const line = JSON.stringify({ ...row('lost'), input: { argv: ['a', { b: 1 }] } })
  for (let length = 1; length < line.length; length++) {
    const cut = `${line.slice(0, length)}\n`
    const read = await readContent(cut + jsonl([row('a')]) + cut + jsonl([row('b')]))
    expect(outputs(read)).toEqual(['a', 'b'])
    expect(read.problems).toEqual([1, 3].map((at) => ({ file: 'log', line: at, reason: 'not valid JSON' })))
  }
})

test('a damaged element of an array costs only itself, and so does a missing end', async () => {
  const text = JSON.stringify(['a', 'lost', 'b', 'cut'].map(row), null, 2).replace('"lost"', '"lo')
  const read = await readContent(text.slice(0, -10))
  expect(outputs(read)).toEqual(['a', 'b'])
  expect(read.problems).toMatchObject([{ line: 11 }, { line: 29, reason: expect.stringContaining('half-written') }])
})

test.each(['"src/*', '"https://lo', '"lo\\'])('an element cut at %s hides none of those after it', async (cut) => {
  const rows = [{ ...row('a'), padding: ' '.repeat(66_000) }, row('lost'), row('b\\'), row('c')]
  const text = JSON.stringify(rows, null, 2).replace('"lost"', `"${cut}`).replaceAll('\n', '\r\n')
  const { calls, problems } = await readContent(text, 1)
  expect(calls.map(({ result, place }) => [result.output, place.line])).toEqual([
    ['a', 2],
    ['b\\', 21],
    ['c', 30],
  ])
  expect(problems).toMatchObject([{ line: 12, reason: 'not valid JSON (see line 19)' }])
})

test('files with byte order marks can be joined', async () => {
  const file = (output: string) => `\ufeff${JSON.stringify([row(output)], null, 2)}\r\n`
  const read = await readContent(file('a') + file('b'))
  expect([outputs(read), read.problems]).toEqual([['a', 'b'], []])
})

test.each(LAYOUTS)('a record that is not UTF-8 is reported, and costs only itself (%#)', async (layout) => {
  const read = await readContent(Buffer.from(layout(['a', 'café', 'b'].map(row)), 'latin1'))
  expect(outputs(read)).toEqual(['a', 'b'])
  expect(read.problems).toMatchObject([{ reason: expect.stringContaining('not UTF-8') }])
})

test('a record past the limits of length and depth is skipped and counted', async () => {
  const brackets = `"${'['.repeat(200)}\\`
  const deep = `{"tool":"x","ok":true,"input":${'['.repeat(50_000)}${']'.repeat(50_000)}}\n`
  const read = await readContent(`${jsonl([row('a'), row('x'.repeat(2 ** 26))])}${deep}${jsonl([row(brackets)])}`)
  expect(outputs(read)).toEqual(['a', brackets])
  expect(read.problems.map(({ reason }) => reason)).toEqual([
    'longer than the limit of 64 MiB',
    'nested deeper than the limit of 100 levels',
  ])
})

test('a gzip file that is cut off or damaged gives what it can, and says so', async () => {
  const packed = gzipSync(jsonl(Array.from({ length: 5000 }, (_, index) => row(`${index}`))))
  for (const bytes of [packed.subarray(0, -200), Buffer.concat([packed.subarray(0, -8), Buffer.alloc(8, 1)])]) {
    const { calls, problems } = await readContent(bytes)
    expect(calls.length).toBeGreaterThan(2000)
    expect(problems).toHaveLength(1)
  }
})

test('logs of several hosts can be joined into one stream', async () => {
  const { calls } = await readRecords([
    claude.call('a', 'ls'),
    claude.result('a', ''),
    codex.header({ id: 's2' }),
    codex.executed('b', 'ls', 0, ''),
  ])
  expect(calls.map(({ call }) => call.session)).toEqual(['s1', 's2'])
})

test.each([
  ['', 'is empty'],
  ['[]', 'is empty'],
  ['# Notes\nNothing here.', 'is not JSON'],
  ['{"name":"app"}', 'is JSON, but not in a known log format'],
  ['{"messages":[{"role":"us', 'half-written'],
  ['{\n "messages": [],\n "a": 1,\n}', 'see line 4'],
  ['{"hook_event_name":"Stop","session_id":"s"}', 'hook payloads'],
  [utf16(jsonl([row('a')])), 'not UTF-8'],
  [Buffer.from(jsonl([row('café')]), 'latin1'), 'not UTF-8'],
  [Buffer.from('28b52ffd0000', 'hex'), 'zstd'],
  [Buffer.from('504b03041400', 'hex'), 'zip archive'],
  [Buffer.from('1f8b99999999999999999999', 'hex'), 'damaged gzip'],
  [Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)), 'binary'],
])('%j is refused with its cause', async (content, cause) => {
  const error = await readAll(saved(content)).catch((thrown) => thrown)
  expect(error).toBeInstanceOf(InputError)
  expect(error.message).toContain(cause)
})

test('no value in any field makes a reader throw', async () => {
  const result = [{ functionResponse: { response: { output: 'x' } } }]
  const attributes = ['gen_ai.tool.name', 'input.value'].map((key) => ({ key, value: { stringValue: 'x' } }))
  const answer = { type: 'tool', tool_call_id: 'a', content: 'x' }
  const logs = [
    [claude.user('hi'), claude.call('a', 'ls'), claude.result('a', 'x', true)],
    [
      codex.header(),
      codex.call('a', 'shell', { command: ['ls'] }),
      codex.output('a', 'x'),
      codex.executed('b', 'ls', 0, ''),
    ],
    [
      {
        sessionId: 's',
        projectHash: 'p',
        messages: [{ id: 'm', type: 'gemini', toolCalls: [{ name: 'x', status: 'error', result }] }],
      },
    ],
    [
      {
        schema_version: 'ATIF',
        steps: [{ tool_calls: [{ function_name: 'x' }], observation: { results: [{ content: 'x' }] } }],
      },
    ],
    [{ messages: [chat.call('a', '{}'), chat.result('a', 'x')] }, chat.call('b', '{}')],
    [{ resourceSpans: [{ scopeSpans: [{ spans: [{ spanId: 's', status: { code: 2 }, attributes }] }] }] }],
    [{ id: 'r', run_type: 'tool', name: 'x', inputs: { a: 1 }, outputs: { output: answer }, start_time: 1.7e12 }],
    [{ values: { messages: [{ type: 'ai', tool_calls: [{ id: 'a', name: 'x', args: {} }] }, answer] }, next: [] }],
    [{ kind: 'response', parts: ['tool-call', 'tool-return'].map((part_kind) => ({ part_kind, tool_name: 'x' })) }],
  ]
  const odd = fc.constantFrom(null, 7, '', true, [], [null], [[]], {}, { toString: 1 }, 'constructor')
  const property = fc.asyncProperty(fc.constantFrom(...logs), fc.nat(60), odd, async (log, target, value) => {
    let index = 0
    const text = JSON.stringify(log, (key, field) => (key !== '' && index++ === target ? value : field))
    const { calls } = await readContent(jsonl([row('a'), ...JSON.parse(text)]))
    for (const { call } of calls)
      expect([call.id, call.tool, call.session].map((field) => typeof field)).toEqual(Array(3).fill('string'))
  })
  await fc.assert(property, { seed: 1, numRuns: 1500 })
})
