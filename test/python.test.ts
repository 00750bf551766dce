// Runs the Python client's pytest suite against this run's build, and reports each of its cases as a test.
import { execFile } from 'node:child_process'
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { describe, expect, it } from 'vitest'
import { CLIENT, ENVIRONMENT, findPython, MISSING, preparePython } from '../scripts/python.mjs'
import { pythonClientFiles } from '../scripts/python-client/index.mjs'
import { scopeOfRemote } from '../src/events/remotes.js'
import { built } from './support/cli.js'
import { startServer } from './support/http.js'
import { scratch } from './support/memory.js'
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

  it('gets working methods and models for operations that it has never seen', async () => {
    const { url, token, owner } = await startServer()
    // These routes have no method, so under other names they are new to the generator.
    const document = await owner.get('/openapi.json')
    document.paths['/v1/extraction/pending'].get.operationId = 'inbox.unreadTurns'
    document.paths['/v1/knowledge/{id}/background'].get.operationId = 'surroundings'
    const copy = scratch()
    cpSync(join(CLIENT, 'src'), join(copy, 'src'), { recursive: true })
    for (const [path, source] of Object.entries(pythonClientFiles(document))) writeFileSync(join(copy, path), source)
    const script = `
import asyncio, sys, hardwon

async def main():
    async with hardwon.open_async(sys.argv[1], scope="test") as memory:
        [item] = await memory.ingest([hardwon.Turn("user", "Never use npm, always use pnpm.")])
        print((await memory.surroundings(item.id)).passages[0].turns[0].at.tzinfo)

asyncio.run(main())
print(hardwon.open(sys.argv[1], scope="test").inbox.unread_turns("model", limit=1)[0].turn.text)`
    const env = { ...ENVIRONMENT, HARDWON_TOKEN: token, XDG_DATA_HOME: copy }
    const { stdout } = await promisify(execFile)(preparePython(), ['-c', script, url], { cwd: join(copy, 'src'), env })
    expect(stdout.trim().split(/\r?\n/)).toEqual(['UTC', 'Never use npm, always use pnpm.'])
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
