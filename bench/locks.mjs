// What agents notice while a server forgets, rolls back and rebuilds a large scope. Hook processes use the same store
// all the while, and the server is asked for its health. HARDWON_ONLY, a regular expression, picks rows by their names.
import { execFile, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { copyOfStore } from './fixtures.mjs'
import { checkoutIn } from './hook.mjs'
import { BIN, count, duration, inScratchFolder, load, median, timed } from './support.mjs'
import { testServer } from './test-servers.mjs'
import { memories, SCOPE, workload } from './workload.mjs'

const { Database } = await load('store/sqlite/driver.js')

const MAX_WAIT_MS = 250
const HEALTH_EVERY_MS = 20
const IDLE_MS = 3000
const ONLY = new RegExp(process.env.HARDWON_ONLY ?? '')
/** Where the agent works while the large scope is erased. */
const OTHER_SCOPE = 'example.com/team/bank'
const ERASING_SCOPE = 'forget the scope'

/** In this order, each has something to do. */
const OPERATIONS = {
  rebuild: (owner) => owner.rebuild(),
  'forget a rule': (owner, ids) => owner.forget(ids.rule),
  'forget a fact': (owner, ids) => owner.forget(ids.fact),
  'forget a reflex': (owner, ids) => owner.forget(ids.reflex),
  'forget a call': (owner, ids) => owner.forget(ids.call),
  'forget a session': (owner, ids) => owner.forgetSession(ids.session),
  'admit a source': (owner) => owner.trust.admit('guest'),
  'withdraw a source': (owner) => owner.trust.report('ci', 'bad'),
  'preview a rollback': (owner) => owner.rollback('before', { preview: true }),
  'roll back': (owner) => owner.rollback('before'),
  'undo the rollback': (owner) => owner.undoRollback(),
  'ingest 4 MB of turns': (owner) => owner.ingest(turns()),
  [ERASING_SCOPE]: (owner) => owner.forgetScope(SCOPE),
}

const callsFor = (quick) => (quick ? 10_000 : 200_000)
const shell = (command, source) => ({ tool: 'Bash', input: { command }, session: 'set-up', source })
const outcomesWith = (mark, table) =>
  `SELECT count(*) AS stored FROM ${table} WHERE type = 'call' AND body LIKE '%${mark}%'`
const turns = () =>
  memories(500).map((text, n) => ({
    role: 'user',
    session: 'talk',
    text: `Never run \`tool${n} --now\`, because it breaks the build. ${`We spoke of ${text}. `.repeat(80)}`,
  }))
const missing = (program) => ({ ok: false, exitCode: 127, output: `bash: ${program}: command not found` })

export const fixtures = ({ quick }) => [`events:${callsFor(quick)}`]

export function run({ quick }) {
  return inScratchFolder(async (home) => {
    const calls = callsFor(quick)
    const file = await copyOfStore('events', calls, home)
    const { hasPostgres, startPostgres, query } = await testServer('postgres')
    const wanted = (name) => Object.keys(OPERATIONS).filter((operation) => ONLY.test(`${name}: ${operation}`))
    const database = hasPostgres && wanted('PostgreSQL').length > 0 ? await startPostgres({ durable: true }) : undefined
    try {
      const prepared = await prepare(file, database?.url)
      const stores = [
        { name: 'SQLite', store: file, stored: async (mark) => storedIn(file, mark) },
        database && {
          name: 'PostgreSQL',
          store: database.url,
          stored: async (mark) => Number((await query(database.url, outcomesWith(mark, 'hardwon.events')))[0].stored),
        },
      ]
      const rows = []
      for (const each of stores.filter((store) => store && wanted(store.name).length > 0))
        for await (const row of measure(home, each, prepared, wanted(each.name)))
          rows.push({ ...row, work: `${each.name}, ${count(calls)} calls: ${row.work}` })
      return rows
    } finally {
      await database?.stop()
    }
  })
}

/** Teaches what is to be held and forgotten, and gives PostgreSQL the same ledger. */
async function prepare(file, url) {
  const { open } = await load()
  const memory = await open({ store: file, scope: SCOPE, probes: false })
  const whole = await open({ store: file, probes: false })
  const { token } = await whole.tokens.issue({ source: 'operator', role: 'owner', vouch: true })
  await whole.tokens.issue({ source: 'ci', vouch: true })
  for (const each of [memory, whole.with({ scope: OTHER_SCOPE })]) {
    await each.record(shell('frob --all'), missing('frob'))
    await each.record(shell('frob3 --all'), { ok: true })
  }
  await memory.record(shell('zanzibar up'), missing('zanzibar'))
  for (const source of ['ci', 'guest']) await memory.record(shell(`${source}-tool`, source), missing(`${source}-tool`))
  const { eventId } = await load('events/events.js')
  const ids = {
    call: eventId({ scope: SCOPE, seq: 5000 }),
    session: workload(1).next().value.call.session,
    rule: (await memory.rules({ search: 'zanzibar' }))[0].id,
    fact: (await memory.remember({ text: 'The spare key is under the flowerpot.' })).id,
    reflex: (await memory.teach({ text: 'close my account', intent: 'close' })).id,
  }
  await whole.checkpoint('before')
  await memory.remember({ text: 'We deploy on Fridays.' })
  const copy = url && (await open({ store: url, probes: false }))
  await copy?.import(whole.export())
  await Promise.all([memory.close(), whole.close(), copy?.close()])
  return { token, ids }
}

async function* measure(home, { store, stored }, { token, ids }, operations) {
  const { open } = await load()
  const server = spawn(process.execPath, [BIN, 'serve', '--log-level', 'warn', '--store', store, '--port', '0'], {
    cwd: home,
    env: { HOME: home },
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  try {
    const { url } = JSON.parse((await once(createInterface(server.stdout), 'line'))[0])
    const owner = await open({ store: url, token, scope: SCOPE, probes: false })
    const idle = () => watch(url, hookRunner(checkoutIn(home, store)), () => sleep(IDLE_MS))
    await idle()
    const usual = median((await idle()).hookMs)
    for (const operation of operations) {
      const checkout = checkoutIn(home, store, operation === ERASING_SCOPE ? OTHER_SCOPE : SCOPE)
      const seen = await watch(url, hookRunner(checkout), () => OPERATIONS[operation](owner, ids))
      // Opening the store delivers what a hook may have spooled.
      execFileSync(process.execPath, [BIN, 'status'], checkout)
      const lost = seen.rounds - (await stored(seen.mark))
      const [slowestHook, slowestHealth] = [Math.max(...seen.hookMs), Math.max(...seen.healthMs)]
      const row = {
        work: operation,
        measured: `${duration(seen.ms)}; of ${seen.rounds}, ${seen.missed} holds missed and ${lost} outcomes lost; slowest hook ${duration(slowestHook)}, /health ${duration(slowestHealth)}`,
        against: `a wait of ${MAX_WAIT_MS} ms; a hook takes ${duration(usual)} when idle`,
        ratio: seen.missed + lost > 0 ? Infinity : Math.max(slowestHook - usual, slowestHealth) / MAX_WAIT_MS,
        target: 'at most 1',
      }
      console.error(`${operation}: ${row.measured}`)
      yield row
    }
    await owner.close()
    const errors = join(home, 'hardwon/hook-errors.jsonl')
    if (existsSync(errors)) throw new Error(readFileSync(errors, 'utf8'))
  } finally {
    await (server.kill() && once(server, 'exit'))
  }
}

/** Until `work` is done, one agent asks about a call that must be held and reports an outcome, over and over. */
async function watch(url, hook, work) {
  const seen = { mark: `outcome-${Date.now()}`, ms: 0, rounds: 0, missed: 0, hookMs: [], healthMs: [] }
  let isOver = false
  const agent = async () => {
    for (; !isOver; seen.rounds++) {
      const before = await hook('PreToolUse', 'frob --all')
      const after = await hook('PostToolUse', `echo ${seen.mark}`, { tool_response: { stdout: '' } })
      if (!before.stdout.includes('deny')) seen.missed++
      seen.hookMs.push(before.ms, after.ms)
    }
  }
  const monitor = async () => {
    for (; !isOver; await sleep(HEALTH_EVERY_MS)) {
      const ask = async () => {
        const { status } = await (await fetch(`${url}/health`)).json()
        if (status !== 'ok') throw new Error(`The server's health was ${status}.`)
      }
      seen.healthMs.push(await timed(ask))
    }
  }
  const operator = async () => {
    try {
      seen.ms = await timed(work)
    } finally {
      isOver = true
    }
  }
  await Promise.all([agent(), monitor(), operator()])
  return seen
}

/** Each call is in a session of its own, since the repeat of a held call runs. */
function hookRunner({ cwd, env }) {
  return (hook_event_name, command, fields) => {
    const id = crypto.randomUUID()
    const payload = {
      hook_event_name,
      session_id: id,
      tool_use_id: id,
      cwd,
      tool_name: 'Bash',
      tool_input: { command },
    }
    const started = performance.now()
    return new Promise((resolve, reject) => {
      const child = execFile(process.execPath, [BIN, 'hook', 'claude-code'], { cwd, env }, (error, stdout) =>
        error ? reject(error) : resolve({ ms: performance.now() - started, stdout }),
      )
      child.stdin.end(JSON.stringify({ ...payload, ...fields }))
    })
  }
}

function storedIn(file, mark) {
  const database = new Database(file)
  try {
    return database.prepare(outcomesWith(mark, 'events')).get().stored
  } finally {
    database.close()
  }
}
