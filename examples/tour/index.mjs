// `npm start`: enforces a project's written rules, and learns from its history, in a throwaway store.
import { spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { makeHistory } from './history.mjs'

const BIN = resolve(process.env.HARDWON_DIST ?? fileURLToPath(new URL('../../dist', import.meta.url)), 'cli/bin.cjs')
const SCOPE = ['--scope', 'shop']
/** The exit status of `hardwon check`. */
const HELD = 1
const folder = mkdtempSync(join(tmpdir(), 'hardwon-tour-'))
const store = ['--store', join(folder, 'memory.db')]

function show(args, quiet = [], cwd = undefined) {
  console.log(`\n$ hardwon ${args.map((arg) => (/\s/.test(arg) ? `'${arg}'` : arg)).join(' ')}`)
  return spawnSync(process.execPath, [BIN, ...args, ...quiet, ...store], { cwd, stdio: 'inherit' }).status
}

function tourExample() {
  const { log, cwd } = makeHistory(folder)
  if (!tourRules(cwd) || !tourFailures(log, cwd)) return 1
  console.log('\nThe store was a throwaway. To try your own logs: npm start -- ~/.claude/projects')
  return 0
}

function tourRules(cwd) {
  console.log(`A throwaway project has this AGENTS.md:\n\n${readFileSync(join(cwd, 'AGENTS.md'), 'utf8').trim()}`)
  const run = (...args) => show(args, SCOPE, cwd)
  if (run('knowledge', 'read', 'AGENTS.md') !== 0) return false
  const listed = spawnSync(process.execPath, [
    BIN,
    'knowledge',
    'list',
    '--status',
    'candidate',
    '--json',
    ...SCOPE,
    ...store,
  ])
  run('review', 'promote', ...JSON.parse(listed.stdout).map(({ id }) => id))
  console.log('\nFrom now on a call that breaks a rule is held, and one that keeps it is not:')
  return (
    run('check', 'git commit -am "Add discounts"') === HELD &&
    run('check', 'npm run lint && git commit -am "Add discounts"') === 0 &&
    run('check', 'sed -i s/EUR/USD/ generated/prices.js') === HELD
  )
}

function tourFailures(log, cwd) {
  console.log('\nHardwon also learns from failures. Here are three short sessions that were just run in that project.')
  const run = (...args) => show(args, SCOPE, cwd)
  if (run('learn', log) !== 0) return false
  console.log('\nIn the next session, a call that has never been made before is held, and a look-alike is not:')
  return run('check', 'npm run test -- --watch') === HELD && run('check', 'grep "npm run test" package.json') === 0
}

function tourLogs(paths) {
  const status = show(['learn', ...paths])
  if (status !== 0) return status
  const replayed = spawnSync(process.execPath, [BIN, 'replay', '--json', ...paths], {
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  })
  if (replayed.status !== 0) return replayed.status
  const { right, wrong, holds } = JSON.parse(replayed.stdout)
  const latest = holds.findLast((hold) => hold.right)
  console.log(`\nIn this history Hardwon would have held ${right + wrong} calls, ${right} of them rightly.`)
  if (latest) console.log(`The latest right one, as the agent would have read it:\n\n${latest.message}`)
  console.log('\nThe store was a throwaway. `hardwon learn` keeps what it learns.')
  return 0
}

try {
  // npm runs scripts from the package's folder, not from where the user stands.
  const paths = process.argv.slice(2).map((path) => resolve(process.env.INIT_CWD ?? '.', path))
  process.exitCode = paths.length > 0 ? tourLogs(paths) : tourExample()
} finally {
  rmSync(folder, { recursive: true, force: true })
}
