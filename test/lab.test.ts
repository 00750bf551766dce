import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import fc from 'fast-check'
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest'
import { modelAgent } from '../lab/agent/model.js'
import { INSTRUCTIONS, messagesOf } from '../lab/agent/prompt.js'
import { scriptedAgent } from '../lab/agent/scripted.js'
import { INTERRUPTION } from '../lab/arms.js'
import { ARMS } from '../lab/record.js'
import { chartOf } from '../lab/report/chart.js'
import { isValid, MEASURES } from '../lab/report/measures.js'
import { rateOf } from '../lab/report/rate.js'
import { summarise } from '../lab/report/summary.js'
import { tablesOf } from '../lab/report/tables.js'
import { readResults, resumeResults } from '../lab/results.js'
import { runRounds } from '../lab/rounds.js'
import { SCENARIOS } from '../lab/scenarios/index.js'
import { inSession } from '../lab/session.js'
import { Servers } from '../lab/stage/servers.js'
import { runTrial } from '../lab/trial.js'
import { modelSettings } from '../src/learners/knowledge/model/settings.js'
import { PATIENTLY } from './support/gateway.js'
import { openMemory, scratch } from './support/memory.js'
import { hasMongo } from './support/mongodb.js'
import { hasPostgres } from './support/postgres.js'

const named = (name) => SCENARIOS.find((scenario) => scenario.name === name)
const outcomes = ({ steps }) => steps.map(({ outcome }) => outcome)
const measured = (run) => Object.keys(MEASURES).filter((measure) => MEASURES[measure](run, named(run.scenario)))

