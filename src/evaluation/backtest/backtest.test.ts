import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { callOf, type Happening, onDay, repository, sessionLog } from '../../../test/support/backtest.js'
import { checkoutWith, writeTree } from '../../../test/support/checkout.js'
import { startServer } from '../../../test/support/http.js'
import { openMemory, runs, scratch } from '../../../test/support/memory.js'
import { clientHome, openRemote } from '../../../test/support/remote.js'
import { HIDDEN, PASSWORD } from '../../../test/support/secrets.js'
import type { Binding } from '../../events/bindings.js'
import { learn } from '../../integrations/transcripts/learn.js'
import { backtest } from './index.js'
import { previewBacktests } from './preview.js'

const LINT = 'Run `make lint` and `make test` before committing.'
const EDIT = { edit: 'src/cart.ts' }
const COMMIT = 'git commit -am Change'
const check = (binding: object) => ({ type: 'check', ...binding }) as Binding

/** A folder with a log for each session. The first is on the first day, and so on. */
function logsOf(cwd: string, sessions: Happening[][], folder = scratch()) {
  const logs = sessions.map((session, at) => [`s${at + 1}.jsonl`, sessionLog(cwd, `s${at + 1}`, at + 1, session)])
  return writeTree(folder, Object.fromEntries(logs))
}

/** The result of a binding that no memory has. */
async function tryBinding(binding: object, sessions: Happening[][]) {
  const cwd = checkoutWith({})
  const drafts = [{ id: 'draft', bindings: [check(binding)] }]
  return (await backtest(await openMemory({ cwd }), logsOf(cwd, sessions), { cwd, drafts })).rules[0]
}

describe('a rule in an instruction file', () => {
  async function project(memory?: Awaited<ReturnType<typeof openMemory>>) {
    const { top: cwd, commit } = repository()
    commit(2, { 'AGENTS.md': `${LINT}\n` })
    memory ??= await openMemory({ cwd })
    await memory.ingestInstructions({ file: 'AGENTS.md', text: `${LINT}\n` })
    const logs = logsOf(cwd, [
      [EDIT, COMMIT],
      [EDIT, 'make lint', 'make test', COMMIT, EDIT, 'make test', `git add . && DB_PASSWORD=${PASSWORD} ${COMMIT}`],
      [EDIT, { fail: 'make lint' }, COMMIT],
    ])
    return { cwd, memory, logs }
  }

  it('is counted from its commit, with the calls and their places, and nothing is stored', async () => {
    const { cwd, memory, logs } = await project()
    const before = await memory.status()
    const tested = await backtest(memory, logs, { cwd })
    expect(tested).toMatchObject({ sessions: 3, calls: 12 })
    expect(tested.rules).toMatchObject([
      {
        text: LINT,
        since: { at: onDay(2), by: 'commit' },
        cameUp: 3,
        broken: 2,
        sessions: 2,
        earlier: { cameUp: 1, held: 1 },
        skipped: [
          { step: '`make lint`', times: 2 },
          { step: '`make test`', times: 1 },
        ],
        breaches: [
          { file: join(logs, 's3.jsonl'), call: COMMIT, owed: [{ why: 'failed' }, { why: 'missing' }] },
          { line: 13, command: `DB_PASSWORD=${HIDDEN} ${COMMIT}`, owed: [{ why: 'stale' }] },
        ],
      },
    ])
    expect(JSON.stringify(tested)).not.toContain(PASSWORD)
    expect((await memory.status()).events).toBe(before.events)
  })

  it('keeps its date when other bindings are tried for it', async () => {
    const { cwd, memory, logs } = await project()
    const [{ id = '' } = {}] = await memory.knowledge({ status: 'candidate' })
    const tryDraft = (binding: object) => backtest(memory, logs, { cwd, drafts: [{ id, bindings: [check(binding)] }] })
    expect((await tryDraft({ when: 'git commit', passed: 'make test' })).rules).toMatchObject([
      { id, cameUp: 3, broken: 1, earlier: { held: 1 } },
    ])
    await expect(tryDraft({ passed: 'make test' })).rejects.toThrow('`when` is missing')
    await expect(backtest(memory, logs, { cwd, ids: ['absent'] })).rejects.toThrow('has the id absent')
  })

  it('is tried for a memory on a server too', async () => {
    clientHome()
    const { cwd, memory, logs } = await project(await openRemote(await startServer()))
    expect((await backtest(memory, logs, { cwd })).rules).toMatchObject([{ cameUp: 3, broken: 2 }])
  })
})

