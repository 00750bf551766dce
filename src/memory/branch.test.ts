import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { startServer } from '../../test/support/http.js'
import { claude, codex, jsonl, saved } from '../../test/support/logs.js'
import { openMemory, scratch } from '../../test/support/memory.js'
import { clientHome, openRemote } from '../../test/support/remote.js'
import { learn } from '../index.js'

const MEMORIES = {
  locally: (probes) => openMemory({ probes }),
  'for a server': async (probes) => openRemote(await startServer(), { probes }),
}

it.each(Object.entries(MEMORIES))("a call has its checkout's branch, or its log's, %s", async (_where, open) => {
  clientHome()
  const cwd = scratch()
  mkdirSync(join(cwd, '.git/objects'), { recursive: true })
  const [memory, blind] = [await open(true), await open(false)]
  const runOn = (branch, more = {}, on = memory) => {
    writeFileSync(join(cwd, '.git/HEAD'), `ref: refs/heads/${branch}\n`)
    return on.record({ tool: 'Bash', input: 'make', session: 's', cwd, ...more }, { ok: true })
  }
  const branchesIn = async (from) => {
    const calls = []
    for await (const line of from.export()) calls.push(JSON.parse(line).body?.call ?? [])
    return calls.flat().map(({ branch }) => branch ?? 'none')
  }
  await runOn('main')
  await runOn('fix/ü')
  await runOn('today', { branch: 'given' })
  await runOn('today', { machine: 'elsewhere' })
  await runOn('today', { checkout: cwd }, blind)
  const logged = ['then', 'HEAD', undefined].flatMap((gitBranch, n) => [
    claude.call(`t${n}`, 'ls', { cwd, gitBranch }),
    claude.result(`t${n}`, ''),
  ])
  const commands = ['git switch other', 'pwd'].flatMap((cmd, n) => [
    codex.call(`c${n}`, 'exec_command', { cmd }),
    codex.chunk(`c${n}`, 'exited with code 0', ''),
  ])
  for (const log of [logged, [codex.header({ cwd, git: { branch: 'start' } }), ...commands]])
    await learn(memory, saved(jsonl(log)))
  expect((await branchesIn(memory)).join(' ')).toBe('main fix/ü given none then none none start none')
  expect(await branchesIn(blind)).toEqual(['none'])
})
