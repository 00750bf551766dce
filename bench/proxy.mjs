// What `hardwon proxy` adds to a tool call: the official client reads a small file from the reference filesystem
// server, directly and through the proxy in turn, with the store in a file.
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'

const WARM_UP = 50
const CALLS = 300

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'hardwon-bench-')))
writeFileSync(join(folder, 'notes.txt'), 'A line of text.\n'.repeat(100))
const server = [resolve('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js'), folder]
const bin = resolve(process.env.HARDWON_DIST ?? 'dist', 'cli/bin.js')
const direct = await connect(server)
const proxied = await connect([bin, 'proxy', '--store', join(folder, 'memory.db'), '--', process.execPath, ...server])

for (let index = 0; index < WARM_UP + CALLS; index++) {
  for (const { client, times } of [direct, proxied]) {
    const started = performance.now()
    const { isError } = await client.callTool({ name: 'read_text_file', arguments: { path: 'notes.txt' } })
    if (isError) throw new Error('The call failed.')
    if (index >= WARM_UP) times.push(performance.now() - started)
  }
}
await Promise.all([direct.client.close(), proxied.client.close()])
rmSync(folder, { recursive: true })

const [before, after] = [direct, proxied].map(({ times }) => times.sort((a, b) => a - b)[CALLS / 2])
console.log(`median of ${CALLS} calls: direct ${before.toFixed(2)} ms, proxied ${after.toFixed(2)} ms`)
console.log(`added ${(after - before).toFixed(2)} ms, ratio ${(after / before).toFixed(2)}`)

async function connect(args) {
  const client = new Client({ name: 'bench', version: '1' })
  const options = { command: process.execPath, args, cwd: folder, env: { HOME: folder }, stderr: 'ignore' }
  await client.connect(new StdioClientTransport(options))
  return { client, times: [] }
}
