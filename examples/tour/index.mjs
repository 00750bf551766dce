// `npm start`: learns from a history in a throwaway store, then shows the report and a held call.
import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { makeHistory } from './history.mjs'

const BIN = resolve(process.env.HARDWON_DIST ?? fileURLToPath(new URL('../../dist', import.meta.url)), 'cli/bin.cjs')
const folder = mkdtempSync(join(tmpdir(), 'hardwon-tour-'))
const store = ['--store', join(folder, 'memory.db')]

function show(args, quiet = []) {
  console.log(`\n$ hardwon ${args.map((arg) => (/\s/.test(arg) ? `'${arg}'` : arg)).join(' ')}`)
  return spawnSync(process.execPath, [BIN, ...args, ...quiet, ...store], { stdio: 'inherit' }).status
}

function tourExample() {
  console.log('Running three short sessions of commands in a throwaway project.')
  const { log, cwd } = makeHistory(folder)
  const where = ['--scope', 'shop']
  const status = show(['learn', log], where)
  if (status !== 0) return status
  console.log('\nIn the next session, a call that has never been made before is held, and a look-alike is not:')
  const held = show(['check', 'npm run test -- --watch'], [...where, '--cwd', cwd])
  const passed = show(['check', 'grep "npm run test" package.json'], [...where, '--cwd', cwd])
  console.log('\nThe store was a throwaway. To try your own logs: npm start -- ~/.claude/projects')
  return held === 1 && passed === 0 ? 0 : 1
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
