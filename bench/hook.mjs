// A hook's time as a multiple of `node -e 0`, by wall clock, with the runs interleaved.
// Usage: node bench/hook.mjs [RUNS]. HARDWON_STORE names a store to use in place of a small new one; it is written to.
import { spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'

const RUNS = Number(process.argv[2] ?? 40)
/** These fill the code cache. */
const WARM_UPS = 2
const bin = resolve(process.env.HARDWON_DIST ?? 'dist', 'cli/bin.cjs')
const home = mkdtempSync(join(tmpdir(), 'hardwon-bench-'))
const cwd = join(home, 'project')
// Nothing else is inherited: NODE_EXTRA_CA_CERTS would slow both sides and flatter the ratio.
const env = { HOME: home, PATH: process.env.PATH, HARDWON_STORE: process.env.HARDWON_STORE }

function run([program, ...args], payload) {
  const input = payload && JSON.stringify({ session_id: 'bench', cwd, ...payload })
  const started = performance.now()
  const { stdout, status } = spawnSync(program, args, { cwd, env, input, encoding: 'utf8' })
  if (status !== 0) throw new Error(`${program} exited with ${status}`)
  return { ms: performance.now() - started, stdout }
}

const call = (hook_event_name, command, n, fields) => ({
  hook_event_name,
  tool_name: 'Bash',
  tool_input: { command },
  tool_use_id: `t${n} ${command}`,
  ...fields,
})
const passes = (n) => call('PreToolUse', `npm test -- part${n} | tail -5`, n)
const worked = (command, n) => call('PostToolUse', command, n, { tool_response: { stdout: '12 tests passed' } })
const failed = (n) =>
  call('PostToolUseFailure', 'frob --all', n, { error: 'Exit code 127\nbash: frob: command not found' })
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

try {
  mkdirSync(join(cwd, '.git'), { recursive: true })
  run([process.execPath, bin, 'init', '--yes', '--host', 'claude-code'])
  const { hooks } = JSON.parse(readFileSync(join(home, '.claude/settings.json'), 'utf8'))
  const installed = ['/bin/sh', '-c', hooks.PreToolUse[0].hooks[0].command]
  const hook = [process.execPath, bin, 'hook', 'claude-code']
  for (const payload of [failed(-1), worked('frob3 --all', -1)]) run(hook, payload)

  const cases = [
    ['node -e 0', [process.execPath, '-e', '0'], () => undefined, ''],
    ['before a call, passed', hook, passes, '{}'],
    ['before a call, held', hook, (n) => call('PreToolUse', 'frob --all', n, { session_id: `s${n}` }), 'deny'],
    ['after a success', hook, (n) => worked(`npm test -- part${n} | tail -5`, n), '{}'],
    ['after a failure', hook, failed, 'Hardwon note'],
    ['after a batch', hook, () => ({ hook_event_name: 'PostToolBatch', tool_calls: [] }), '{}'],
    ['session start', hook, () => ({ hook_event_name: 'SessionStart' }), '{'],
    ['before a call, passed, installed command', installed, passes, '{}'],
  ].map(([name, command, payload, expected]) => ({ name, command, payload, expected, times: [] }))
  for (let n = 0; n < WARM_UPS + RUNS; n++) {
    for (const { name, command, payload, expected, times } of cases) {
      const { ms, stdout } = run(command, payload(n))
      if (!stdout.includes(expected)) throw new Error(`"${name}" answered ${stdout}`)
      if (n >= WARM_UPS) times.push(ms)
    }
  }
  // A hook that fails is quick too.
  const { errors } = JSON.parse(run([process.execPath, bin, '--json', 'doctor']).stdout)
  if (errors.length > 0) throw new Error(errors[0].message)
  for (const { name, times } of cases) {
    const ratio = median(times) / median(cases[0].times)
    console.log(`${name.padEnd(42)}${median(times).toFixed(1).padStart(7)} ms${ratio.toFixed(2).padStart(7)}`)
  }
} finally {
  rmSync(home, { recursive: true, force: true })
}
