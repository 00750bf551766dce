// `POST /v1/check` on loopback, with an issued token and calls that are all different, against an empty Hono route.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { copyOfStore, sizesFor } from './fixtures.mjs'
import { load as loadOf, requestOf } from './http-load.mjs'
import { BIN, count, duration, inScratchFolder, load, median } from './support.mjs'
import { testServer } from './test-servers.mjs'
import { SCOPE, take, workload } from './workload.mjs'

const CONNECTIONS = 32
/** Far more than any cache in the server holds. */
const CALLS = 50_000
const EMPTY_ROUTE = `
  import { serve } from '@hono/node-server'
  import { Hono } from 'hono'
  const app = new Hono().get('/', (context) => context.json({}))
  serve({ fetch: app.fetch, port: 0, hostname: '127.0.0.1' }, ({ port }) =>
    console.log(JSON.stringify({ url: 'http://127.0.0.1:' + port })))`

export const fixtures = ({ quick }) => [`events:${sizesFor(quick).events[0]}`]

export function run({ quick }) {
  return inScratchFolder(async (folder) => {
    const [events] = sizesFor(quick).events
    const { hasPostgres, startPostgres } = await testServer('postgres')
    const database = hasPostgres ? await startPostgres({ durable: true }) : undefined
    const children = []
    const start = async (args, cwd) => {
      const child = spawn(process.execPath, args, { cwd, env: { HOME: folder }, stdio: ['ignore', 'pipe', 'inherit'] })
      children.push(child)
      return JSON.parse((await once(createInterface(child.stdout), 'line'))[0]).url
    }
    try {
      const file = await copyOfStore('events', events, folder)
      const token = await prepare(file, database?.url)
      const empty = await start(
        ['--input-type=module', '-e', EMPTY_ROUTE],
        fileURLToPath(new URL('..', import.meta.url)),
      )
      const targets = [{ url: empty, requests: [requestOf(empty, '/')] }]
      const bodies = take(workload(3, events), CALLS).map(({ call }) => JSON.stringify({ call }))
      for (const [name, store] of [['SQLite', file], ...(database ? [['PostgreSQL', database.url]] : [])]) {
        const url = await start(
          [BIN, 'serve', '--log-level', 'warn', '--store', store, '--port', '0', '--rate', '1000000'],
          folder,
        )
        targets.push({ name, url, requests: bodies.map((body) => requestOf(url, '/v1/check', token, body)) })
      }
      const [bare, ...stores] = await measure(targets, quick ? 2 : 5)
      return stores.map(({ name, perSecond, busy, alone }) => ({
        work: `check over HTTP, ${name}`,
        measured: `${count(perSecond)}/s; p50, p99: ${busy} with ${CONNECTIONS} clients, ${alone} with one`,
        against: `an empty Hono route, ${count(bare.perSecond)}/s`,
        ratio: perSecond / bare.perSecond,
        target: '',
      }))
    } finally {
      await Promise.all(children.map((child) => child.kill() && once(child, 'exit')))
      await database?.stop()
    }
  })
}

/** Issues a token, and gives PostgreSQL the same ledger. */
async function prepare(file, url) {
  const { open } = await load()
  const memory = await open({ store: file, probes: false })
  const { token } = await memory.tokens.issue({ source: 'fleet', scopes: [SCOPE], vouch: true })
  const copy = url && (await open({ store: url, probes: false }))
  await copy?.import(memory.export())
  await Promise.all([memory.close(), copy?.close()])
  return token
}

/** The servers take turns, after a round that warms them. */
async function measure(targets, rounds) {
  const runs = targets.map(({ url, requests }) => {
    let sent = 0
    const send = (connections, ms) => loadOf(url, () => requests[sent++ % requests.length], { connections, ms })
    return { send, busy: [], alone: [] }
  })
  for (const { send } of runs) await send(CONNECTIONS, 2000)
  for (let round = 0; round < rounds; round++) {
    for (const { send, busy, alone } of runs) {
      busy.push(await send(CONNECTIONS, 1500))
      alone.push(await send(1, 300))
    }
  }
  return runs.map(({ busy, alone }, at) => ({
    name: targets[at].name,
    perSecond: Math.round(median(busy.map(({ perSecond }) => perSecond))),
    busy: percentiles(busy),
    alone: percentiles(alone),
  }))
}

function percentiles(runs) {
  const times = Float64Array.from(runs.flatMap((each) => each.times)).sort()
  return [0.5, 0.99].map((share) => duration(times[Math.floor(share * times.length)])).join(' and ')
}
