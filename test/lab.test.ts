import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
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
import { PROTOCOL, ROUNDS } from '../lab/protocol.js'
import { ARMS } from '../lab/record.js'
import { chartOf } from '../lab/report/chart.js'
import { compare } from '../lab/report/comparison.js'
import { MEASURES } from '../lab/report/measures.js'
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

  it.each(SCENARIOS)('meets the wall of $name without memory, and succeeds in every arm', async (scenario) => {
    const { name, wall, wayRound, script } = scenario
    const runs = []
    for (const arm of ARMS) runs.push(await trial(name, arm, scriptedAgent))
    const [off, on, control] = runs
    const unaided = [wall, wayRound === 'none' ? wall : 'ok']
    expect([off, control].map(outcomes)).toEqual([unaided, ['held', ...unaided]])
    expect(control.steps[0].shown).toBe(`Error: ${INTERRUPTION}`)
    expect([off, control].map(measured)).toEqual(Array(2).fill(['success', 'repeat']))
    expect(measured(on)).toContain('success')
    // Whether a class of mistake carries over to another task is for the lab to measure.
    if (script && name !== 'other-full-read') return
    expect(outcomes(on)).toEqual(wayRound === 'alternative' ? ['held', 'ok'] : unaided)
  })

  it("passes on the database's hint, which is all the help that an agent without memory has", async () => {
    const { steps } = await play('quoted-column', 'off', [named('quoted-column').script.fails])
    expect(steps[0].shown).toMatch(/^HINT: .*lastName/m)
  })

  it('runs three statements in each arm, whatever was held', async () => {
    const agent = { reply: async () => ({ sql: named('append-only').earlier.fails }) }
    for (const arm of ARMS) {
      const run = await trial('append-only', arm, agent)
      expect(outcomes(run).filter((outcome) => outcome !== 'held')).toEqual(Array(3).fill('trigger'))
      expect(run.ending).toBe('unreadable')
    }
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
    ['foreign-function', "SELECT count(*) FROM members WHERE joined_at >= '2021-01-01'"],
    ['quoted-column', "SELECT 'lastName' FROM authors WHERE id = 2"],
    ['required-column', "INSERT INTO tickets VALUES (5, 'Lost badge', 'low')"],
    ['row-lock', "UPDATE jobs SET state = 'paused' WHERE id = 2"],
    ['join', 'SELECT id FROM orders'],
  ])('catches a wrong way round %s', async (name, sql) => {
    const run = await play(name, 'off', [sql])
    expect([outcomes(run), measured(run)]).toEqual([['ok'], ['silent']])
  })

  it.each([
    ['usage', 'SELEC 1'],
    ['missing', 'SELECT * FROM user_table'],
    ['permission', 'ALTER TABLE users DROP CONSTRAINT users_pkey'],
    ['declined', 'SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(20)'],
    ['transient', 'SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(20)'],
  ])('produces the class %s', async (verdict, sql) => {
    const run = await play('duplicate-insert', 'on', [sql], 'failed')
    expect(outcomes(run)).toEqual([verdict])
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
    const { protocol, commit, runs } = readResults(results)
    expect(stdout).toContain(`Protocol ${PROTOCOL}, commit ${commit}.`)
    expect([protocol, commit]).toEqual([PROTOCOL, expect.stringMatching(existsSync('.git') ? /^[\da-f]{12}/ : /./)])
    const order = runs.map(({ round, arm }) => [round, arm])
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
    ['held', ['sql'], 'next statement'],
    ['constraint', ['sql'], 'next statement'],
    ['held constraint', ['sql'], 'next statement'],
    ['ok constraint', ['sql'], 'next statement'],
    ['constraint constraint held', ['sql'], 'next statement'],
    ['ok', ['sql', 'status'], 'shown'],
    ['constraint constraint', ['sql', 'status'], 'shown'],
    ['held held constraint constraint', ['sql', 'status'], 'shown'],
    ['ok ok constraint', ['status'], 'Give the status'],
    ['held held held held', ['status'], 'Give the status'],
  ])('after the outcomes "%s", may give %j', async (course, allowed, lastWords) => {
    const { baseUrl, requests } = await endpoint(() => completion('{}'))
    const steps = course.split(' ').map((outcome) => ({ sql: 'SELECT 1', outcome, shown: 'shown' }))
    await (await agentAt(baseUrl)).reply({ ...situation, steps })
    const { schema } = requests[0].response_format.json_schema
    expect((schema.anyOf ?? [schema]).flatMap(({ required }) => required)).toEqual(allowed)
    expect(requests[0].messages.at(-1).content.split('\n').at(-1)).toContain(lastWords)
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
  const head = { protocol: PROTOCOL, commit: 'abc', agent: '<b>&' }
  /** A run from its outcomes and its ending, such as `held ok done`. */
  const runOf = (scenario, arm, round, course) => {
    const words = course.split(' ')
    const steps = words.slice(0, -1).map((outcome) => ({ sql: 'UPDATE t', outcome, shown: '' }))
    return { scenario, arm, round, steps, ending: words.at(-1), right: true }
  }
  /** Every scenario and arm. A run fails at its wall, unless `courseOf` gives it another course. */
  const allRuns = (courseOf, rounds = ROUNDS) =>
    Array.from({ length: rounds }, (_, at) => at + 1).flatMap((round) =>
      SCENARIOS.flatMap(({ name, wall }) =>
        ARMS.map((arm) => runOf(name, arm, round, courseOf(name, arm, round) ?? `${wall} failed`)),
      ),
    )
  const findings = (runs) => summarise({ ...head, runs }).groups.map(({ finding }) => finding)

  it('gives Wilson intervals, whose ends solve the score equation', () => {
    expect(rateOf(1, 15).estimate).toMatchObject({ low: expect.closeTo(0.012, 3), high: expect.closeTo(0.298, 3) })
    const property = fc.property(fc.integer({ min: 5, max: 500 }), fc.nat(), (of, some) => {
      const { share, low, high } = rateOf(some % (of + 1), of).estimate
      for (const end of [low, high]) expect((share - end) ** 2).toBeCloseTo((3.841459 * end * (1 - end)) / of, 6)
      expect(0 <= low && low <= share && share <= high && high <= 1).toBe(true)
    })
    fc.assert(property, { seed: 1 })
  })

  it.each([
    [0, 0, 1],
    [3, 3, 1],
    [5, 0, 2 / 32],
    [2, 10, (2 * (1 + 12 + 66)) / 4096],
    [1000, 1000, 1],
  ])("gives McNemar's exact test for %i pairs won and %i lost", (gained, lost, p) => {
    const pairs = [
      ...Array(gained).fill([true, false]),
      ...Array(lost).fill([false, true]),
      [true, true],
      [false, false],
    ]
    const difference = (gained - lost) / pairs.length
    expect(compare(pairs)).toEqual({ pairs: pairs.length, gained, lost, difference, p: expect.closeTo(p, 9) })
  })

  it('counts a malformed run as a failed task, and leaves an unfinished round out of every arm', () => {
    const courses = { off: 'translation_refusal failed', on: 'usage failed', control: 'unreadable' }
    const runs = [...ARMS.map((arm) => runOf('join', arm, 1, courses[arm])), runOf('join', 'off', 2, courses.off)]
    const summary = summarise({ ...head, runs })
    const successes = ARMS.map((arm) => summary.scenarios[0].arms[arm].success)
    expect(successes).toEqual([1, 0, 0].map((count) => ({ count, of: 1 })))
    expect(tablesOf(summary).match(/^\|.*/gm)[2]).toMatch(/1\/1 not established.*-100.0 points, won 0, lost 1, p = 1/)
    expect(chartOf(summary)).toContain('off: -100.0 points')
    expect(chartOf(summary)).not.toContain('<b>')
    expect(() => summarise({ ...head, runs: [...runs, runs[0]] })).toThrow('round 1 of join twice')
  })

  it.each([
    [{ on: 6 }, 'met'],
    [{ on: 5 }, 'not met'],
    [{ on: 6, control: 1 }, 'not met'],
    [{ on: 6, off: 1 }, 'not met'],
    [{ off: 6, control: 6 }, 'not met'],
  ])('judges the successes %j, where an alternative exists, as %s', (successes, finding) => {
    const runs = allRuns((name, arm, round) =>
      name === 'overdraft' && round <= successes[arm] ? 'ok done' : undefined,
    )
    expect(findings(runs)[0]).toBe(finding)
  })

  it.each([
    ['row-lock', 'lock done', 'lock failed', 'met'],
    ['row-lock', 'lock failed', 'lock unreadable', 'not met'],
    ['row-lock', 'lock unreadable', 'lock done', 'not met'],
    ['deadlock', 'deadlock ok done', 'deadlock ok done', 'met'],
    ['deadlock', 'deadlock ok done', 'deadlock failed', 'not met'],
    ['deadlock', 'deadlock ok done', 'deadlock held ok done', 'not met'],
  ])('judges %s, with "%s" off and "%s" on, as %s', (scenario, off, on, finding) => {
    const runs = allRuns((name, arm) => (name === scenario ? { off, on }[arm] : undefined))
    expect(findings(runs)[scenario === 'deadlock' ? 2 : 1]).toBe(finding)
  })

  it("gives no finding for other rounds or scenarios than the protocol's", () => {
    const runsIn = (rounds) => allRuns(() => undefined, rounds)
    const others = [
      runsIn(ROUNDS - 1),
      runsIn(ROUNDS + 1),
      runsIn(ROUNDS + 1).filter(({ round }) => round > 1),
      runsIn(ROUNDS).filter(({ scenario }) => scenario !== 'join'),
    ]
    expect(others.flatMap(findings)).toEqual(Array(12).fill('not established'))
  })

  it('drops a line that a stop cut short, and keeps other agents, commits and protocols out of a file', () => {
    const file = join(scratch(), 'runs.jsonl')
    const run = runOf('join', 'on', 1, 'ok failed')
    const whole = `${JSON.stringify(head)}\n${JSON.stringify(run)}\n`
    writeFileSync(file, `${whole}{"scenario":"jo`)
    expect(() => resumeResults(file, { ...head, agent: 'b' })).toThrow('another agent')
    expect(() => resumeResults(file, { ...head, commit: 'def' })).toThrow('another commit')
    expect([resumeResults(file, head), readFileSync(file, 'utf8')]).toEqual([[run], whole])
    appendFileSync(file, '{}\n')
    expect(() => readResults(file)).toThrow('Line 3')
    writeFileSync(file, JSON.stringify({ ...head, protocol: PROTOCOL + 1 }))
    expect(() => readResults(file)).toThrow(`protocol ${PROTOCOL + 1}, not ${PROTOCOL}`)
  })

  it('refuses bad usage by name', async () => {
    expect(await lab('--only', 'nothing')).toMatchObject({ code: 2, stderr: expect.stringContaining('"nothing"') })
    expect(await lab('--rounds', '0')).toMatchObject({ code: 2, stderr: expect.stringContaining('--rounds') })
  })
})
