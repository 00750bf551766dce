// What `hardwon proxy` adds to a tool call: the official client reads a small file from the reference filesystem
// server, directly and through the proxy in turn, with the store in a file.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { connectMcp } from './mcp-client.mjs'
import { BIN, duration, inScratchFolder, median, timed } from './support.mjs'

const WARM_UP = 50
const SERVER = fileURLToPath(import.meta.resolve('@modelcontextprotocol/server-filesystem/dist/index.js'))

export function run({ quick }) {
  return inScratchFolder(async (folder) => {
    writeFileSync(join(folder, 'notes.txt'), 'A line of text.\n'.repeat(100))
    const proxy = [BIN, 'proxy', '--store', join(folder, 'memory.db'), '--', process.execPath]
    const clients = [await connectMcp([SERVER, folder], folder), await connectMcp([...proxy, SERVER, folder], folder)]
    const times = clients.map(() => [])
    for (let round = 0; round < WARM_UP + (quick ? 50 : 300); round++) {
      for (const [at, { call }] of clients.entries())
        times[at].push(await timed(() => call('read_text_file', { path: 'notes.txt' })))
    }
    await Promise.all(clients.map(({ close }) => close()))
    const [direct, proxied] = times.map((each) => median(each.slice(WARM_UP)))
    return [
      {
        work: 'a small read through the proxy',
        measured: duration(proxied),
        against: `the server alone, ${duration(direct)}`,
        ratio: proxied / direct,
        target: '',
      },
    ]
  })
}
