// The review page's requests over HTTP, among 100,000 rules in one scope, against the same among a few hundred.
// The few are learned through the public API. The rest are copies of their rows under other names, since learning
// so many takes minutes; a listing reads no event, so it cannot tell.
import { spawn } from 'node:child_process'
import { hash } from 'node:crypto'
import { once } from 'node:events'
import { closeSync, copyFileSync, fsyncSync, openSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { BIN, count, duration, inScratchFolder, load, median, timed } from './support.mjs'
import { SCOPE } from './workload.mjs'

const { Database } = await load('store/sqlite/driver.js')

const LEARNED = 500
/** In every learned rule's name. Each round of copies puts its own word in its place. */
const MARK = 'zqzq'
/** Long enough for some rules to have lapsed. */
const SPAN_MS = 120 * 86_400_000

/** A mistake's command and error and, if one followed, the command that worked. */
const MISTAKES = [
  (name) => [`${name} build`, `bash: ${name}: command not found`, `${name}3 build`],
  (name) => [`${name} check`, `bash: ${name}: command not found`, `${name} check`],
  (name) => [`cat docs/${name}.md`, `cat: docs/${name}.md: No such file or directory`],
  (name) => [`npm run ${name}`, `npm error Missing script: "${name}"`],
  (name) => [`./deploy ${name}`, 'Something went wrong'],
]

export function run({ quick }) {
  return inScratchFolder(async (folder) => {
    const rules = quick ? 2000 : 100_000
    const stores = ['few.db', 'many.db'].map((name) => join(folder, name))
    await learn(stores[0])
    copyFileSync(...stores)
    multiply(stores[1], rules)
    const children = []
    try {
      const servers = []
      for (const store of stores) {
        const args = [BIN, 'serve', '--log-level', 'warn', '--store', store, '--port', '0', '--rate', '1000000']
        children.push(spawn(process.execPath, args, { env: { HOME: folder }, stdio: ['ignore', 'pipe', 'inherit'] }))
        const get = clientOf(JSON.parse((await once(createInterface(children.at(-1).stdout), 'line'))[0]))
        servers.push({ get, paths: await pathsOf(get, servers.length === 0 ? LEARNED : rules) })
      }
      const rows = []
      for (const work of Object.keys(servers[0].paths)) {
        const [few, many] = await measure(servers, work, quick ? 3 : 11)
        rows.push({
          work: `page: ${work}, ${count(rules)} rules`,
          measured: duration(many),
          against: `${count(LEARNED)} rules, ${duration(few)}`,
          ratio: many / few,
          target: '',
        })
      }
      return rows
    } finally {
      await Promise.all(children.map((child) => child.kill() && once(child, 'exit')))
    }
  })
}

/** One rule in seven has failed again, in other sessions. */
async function learn(store) {
  const { open } = await load()
  const memory = await open({ store, scope: SCOPE, probes: false })
  for (let number = 0; number < LEARNED; number++) {
    const [command, output, next] = MISTAKES[number % MISTAKES.length](`tool${number}${MARK}`)
    let time = Date.now() - SPAN_MS * (1 - number / LEARNED)
    const record = (text, session, result) => {
      time += 1000
      const at = new Date(time).toISOString()
      return memory.record({ tool: 'Bash', input: { command: text }, session: `${number} ${session}`, at }, result)
    }
    for (let session = number % 7 === 0 ? 3 : 1; session > 0; session--)
      await record(command, session, { ok: false, output, exitCode: 1 })
    if (next) await record(next, 1, { ok: true })
  }
  await memory.close()
}

function multiply(store, total) {
  const database = new Database(store)
  const learned = database.prepare('SELECT * FROM rules').all()
  const insert = database.prepare(`INSERT INTO rules VALUES (${Object.keys(learned[0]).map(() => '?')})`)
  database.exec('BEGIN')
  for (let number = learned.length; number < total; number++) {
    const row = learned[number % learned.length]
    const id = `r${hash('sha1', String(number)).slice(0, row.id.length - 1)}`
    const word = `copy${Math.floor(number / learned.length)}`
    insert.all(...Object.values(JSON.parse(JSON.stringify(row).replaceAll(row.id, id).replaceAll(MARK, word))))
  }
  database.exec('COMMIT').close()
  // Or else the disk would be busy with it during the measurement.
  const file = openSync(store, 'r+')
  fsyncSync(file)
  closeSync(file)
}

function clientOf({ url, token }) {
  return async (path) => {
    const response = await fetch(`${url}/v1/${path}`, { headers: { authorization: `Bearer ${token}` } })
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`)
    return response.json()
  }
}

/** What the page asks for, once it is known that each listing finds something. */
async function pathsOf(get, rules) {
  const list = 'rules?all=true&limit=50'
  const { total } = await get(list)
  if (total !== rules) throw new Error(`The store has ${total} rules, and not ${rules}.`)
  const [{ failures, lastAt, id }] = (await get(`${list}&search=tool51${MARK}`)).rules
  const listings = {
    'first page': list,
    'a page nine tenths down': `${list}&after=${failures}_${lastAt}_${id}`,
    ...Object.fromEntries(['active', 'watching', 'retired'].map((status) => [status, `${list}&status=${status}`])),
    'search for a rare word': `${list}&search=tool51${MARK}`,
    'search for a common word': `${list}&search=not+found`,
  }
  for (const path of Object.values(listings)) {
    if ((await get(path)).rules.length === 0) throw new Error(`${path} finds nothing.`)
  }
  return { ...listings, status: 'status', report: 'report?all=true' }
}

/** The servers take turns. */
async function measure(servers, work, rounds) {
  const times = servers.map(() => [])
  for (let round = 0; round < rounds; round++) {
    for (const [at, { get, paths }] of servers.entries()) times[at].push(await timed(() => get(paths[work])))
  }
  return times.map(median)
}
