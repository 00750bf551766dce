import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { expect, it } from 'vitest'
import { cliUser } from './support/cli.js'
import { jsonl } from './support/logs.js'

const MIB = 1024 * 1024
const CALL = jsonl([{ tool: 'Bash', input: {}, ok: true }])
const CAPPED = { env: { NODE_OPTIONS: '--max-old-space-size=256' } }

/** Runs a command that ends with a file of this content, in a small heap. */
function runOn(command: string, content: string | Buffer) {
  const { home, run } = cliUser()
  writeFileSync(join(home, 'said'), jsonl([{ id: 't', role: 'user', text: 'Hello.' }]))
  writeFileSync(join(home, 'input'), content)
  return run(['--json', ...command.split(' '), 'input'], CAPPED)
}

const nested = (levels: number) => `{"tool":"a","ok":true,"x":${'['.repeat(levels - 1)}${']'.repeat(levels - 1)}}\n`
const wide = (values: number) => `{"tool":"b","ok":true,"x":[${'0,'.repeat(values - 4)}0]}\n`

it("reads a log's records up to each limit, and skips those past it", async () => {
  const records = [nested(100), nested(101), wide(1_000_000), wide(1_000_001), `${'x'.repeat(64 * MIB + 1)}\n`, CALL]
  const { stdout } = await runOn('learn', gzipSync(records.join(''), { level: 1 }))
  expect(JSON.parse(stdout)).toMatchObject({
    calls: 3,
    problems: [
      { line: 2, reason: 'nested deeper than the limit of 100 levels' },
      { line: 4, reason: 'larger than the limit of 1000000 values' },
      { line: 5, reason: 'longer than the limit of 64 MiB' },
    ],
  })
})

it.each([
  ['teach', 'the limit of 33554432 bytes', () => gzipSync(Buffer.alloc(32 * MIB + 1, 'a'), { level: 1 })],
  ['teach', 'the limit of 2000000 lines and cells', () => ','.repeat(2_000_001)],
  ['teach', 'the limit of 200000 rows', () => `[${'{},'.repeat(200_000)}{}]`],
  ['teach', 'the limit of 100 levels', () => '['.repeat(20 * MIB)],
  ['knowledge read', 'the limit of 1000000 bytes', () => 'a'.repeat(1_000_001)],
  ['audit said --memory', 'the limit of 300000 lines and sentences', () => 'a\n'.repeat(300_001)],
  ['eval --snapshot said --labels', 'the limit of 1000000 rows', () => '{}'.repeat(1_000_001)],
])('%s refuses a file past %s', async (command, limit, content) => {
  expect(await runOn(command, content())).toMatchObject({ code: 2, stderr: expect.stringContaining(limit) })
})
