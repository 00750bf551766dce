import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { KEPT_COLLECTIONS } from '../src/store/kept-collections.js'
import { clientOf, spawnServer } from './support/http.js'
import { hasPostgres, query, startPostgres } from './support/postgres.js'

const CLIENTS = 12
const REPORTS_EACH = 21
const SCOPES = ['shop', 'bank', 'mail', 'maps']
const PATIENCE = { timeout: 100_000, interval: 5 }

/** Failures, their fixes and successes, so that clients contend for the same rules. Each command is unique. */
function reportOf(client: number, step: number) {
  const program = `tool${(client + Math.floor(step / 3)) % 7}`
  const fails = step % 3 === 0
  const command = `${fails ? program : `${program}3`} job-${client}-${step}`
  const output = fails ? `bash: ${program}: command not found` : 'done'
  // Half have no id, so that only the delivery can tell a repeat from a new call.
  const id = client % 2 ? `call-${step}` : undefined
  return {
    call: { tool: 'Bash', input: { command }, session: `session ${client}`, scope: SCOPES[client % SCOPES.length], id },
    result: { ok: !fails, exitCode: fails ? 127 : 0, output },
    delivery: randomUUID(),
  }
}

/** Every row that is derived from the ledger, without the number of its generation. */
async function derivedState(url: string) {
  const state: Record<string, unknown[]> = {}
  for (const table of ['rules', 'rule_changes', 'documents']) {
    const rows = await query(url, `select * from hardwon.${table}`)
    const derived = rows.filter(({ shelf }) => !KEPT_COLLECTIONS.includes(shelf))
    state[table] = derived.map((row) => JSON.stringify({ ...row, scope: row.scope.split('\uffff')[0] })).sort()
  }
  return state
}

describe.skipIf(!hasPostgres)('two servers on one PostgreSQL', () => {
  test('keep each acknowledged event once through a killed server and a crashed database', async () => {
    // The machine does not crash, so a commit is safe once it is written, without fsync.
    // With the delay, a commit that did not wait to be written would be lost.
    const database = await startPostgres({ settings: ['synchronous_commit=on', 'wal_writer_delay=10s'] })
    onTestFinished(() => database.stop())
    const args = ['--store', database.url, '--port', '0']
    const servers = await Promise.all([spawnServer(args), spawnServer(args)])
    const [doomed, survivor] = servers
    const tokens: string[] = []
    for (let client = 0; client < CLIENTS; client++)
      tokens.push((await doomed.owner.post('/v1/tokens', { source: `agent ${client % 5}`, vouch: true })).token)

    const acknowledged: string[] = []
    const setbacks = { unreachable: 0, unavailable: 0 }
    const work = async (client: number) => {
      const replicas = servers.map(({ url }) => clientOf(url, tokens[client]))
      let replica = client
      const deliver = async (path: string, body: object) => {
        for (let pauseMs = 100; ; pauseMs = Math.min(2 * pauseMs, 4000), replica++) {
          const target = replicas[replica % replicas.length]
          const answer = await target.send('POST', path, body).catch(() => undefined)
          if (answer?.status === 200) return
          if (answer) expect(answer.status, answer.body.error.message).toBe(503)
          // Another test's server may take the port of the one that was killed, and never answer.
          else if (doomed.child.killed && target.url === doomed.url) replicas.shift()
          setbacks[answer ? 'unavailable' : 'unreachable']++
          // A busy server refuses writes. Clients that retried at once would leave it no time to do anything else.
          await sleep(pauseMs * (0.5 + Math.random()))
        }
      }
      for (let step = 0; step < REPORTS_EACH; step++) {
        // Otherwise a run of refusals could leave every client with the replica that survives.
        replica++
        const report = reportOf(client, step)
        await deliver('/v1/check', { call: report.call })
        await deliver('/v1/record', report)
        acknowledged.push(report.call.input.command)
        // As if the answer had been lost on its way.
        if (step % 7 === 6) await deliver('/v1/record', report)
      }
    }
    const upset = async () => {
      const progress = (share: number) =>
        vi.waitUntil(() => acknowledged.length > share * CLIENTS * REPORTS_EACH, PATIENCE)
      await progress(0.25)
      await database.restart(() => vi.waitUntil(() => setbacks.unavailable > 0, PATIENCE))
      await progress(0.6)
      doomed.child.kill('SIGKILL')
    }
    await Promise.all([upset(), ...Array.from({ length: CLIENTS }, (_, client) => work(client))])

    expect(setbacks.unavailable).toBeGreaterThan(0)
    expect(setbacks.unreachable).toBeGreaterThan(0)
    const calls = await query(database.url, "select body from hardwon.events where type = 'call'")
    expect(calls.map(({ body }) => JSON.parse(body).call.input.command).sort()).toEqual(acknowledged.sort())
    expect(
      await query(database.url, 'select scope from hardwon.events group by scope having count(*) <> max(seq)'),
    ).toEqual([])

    const before = await derivedState(database.url)
    expect(before.rules.length).toBeGreaterThanOrEqual(7 * SCOPES.length)
    await survivor.owner.post('/v1/rebuild')
    expect(await derivedState(database.url)).toEqual(before)
    expect(await survivor.owner.get('/health')).toMatchObject({ status: 'ok' })
  })

  test('share their drafts and their revocations', async () => {
    const database = await startPostgres()
    onTestFinished(() => database.stop())
    const args = ['--store', database.url, '--port', '0', '--scope', 'shop']
    const [one, other] = await Promise.all([spawnServer(args), spawnServer(args)])
    const { id, token } = await one.owner.post('/v1/tokens', { source: 'planner', role: 'reviewer' })
    const stream = await fetch(`${other.url}/v1/drafts`, { headers: { authorization: `Bearer ${token}` } })
    let heard = ''
    const reading = (async () => {
      for await (const text of stream.body.pipeThrough(new TextDecoderStream())) heard += text
    })()
    await vi.waitFor(
      async () => {
        await one.owner.post('/v1/drafts', { draft: { response: 'On its way.' } })
        expect(heard).toContain('On its way.')
      },
      { timeout: 20_000 },
    )
    await one.owner.send('DELETE', `/v1/tokens/${id}`)
    expect((await clientOf(other.url, token).send('GET', '/v1/me')).status).toBe(401)
    other.child.kill('SIGTERM')
    await reading
    expect(await other.exited).toEqual([0, null])
  })
})