it('a rule that was said counts from then, and shows the call that led to it', async () => {
  const cwd = checkoutWith({})
  const memory = await openMemory({ cwd })
  const logs = logsOf(cwd, [['npm install', { user: 'Always use pnpm instead of npm.' }, 'pnpm install']])
  await learn(memory, logs)
  expect((await backtest(memory, logs, { cwd })).rules).toMatchObject([
    {
      since: { at: onDay(1, 20), by: 'said' },
      cameUp: 1,
      broken: 0,
      breaches: [{ call: 'npm install', earlier: true }],
    },
  ])
})

it("a rule of the rules file is tried on the project's own sessions, and sees the text of edits", async () => {
  const entry = `id = "debug"\nquote = "No debugger."\nbindings = [{ when = { change = "*.ts", code = 'debugger' } }]`
  const cwd = checkoutWith({ '.hardwon/rules.toml': `version = 1\n[[rules]]\n${entry}\n` })
  const session = [{ ...EDIT, text: 'debugger' }, { ...EDIT, text: '// debugger' }, { edit: 'notes.md' }]
  const other = checkoutWith({}, undefined, 'blog')
  const logs = writeTree(logsOf(cwd, [session]), { 'other.jsonl': sessionLog(other, 'other', 1, session) })
  const memory = await openMemory({ cwd, scope: undefined, probes: true })
  expect(await backtest(memory, logs, { cwd })).toMatchObject({
    rules: [{ id: 'debug', cameUp: 2, broken: 1 }],
    leftOut: { elsewhere: 3 },
  })
})

it("a subagent's step counts for its session, and a copied log counts once", async () => {
  const cwd = checkoutWith({})
  const main = sessionLog(cwd, 's', 1, [EDIT, COMMIT, EDIT, COMMIT])
  const helper = { isSidechain: true, agentId: 'a1', timestamp: onDay(1, 15) }
  const logs = writeTree(scratch(), {
    's.jsonl': main,
    'resumed.jsonl': main.replaceAll('"sessionId":"s"', '"sessionId":"t"'),
    's/subagents/agent-a1.jsonl': sessionLog(cwd, 's', 1, ['make lint'], helper),
  })
  const drafts = [{ id: 'lint', bindings: [check({ when: 'git commit', passed: 'make lint' })] }]
  expect((await backtest(await openMemory({ cwd }), logs, { cwd, drafts })).rules).toMatchObject([
    { cameUp: 2, broken: 1, sessions: 1 },
  ])
})

describe('too broad', () => {
  const sessions = (length: number, ...session: Happening[]) => Array.from({ length }, () => session)

  it('is a step that is never taken, but not one that is mostly skipped', async () => {
    const rule = { when: 'git commit', passed: 'make lint' }
    const skipping = sessions(4, EDIT, COMMIT, EDIT, COMMIT, EDIT, COMMIT)
    expect(await tryBinding(rule, skipping)).toMatchObject({ broken: 12, tooBroad: true })
    expect(await tryBinding(rule, [...skipping, [EDIT, 'make lint', COMMIT]])).toMatchObject({ tooBroad: false })
    expect(await tryBinding(rule, [skipping.flat()])).toMatchObject({ broken: 12, tooBroad: false })
  })

  it('is a ban on everyday work, but not one that a few sessions kept breaking', async () => {
    const stashing = sessions(3, ...Array(4).fill('git stash'))
    const rule = { when: 'git stash' }
    expect(await tryBinding(rule, [...stashing, ['ls']])).toMatchObject({ tooBroad: true })
    expect(await tryBinding(rule, [...stashing, ...sessions(10, 'ls')])).toMatchObject({ broken: 12, tooBroad: false })
    const editing = sessions(4, EDIT, EDIT, EDIT, { edit: 'docs/a.md' })
    expect(await tryBinding({ when: { change: 'src' } }, editing)).toMatchObject({ cameUp: 16, tooBroad: true })
  })
})

