// The SDK starts a real Claude Code, with an empty home, which talks to the scripted model.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { test } from 'node:test'
import { query } from '@anthropic-ai/claude-agent-sdk'
import { learn } from 'hardwon'
import { withHardwon } from 'hardwon/claude-agent-sdk'
import { HOSTS } from '../hosts/hosts.mjs'
import { END_TURN, startModel } from '../hosts/model.mjs'
import { writeFiles } from '../hosts/user.mjs'
import { HOLD, keepRule, NOTE, openMemory, outcomes } from './support.mjs'

const [BAD, GOOD] = ['pyhton app.py', 'python3 app.py']
const times = (request, pattern) => request.split(pattern).length - 1

async function application(t) {
  const model = await startModel()
  t.after(model.close)
  const home = mkdtempSync(join(tmpdir(), 'home-'))
  const cwd = join(home, 'my project')
  writeFiles(home, { 'bin/python3': '#!/bin/sh\n', 'my project/app.py': '' })
  const store = join(home, 'memory.db')
  const env = {
    HOME: home,
    PATH: `${home}/bin:${process.env.PATH}`,
    HARDWON_STORE: store,
    ...HOSTS['claude-code'].env(model.url),
  }
  execFileSync('git', ['init', '--quiet'], { cwd, env })
  const memory = await openMemory(t, { store, cwd, scope: undefined, probes: true })
  /** Returns the last request to the model, which has the whole conversation. */
  async function run(steps, { prompt = 'Run it.', options, change = (wrapped) => wrapped, ...own } = {}) {
    const requests = model.play(steps)
    const wrapped = withHardwon({ cwd, env, allowedTools: ['Bash'], ...own }, { memory, ...options })
    for await (const message of query({ prompt, options: change(wrapped) }))
      if (message.type === 'result') assert.equal(message.subtype, 'success')
    assert.equal(requests.length, steps.length + 1)
    return requests.at(-1)
  }
  const init = () =>
    execFileSync(
      process.execPath,
      [resolve('dist/cli/bin.cjs'), 'init', '--host', 'claude-code', '--yes', '--no-learn'],
      { cwd, env },
    )
  // A turn this short may end before its transcript is written.
  const verdicts = () =>
    learn(memory, [join(home, '.claude/projects')]).then(async () => (await memory.status()).verdicts)
  return { memory, run, init, verdicts }
}

test('one query teaches the next, whose repeat runs and gets a note', async (t) => {
  const { memory, run } = await application(t)
  assert.doesNotMatch(await run([BAD, GOOD]), /Hardwon (held|note)/)
  const heard = []
  const hooks = { PreToolUse: [{ hooks: [async () => heard.push('own') && {}] }] }
  const last = await run([BAD, BAD], { hooks, options: { onAdvice: ({ action }) => heard.push(action) } })
  assert.deepEqual([times(last, HOLD), times(last, NOTE)], [1, 1])
  assert.deepEqual(heard.sort(), ['hold', 'note', 'own', 'own'])
  assert.deepEqual(await outcomes(memory), ['repeated predicted'])
})

test("written rules follow the user's prompt, and hold the end of a turn once", async (t) => {
  const { memory, run } = await application(t)
  await keepRule(memory, { when: 'git stash', asked: true })
  assert.match(await run(['git stash']), /Hardwon held this call/)
  assert.doesNotMatch(await run(['git stash'], { prompt: 'Please run git stash.' }), /Hardwon held/)
  await keepRule(memory, { when: 'finish', after: { change: '*.py' }, passed: GOOD })
  assert.match(await run(['touch new.py', END_TURN, GOOD]), /Hardwon held the end of this turn/)
  assert.equal((await outcomes(memory)).at(-1), 'obeyed passed')
})

test('a call that is refused, or whose arguments are, teaches nothing about its command', async (t) => {
  const { run, verdicts } = await application(t)
  const canUseTool = async () => ({ behavior: 'deny', message: 'touch: not on a Friday' })
  await run(['touch a.py'], { allowedTools: [], permissionMode: 'default', canUseTool })
  const deny = { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: 'Not today.' }
  await run(['touch b.py'], { hooks: { PreToolUse: [{ hooks: [async () => ({ hookSpecificOutput: deny })] }] } })
  await run(['touch c.py'], { allowedTools: [], permissionMode: 'dontAsk' })
  assert.deepEqual(await verdicts(), { declined: 3 })
  await run([{ name: 'Bash', input: { command: ['not', 'text'] } }])
  assert.deepEqual(await verdicts(), { declined: 4 })
})

test('shadow mode shows the model nothing, and logs what it would have held', async (t) => {
  const { memory, run } = await application(t)
  await run([BAD, BAD.replace('app', 'other'), GOOD], { options: { shadow: true } })
  await keepRule(memory, { when: 'finish', after: { change: '*.py' }, passed: 'make test' })
  assert.doesNotMatch(await run([BAD, 'touch new.py'], { options: { shadow: true } }), /hardwon(>| why)/i)
  assert.deepEqual((await outcomes(memory)).slice(-2), ['shadow predicted', 'shadow'])
  assert.equal((await memory.log()).outcomes.held, 0)
})

test('a call that a command hook sees too is held once and counted once', async (t) => {
  const { memory, run, init, verdicts } = await application(t)
  init()
  const change = (wrapped) => ({ ...wrapped, env: { ...wrapped.env, HARDWON_IN_PROCESS: undefined } })
  await run([BAD, GOOD], { change })
  assert.match(await run([BAD], { change: (wrapped) => ({ ...change(wrapped), hooks: {} }) }), HOLD)
  assert.match(await run([BAD, BAD], { change }), HOLD)
  assert.deepEqual(await outcomes(memory), ['pending', 'repeated predicted'])
  assert.deepEqual(await verdicts(), { missing: 2, ok: 1, declined: 2 })
})

test('the hooks that init installed stay silent', async (t) => {
  const { memory, run, init } = await application(t)
  init()
  await keepRule(memory, { when: 'finish', after: { change: '*.py' }, passed: GOOD })
  await run([BAD, GOOD, 'touch a.py', END_TURN, GOOD])
  assert.deepEqual(await outcomes(memory), ['obeyed passed'])
  assert.doesNotMatch(await run([BAD], { options: { shadow: true } }), /hardwon(>| why)/i)
})

test('calls run though the store never opens, or never answers', async (t) => {
  const { run } = await application(t)
  for (const broken of [() => Promise.reject(new Error('no store')), () => new Promise(() => {})]) {
    const errors = []
    const options = { memory: broken(), onError: (error) => errors.push(error) }
    assert.match(await run(['echo $((6 * 7))th'], { options }), /42th/)
    assert.notEqual(errors.length, 0)
  }
})
