import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { codex, folderWith, jsonl, readAll } from '../../../test/support/logs.js'
import { openMemory } from '../../../test/support/memory.js'
import { learn } from '../../index.js'
import { knownLogFolders } from './find.js'

/** Three calls, as the zstd command packed them. */
const PACKED = Buffer.from(
  'KLUv/QRY9QEAJAN7InRvb2wiOiAiQmFzaCIsICJpbnB1dCI6ICJtYWtlIDAiLCAib2siOiB0cnVlfQoxMgMAoBNAdGHiCgongO1C',
  'base64',
)
const BLOCK_BYTES = 128 * 1024

/** Node 20 cannot compress, so this makes a frame of stored blocks. A number stands for that many times `x`. */
function frame(...blocks: (string | number)[]): Buffer {
  const written = blocks.flatMap((block, index) => {
    const isRun = typeof block === 'number'
    const header = Buffer.alloc(3)
    const size = isRun ? block : Buffer.byteLength(block)
    header.writeUIntLE((size << 3) | (Number(isRun) << 1) | Number(index === blocks.length - 1), 0, 3)
    return [header, Buffer.from(isRun ? 'x' : block)]
  })
  return Buffer.concat([Buffer.from('28b52ffd0038', 'hex'), ...written])
}

const read = (bytes: Buffer) => readAll(join(folderWith({ 'a.jsonl.zst': bytes }), 'a.jsonl.zst'))
const line = jsonl([{ tool: 'Bash', input: 'ls', ok: true }])

test('every frame of a zstd file is read', async () => {
  const { calls } = await read(Buffer.concat([PACKED, frame(line)]))
  expect(calls.map(({ call }) => call.input)).toEqual(['make 0', 'make 1', 'make 2', 'ls'])
})

test('the limit on a record applies to what is unpacked', async () => {
  const { calls, problems } = await read(frame(line, ...Array(513).fill(BLOCK_BYTES), `\n${line}`))
  expect(calls).toHaveLength(2)
  expect(problems).toMatchObject([{ line: 2, reason: 'longer than the limit of 64 MiB' }])
})

test('a zstd file that is cut off gives what it can, and says so', async () => {
  const { calls, problems } = await read(frame(line.repeat(2000), line).subarray(0, -5))
  expect(calls).toHaveLength(2000)
  expect(problems).toMatchObject([{ reason: expect.stringContaining('damaged after this line') }])
  await expect(read(PACKED.subarray(0, 30))).rejects.toThrow('is a damaged zstd file')
})

test('a rollout that is compressed after it was learned is found, and adds nothing', async () => {
  const said = codex.event({ type: 'user_message', message: 'Always use pnpm in this project.' })
  const records = [codex.header(), said, codex.executed('a', 'yarn', 127, 'yarn: not found')]
  const home = folderWith({ 'sessions/rollout-1.jsonl': jsonl(records) })
  const [folder, rollout] = [join(home, 'sessions'), join(home, 'sessions', 'rollout-1.jsonl')]
  const memory = await openMemory()
  expect(await learn(memory, folder)).toMatchObject({ newCalls: 1, candidates: 1 })
  writeFileSync(`${rollout}.zst`, frame(readFileSync(rollout, 'utf8')))
  rmSync(rollout)
  expect(await knownLogFolders({ CODEX_HOME: home })).toMatchObject([{ host: 'codex', files: 1 }])
  expect(await learn(memory, folder)).toMatchObject({ calls: 1, newCalls: 0, candidates: 0 })
})