it('a preview reads only logs that were learned from, and follows an edit', async () => {
  const { home } = clientHome({ CLAUDE_CONFIG_DIR: '', CODEX_HOME: '', GEMINI_CLI_HOME: '', XDG_CONFIG_HOME: '' })
  const cwd = checkoutWith({})
  const memory = await openMemory({ cwd, scope: undefined, probes: true })
  const logs = logsOf(cwd, Array(2).fill([EDIT, 'make test', COMMIT]), join(home, '.claude/projects/shop'))
  await memory.ingestInstructions({ file: 'AGENTS.md', text: LINT })
  const items = await memory.knowledge({ status: 'candidate' })
  const resultsOf = async () => (await Promise.all(items.map(await previewBacktests(memory, items, cwd)))).flat()
  expect(await resultsOf()).toEqual([])
  await learn(memory, join(logs, 's1.jsonl'))
  expect(await resultsOf()).toMatchObject([{ broken: 1, read: { sessions: 1 } }])

  const preview = await previewBacktests(memory, items, cwd)
  const bindings = [check({ when: 'git commit', passed: 'make test' })]
  expect(await preview(await memory.review(items[0]?.id ?? '', 'edit', { bindings }))).toMatchObject([
    { cameUp: 1, broken: 0 },
  ])
})

it('counts just what a live memory would have held', async () => {
  const bindings = [
    { when: 'git commit', passed: 'make lint' },
    { when: 'finish', after: { change: '*.sql' }, passed: 'make gen' },
    { when: 'npm', instead: 'pnpm' },
    { when: 'git push', asked: true },
    { when: { change: '*.ts', code: 'debugger' } },
  ].map(check)
  const call = fc.constantFrom<Parameters<typeof callOf>[1]>(
    ...[EDIT, { ...EDIT, text: 'debugger' }, { edit: 'db/a.sql' }, { edit: 'notes.md' }, { fail: 'make lint' }],
    ...[COMMIT, `make lint && ${COMMIT}`, `make lint; ${COMMIT}`, 'make lint', 'make gen', 'npm ci', 'git push'],
  )
  const turn = fc.tuple(fc.constantFrom('Fix the cart.', 'Push it.'), fc.array(call, { minLength: 1, maxLength: 6 }))
  const cwd = checkoutWith({})
  const property = fc.asyncProperty(fc.array(turn, { minLength: 2, maxLength: 4 }), async (turns) => {
    const memory = await openMemory({ cwd, probes: true })
    // A strict rule holds a repeat too, and a backtest counts each.
    for (const [at, binding] of bindings.entries())
      await memory.remember({ text: `Rule ${at}.`, bindings: [binding], strict: true })
    const happenings = turns.flatMap(([user, calls]) => [{ user }, ...calls, { reply: 'Done.' }])
    const held = new Set<string>()
    for (const [index, each] of happenings.entries()) {
      const where = { session: 's1', cwd, at: onDay(1, 10 * (index + 1)) }
      if (typeof each === 'object' && 'user' in each) await memory.ingest([{ ...where, role: 'user', text: each.user }])
      else if (typeof each === 'object' && 'reply' in each) {
        if ((await memory.finish(where)).action === 'hold') held.add(where.at)
      } else {
        const { ok, ...request } = callOf(cwd, each)
        const { action, message } = await memory.check({ ...where, ...request })
        if (action === 'hold' && message?.includes('Rule ')) held.add(where.at)
        await memory.record({ ...where, ...request }, { ok, output: ok ? '' : 'Exit code 1' })
      }
    }
    const { rules } = await backtest(memory, logsOf(cwd, [happenings]), { cwd })
    expect(new Set(rules.flatMap(({ breaches }) => breaches.map(({ at }) => at)))).toEqual(held)
  })
  await fc.assert(property, { seed: 7, numRuns: runs(8) })
})
