// A hook on the largest store as a multiple of `node -e 0`, by wall clock, with the runs interleaved.
import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { copyOfStore, sizesFor } from './fixtures.mjs'
import { BIN, count, duration, inScratchFolder, median } from './support.mjs'
import { SCOPE } from './workload.mjs'

/** These fill the code cache. */
export const WARM_UPS = 2
const TARGET = 'at most 1.7'
export const HOOK = [process.execPath, BIN, 'hook', 'claude-code']

export const event = (hook_event_name, command, n, fields) => ({
  hook_event_name,
  tool_name: 'Bash',
  tool_input: { command },
  tool_use_id: `t${n} ${command}`,
  ...fields,
})
const passes = (n) => event('PreToolUse', `npm test -- part${n} | tail -5`, n)
const held = (n) => event('PreToolUse', 'frob --all', n, { session_id: `s${n}` })
const worked = (command, n) => event('PostToolUse', command, n, { tool_response: { stdout: '12 tests passed' } })
const failed = (n) =>
  event('PostToolUseFailure', 'frob --all', n, { error: 'Exit code 127\nbash: frob: command not found' })

export const fixtures = ({ quick }) => [`events:${sizesFor(quick).events.at(-1)}`]

export function run({ quick }) {
  return inScratchFolder(async (home) => {
    const size = sizesFor(quick).events.at(-1)
    const start = starter(home, await copyOfStore('events', size, home))
    start([process.execPath, BIN, 'init', '--yes', '--host', 'claude-code'])
    const { hooks } = JSON.parse(readFileSync(join(home, '.claude/settings.json'), 'utf8'))
    const installed = ['/bin/sh', '-c', hooks.PreToolUse[0].hooks[0].command]
    for (const payload of [failed(-1), worked('frob3 --all', -1)]) start(HOOK, payload)

    const cases = [
      ['node -e 0', [process.execPath, '-e', '0'], () => undefined, ''],
      ['before a call that passes', HOOK, passes, '{}'],
      ['the same, as installed', installed, passes, '{}'],
      ['before a call that is held', HOOK, held, 'deny'],
      ['after a success', HOOK, (n) => worked(`npm test -- part${n} | tail -5`, n), '{}'],
      ['after a failure', HOOK, failed, 'Hardwon note'],
      ['at the start of a session', HOOK, () => ({ hook_event_name: 'SessionStart' }), 'hardwon', ''],
    ].map(([name, command, payload, expected, target = TARGET]) => ({
      name,
      command,
      payload,
      expected,
      target,
      times: [],
    }))
    for (let n = 0; n < WARM_UPS + (quick ? 7 : 41); n++) {
      for (const { name, command, payload, expected, times } of cases) {
        const { ms, stdout } = start(command, payload(n))
        if (!stdout.includes(expected)) throw new Error(`"${name}" answered ${stdout}`)
        if (n >= WARM_UPS) times.push(ms)
      }
    }
    requireNoErrors(home)
    const bare = median(cases[0].times)
    return cases.slice(1).map(({ name, times, target }) => ({
      work: `hook, ${count(size)} events: ${name}`,
      measured: duration(median(times)),
      against: `node -e 0, ${duration(bare)}`,
      ratio: median(times) / bare,
      target,
    }))
  })
}

/** A hook that fails is quick too. */
export function requireNoErrors(home) {
  const errors = join(home, 'hardwon/hook-errors.jsonl')
  if (existsSync(errors)) throw new Error(readFileSync(errors, 'utf8'))
}

/** A repository whose scope is the store's, and the environment for programs that run in it. */
export function checkoutIn(home, store, scope = SCOPE) {
  const cwd = join(home, basename(scope))
  mkdirSync(join(cwd, '.git/objects'), { recursive: true })
  writeFileSync(join(cwd, '.git/HEAD'), 'ref: refs/heads/main\n')
  writeFileSync(join(cwd, '.git/config'), `[remote "origin"]\n\turl = https://${scope}.git\n`)
  // Nothing else is inherited: NODE_EXTRA_CA_CERTS would slow both sides and flatter the ratio.
  const env = { HOME: home, XDG_DATA_HOME: home, PATH: process.env.PATH, HARDWON_STORE: store }
  return { cwd, env }
}

export function starter(home, store) {
  const { cwd, env } = checkoutIn(home, store)
  return ([program, ...args], payload) => {
    const input = payload && JSON.stringify({ session_id: 'bench', cwd, ...payload })
    const started = performance.now()
    const { stdout, stderr, status } = spawnSync(program, args, { cwd, env, input, encoding: 'utf8' })
    if (status !== 0) throw new Error(`${args.join(' ')} exited with ${status}: ${stderr}`)
    return { ms: performance.now() - started, stdout }
  }
}
