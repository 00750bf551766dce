import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { expect, it } from 'vitest'
import { cliUser } from '../../../../test/support/cli.js'
import { learnedBy } from '../../../../test/support/histories.js'
import { exported } from '../../../../test/support/maintenance.js'
import { onPostgres, openMemory, scratch } from '../../../../test/support/memory.js'
import { readLines, writeLines } from './files.js'
import { HEADER } from './format.js'

const SAMPLE = join(import.meta.dirname, `../../../../test/formats/${HEADER.version}/export.jsonl`)
const text = readFileSync(SAMPLE, 'utf8')
const lines = text.trim().split('\n')
const viewpoint = { scope: undefined, home: 'shop' }

it('moves every type of event from SQLite to this store and back, and loses nothing', async () => {
  const sqlite = () => openMemory({ store: ':memory:', ...viewpoint })
  const [first, between, last] = [await sqlite(), await openMemory(viewpoint), await sqlite()]
  await first.import(lines)
  await between.import(first.export())
  await last.import(between.export())
  expect(await exported(last)).toEqual(lines)
  expect(await learnedBy(between)).toEqual(await learnedBy(first))
})

// Files are the same whatever the store.
if (!onPostgres) {
  it('reads an export as Windows, an editor or gzip saved it', async () => {
    const crlf = `\ufeff${text.replaceAll('\n', '\r\n')}`
    const unescaped = lines.map((line) => `${JSON.stringify(JSON.parse(line))}\n\n`).join('')
    for (const content of [crlf, Buffer.from(crlf, 'utf16le'), gzipSync(text), unescaped]) {
      const [file, memory] = [join(scratch(), 'export'), await openMemory(viewpoint)]
      writeFileSync(file, content)
      await memory.import(readLines(file))
      expect(await exported(memory)).toEqual(lines)
    }
  })

  it('leaves an earlier export in place when the next one fails', async () => {
    const folder = scratch()
    writeFileSync(join(folder, 'backup'), text)
    async function* failing() {
      yield* lines
      throw new Error('the server went away')
    }
    await expect(writeLines(join(folder, 'backup'), failing())).rejects.toThrow('went away')
    expect([readdirSync(folder), readFileSync(join(folder, 'backup'), 'utf8')]).toEqual([['backup'], text])
  })

  it('is done from the command line, privately and never over the store', async () => {
    const { run, home, store } = cliUser()
    expect((await run(['import', '-'], { input: text })).stdout).toMatch(/^Restored \d+ events in 1 scope as your own/)
    expect(await run(['export', store])).toMatchObject({ code: 2, stderr: expect.stringContaining('left alone') })
    expect((await run(['export'])).stdout).toBe(text)
    await run(['export', 'backup.gz'])
    expect(statSync(join(home, 'backup.gz')).mode & 0o777).toBe(0o600)
    expect((await run(['import', 'backup.gz', '--source', 'ada'])).stdout).toContain('hardwon trust admit ada')
    expect((await run(['prune', '--days', '0', '--preview'])).stdout).toMatch(/^Would drop/)
  })
}
