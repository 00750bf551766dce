// Runs the Python client's pytest suite against this run's build, and reports each of its cases as a test.
import { execFile } from 'node:child_process'
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { CLIENT, ENVIRONMENT, findPython, MISSING, preparePython } from '../scripts/python.mjs'
import { scopeOfRemote } from '../src/events/repository.js'
import { built } from './support/cli.js'
import { hasPostgres, startPostgres } from './support/postgres.js'
import { shouldRun } from './support/server.js'

interface Case {
  name: string
  outcome: 'passed' | 'failed' | 'skipped'
  details: string
}

/** Several times what the suite takes on a busy machine. */
const SUITE_TIMEOUT_MS = 10 * 60_000

const run = shouldRun(findPython(), MISSING) ? await pytest() : undefined

it('names remotes as the Python client does', () => {
  const table: Record<string, string[]> = JSON.parse(readFileSync(join(CLIENT, 'tests/remotes.json'), 'utf8'))
  for (const [scope, remotes] of Object.entries(table))
    for (const remote of remotes) expect(scopeOfRemote(remote), remote).toBe(scope)
})

describe.skipIf(!run)('the Python client', () => {
  it('runs its whole suite', () => {
    expect(run?.failure).toBeUndefined()
    expect(run?.cases.length).toBeGreaterThan(0)
  })

  for (const { name, outcome, details } of run?.cases ?? []) {
    it.skipIf(outcome === 'skipped')(name, () => expect(outcome, details).toBe('passed'))
  }
})

async function pytest(): Promise<{ cases: Case[]; failure?: string }> {
  const python = preparePython()
  const postgres = hasPostgres ? await startPostgres() : undefined
  const folder = mkdtempSync(join(tmpdir(), 'hardwon-python-'))
  const report = join(folder, 'report.json')
  const env = {
    ...ENVIRONMENT,
    HARDWON_BIN: built('cli/bin.cjs'),
    HARDWON_TEST_POSTGRES: postgres?.url,
    HARDWON_TEST_REPORT: report,
  }
  try {
    const args = ['-m', 'pytest', '--quiet', `--basetemp=${join(folder, 'tmp')}`]
    const failure = await new Promise<string | undefined>((resolve) => {
      execFile(python, args, { cwd: CLIENT, env, timeout: SUITE_TIMEOUT_MS, maxBuffer: 2 ** 26 }, (error, stdout) =>
        resolve(error ? `${error.message}\n${stdout.slice(-4000)}` : undefined),
      )
    })
    return { failure, cases: existsSync(report) ? JSON.parse(readFileSync(report, 'utf8')) : [] }
  } finally {
    rmSync(folder, { recursive: true, force: true })
    await postgres?.stop()
  }
}