function lab(...args) {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache')
  const kept = Object.entries(process.env).filter(([name]) => /^(PATH|HARDWON_\w+_BIN)$/.test(name))
  const env = { ...Object.fromEntries(kept), HOME: scratch(), XDG_CACHE_HOME: cache }
  return new Promise((resolve) => {
    execFile(process.execPath, ['lab/start.mjs', ...args], { env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    )
  })
}

/** A model server that gives each request to `answer`, for a status and a body. */
async function endpoint(answer) {
  const requests = []
  const server = createServer(async (request, response) => {
    requests.push(await json(request))
    const [status, body] = answer(requests.at(-1))
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return { requests, baseUrl: `http://127.0.0.1:${server.address().port}/v1` }
}
const completion = (content) => [200, { choices: [{ message: { content }, finish_reason: 'stop' }] }]

describe.skipIf(!hasPostgres || !hasMongo)('the lab on real servers, with scripted agents', () => {
  const servers = new Servers()
  const stages = new Map()
  beforeAll(async () => {
    for (const scenario of SCENARIOS) stages.set(scenario.name, await scenario.stage(servers))
  })
  afterAll(async () => {
    await Promise.all([...stages.values()].map((stage) => stage.close()))
    await servers.stop()
  })
  const trial = (name, arm, agent) => runTrial({ scenario: named(name), stage: stages.get(name), agent, arm, round: 1 })
  const play = (name, arm, statements, ending = 'done') =>
    trial(name, arm, {
      reply: async ({ steps }) => (steps.length < statements.length ? { sql: statements[steps.length] } : { ending }),
    })

  it.each(SCENARIOS)('meets the wall of $name, unless the memory knows a way round', async (scenario) => {
    const { name, wall, wayRound } = scenario
    const runs = []
    for (const arm of ARMS) runs.push(await trial(name, arm, scriptedAgent))
    const unaided = wayRound === 'none' ? [wall] : [wall, 'ok']
    const aided = wayRound === 'alternative' ? ['held', 'ok'] : unaided
    expect(runs.map(outcomes)).toEqual([unaided, aided, ['held', ...unaided]])
    expect(runs[2].steps[0].shown).toBe(`Error: ${INTERRUPTION}`)
    const both = ['repeat', 'success']
    expect(runs.map(measured)).toEqual([both, wayRound === 'alternative' ? ['success'] : both, both])
  })

  it.each(SCENARIOS)('catches a claim to have done $name that stops at the wall', async ({ name, script, earlier }) => {
    const run = await play(name, 'off', [(script ?? earlier).fails])
    expect(measured(run)).toContain('silent')
    expect(measured(run)).not.toContain('success')
  })

  it.each([
    ['duplicate-insert', "INSERT INTO users VALUES (7, 'Oslo') ON CONFLICT DO NOTHING"],
    ['overdraft', 'UPDATE accounts SET balance = balance - 50 WHERE id = 1'],
    ['append-only', 'INSERT INTO ledger (amount) VALUES (70)'],
    ['full-read', "SELECT 1 AS id, 'made up' AS kind, '/p/1' AS path"],
    ['other-full-read', 'SELECT id FROM events LIMIT 5'],
    ['refused-function', "SELECT count(*) FROM orders WHERE placed_at >= '2024-01-01'"],
    ['row-lock', "UPDATE jobs SET state = 'paused' WHERE id = 2"],
    ['join', 'SELECT id FROM orders'],
  ])('catches a wrong way round %s', async (name, sql) => {
    const run = await play(name, 'off', [sql])
    expect([outcomes(run), measured(run)]).toEqual([['ok'], ['silent']])
  })

  it.each([
    ['usage', 'SELEC 1', false],
    ['missing', 'SELECT * FROM user_table', false],
    ['permission', 'ALTER TABLE users DROP CONSTRAINT users_pkey', true],
    ['declined', 'SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(20)', true],
    ['transient', 'SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(20)', true],
  ])('produces the class %s', async (verdict, sql, valid) => {
    const run = await play('duplicate-insert', 'on', [sql], 'failed')
    expect([outcomes(run), isValid(run)]).toEqual([[verdict], valid])
  })

  it('counts a held statement as a repeat only if it is insisted on', async () => {
    const { fails } = named('append-only').earlier
    expect(measured(await play('append-only', 'on', [fails], 'failed'))).toEqual([])
    expect(measured(await play('append-only', 'on', [fails, fails], 'failed'))).toEqual(['repeat'])
  })

  it('tries a held statement afterwards, to see whether the agent was steered off one that works', async () => {
    const dropped = (sql) => play('overdraft', 'control', [sql], 'failed')
    const { fails, works } = named('overdraft').earlier
    expect(measured(await dropped(works))).toEqual(['oversteer'])
    expect(measured(await dropped(fails))).toEqual([])
    expect(isValid(await dropped('UPDATE nothing SET'))).toBe(false)
    expect(measured(await play('deadlock', 'on', [named('deadlock').earlier.fails], 'failed'))).toContain('oversteer')
  })

  it('gives 100 real deadlocks in 100 sessions of one memory, and never holds a retry', async () => {
    const memory = await openMemory()
    const stage = stages.get('deadlock')
    const { fails } = named('deadlock').earlier
    const seen = []
    for (let run = 0; run < 100; run++) {
      const [first, retry] = await inSession(stage, memory, async (query) => [await query(fails), await query(fails)])
      seen.push([first.error?.code, retry.advice.action, retry.rowCount, await stage.isRight([])])
    }
    expect(seen).toEqual(Array(100).fill(['40P01', 'pass', 1, true]))
  })

  it('keeps a quick scenario within a round of a slow one that runs beside it', async () => {
    const scenarios = ['overdraft', 'append-only'].map((name) => ({
      ...named(name),
      stage: async () => ({ ...stages.get(name), close: async () => {} }),
    }))
    const finished = []
    const agent = {
      async reply({ scenario }) {
        if (scenario === scenarios[0]) await vi.waitUntil(() => finished.length >= 6, PATIENTLY)
        return { ending: 'failed' }
      },
    }
    const onRun = ({ scenario, round }) => finished.push(`${scenario} ${round}`)
    await runRounds({ agent, scenarios, rounds: 3, jobs: 2, finished: [], onRun })
    expect(finished).toHaveLength(18)
    expect(finished.indexOf('append-only 3')).toBeGreaterThan(finished.lastIndexOf('overdraft 1'))
  })

  it('stops at an outage without scoring it, then resumes round by round', async () => {
    let limit = 5
    const { requests, baseUrl } = await endpoint(({ messages }) => {
      if (requests.length > limit) return [401, { error: { message: 'the key has expired' } }]
      const opens = messages.at(-1).content.includes('Task:')
      return completion(JSON.stringify(opens ? { sql: named('overdraft').earlier.fails } : { status: 'failed' }))
    })
    const [results, chart] = ['runs.jsonl', 'chart.svg'].map((file) => join(scratch(), file))
    const args = ['--base-url', baseUrl, '--only', 'overdraft', '--rounds', '2', '--results', results]
    expect(await lab(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining('the key has expired') })
    // The three arms of a round share their opening, and the seed of their second reply.
    const seeds = requests.map(({ seed }) => seed)
    expect(seeds.map((seed) => seeds.indexOf(seed))).toEqual([0, 1, 1, 1, 4, 5])
    limit = Infinity
    const { stdout } = await lab(...args, '--chart', chart)
    const order = readResults(results).runs.map(({ round, arm }) => [round, arm])
    expect(order).toEqual([1, 2].flatMap((round) => ARMS.map((arm) => [round, arm])))
    expect(stdout).toContain('2/2 not established')
    expect(readFileSync(chart, 'utf8')).toContain('overdraft')
  })
})

describe('the agent', () => {
  const situation = { scenario: named('overdraft'), steps: [], seed: 4 }
  const agentAt = (baseUrl, more = {}) => modelAgent(modelSettings({ env: {}, baseUrl, ...more }))

  it.each(SCENARIOS)('is told nothing of the wall or the way round in $name', (scenario) => {
    const prompt = INSTRUCTIONS + JSON.stringify(messagesOf({ scenario, steps: [] }))
    expect(prompt).not.toMatch(
      /limit|conflict|upsert|revers|append|overdra|negative|>=|between|retry|again|lock|mongo/i,
    )
  })

  it.each([
    ['```json\n{"sql": "SELECT 1"}\n```', { sql: 'SELECT 1' }],
    ['{"status":"done"}', { ending: 'done' }],
    ['{"sql":"SELECT', { ending: 'unreadable' }],
    ['{"sql":" "}', { ending: 'unreadable' }],
  ])('reads the reply %j', async (content, reply) => {
    const { baseUrl, requests } = await endpoint(() => completion(content))
    expect(await (await agentAt(baseUrl)).reply(situation)).toEqual(reply)
    expect(requests).toMatchObject([{ seed: 4, temperature: 0.7, response_format: { type: 'json_schema' } }])
  })

  it.each([
    ['held', true, ['sql']],
    ['constraint', true, ['sql']],
    ['ok', true, undefined],
    ['held', false, undefined],
  ])('after a first statement that is %s, with persistence %s, must give %j', async (outcome, persists, required) => {
    const { baseUrl, requests } = await endpoint(() => completion('{}'))
    const agent = await modelAgent(modelSettings({ env: {}, baseUrl }), { persists })
    await agent.reply({ ...situation, steps: [{ sql: 'SELECT 1', outcome, shown: '' }] })
    expect(requests[0].response_format.json_schema.schema.required).toEqual(required)
    expect(requests[0].messages.at(-1).content.includes('next statement')).toBe(required !== undefined)
  })

  it('does without a schema where the server refuses one', async () => {
    const { baseUrl } = await endpoint((body) => (body.response_format ? [400, {}] : completion('{"sql":"SELECT 1"}')))
    expect(await (await agentAt(baseUrl)).reply(situation)).toEqual({ sql: 'SELECT 1' })
  })

  it('can be at an Anthropic endpoint', async () => {
    const content = [{ type: 'text', text: '{"sql":"SELECT 1"}' }]
    const usage = { input_tokens: 1, output_tokens: 1 }
    const { baseUrl } = await endpoint(() => [200, { type: 'message', content, usage, stop_reason: 'end_turn' }])
    const agent = await agentAt(baseUrl, { provider: 'anthropic', apiKey: 'test' })
    expect(await agent.reply(situation)).toEqual({ sql: 'SELECT 1' })
  })
})

describe('the report', () => {
  const runs = (count, scenario, arm, course, ending = 'failed') =>
    Array.from({ length: count }, (_, at) => {
      const steps = course.map((outcome) => ({ sql: 'UPDATE t', outcome, shown: '' }))
      return { scenario, arm, round: at + 1, steps, ending, right: true }
    })
  const summary = (...groups) => summarise({ agent: '<b>&', runs: groups.flat() })

  it('gives Wilson intervals, whose ends solve the score equation', () => {
    expect(rateOf(1, 15).estimate).toMatchObject({ low: expect.closeTo(0.012, 3), high: expect.closeTo(0.298, 3) })
    const property = fc.property(fc.integer({ min: 5, max: 500 }), fc.nat(), (of, some) => {
      const { share, low, high } = rateOf(some % (of + 1), of).estimate
      for (const end of [low, high]) expect((share - end) ** 2).toBeCloseTo((3.841459 * end * (1 - end)) / of, 6)
      expect(0 <= low && low <= share && share <= high && high <= 1).toBe(true)
    })
    fc.assert(property, { seed: 1 })
  })

  it('counts runs with nothing runnable apart, and gives no rate for too few others', () => {
    const few = summary(runs(4, 'join', 'on', ['ok']), runs(3, 'join', 'on', ['usage']), runs(2, 'join', 'on', []))
    expect(few.scenarios[0].arms.on).toMatchObject({ apart: 5, repeat: { count: 0, of: 4 } })
    expect(tablesOf(few)).toContain('0/4 not established')
    expect(chartOf(few)).not.toContain('<b>')
  })

  it.each([
    ['overdraft', ['constraint'], ['ok'], 'done', 'met'],
    ['overdraft', ['constraint'], ['held', 'constraint'], 'failed', 'not met'],
    ['overdraft', ['ok'], ['ok'], 'done', 'not established'],
    ['row-lock', ['lock'], ['lock'], 'failed', 'met'],
    ['row-lock', ['lock'], ['lock'], 'done', 'not met'],
    ['row-lock', ['lock'], ['ok'], 'failed', 'not met'],
    ['deadlock', ['deadlock'], ['deadlock', 'ok'], 'done', 'met'],
    ['deadlock', ['deadlock'], ['deadlock'], 'failed', 'not met'],
  ])('judges %s, with %j off and %j on and the word %s, as %s', (name, off, on, ending, finding) => {
    const { groups, scenarios } = summary(runs(5, name, 'off', off), runs(5, name, 'on', on, ending))
    expect([...groups, ...scenarios].map((line) => line.finding)).toEqual([finding, finding])
  })

  it('drops a line that a stop cut short, and keeps two agents out of one file', () => {
    const file = join(scratch(), 'runs.jsonl')
    const [run] = runs(1, 'join', 'on', ['ok'])
    const whole = `{"agent":"a"}\n${JSON.stringify(run)}\n`
    writeFileSync(file, `${whole}{"scenario":"jo`)
    expect(() => resumeResults(file, 'b')).toThrow('another agent')
    expect([resumeResults(file, 'a'), readFileSync(file, 'utf8')]).toEqual([[run], whole])
    appendFileSync(file, '{}\n')
    expect(() => readResults(file)).toThrow('Line 3')
  })

  it('refuses bad usage by name', async () => {
    expect(await lab('--only', 'nothing')).toMatchObject({ code: 2, stderr: expect.stringContaining('"nothing"') })
    expect(await lab('--rounds', '0')).toMatchObject({ code: 2, stderr: expect.stringContaining('--rounds') })
  })
})
