import { spawnSync } from 'node:child_process'
import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { built } from '../support/cli.js'
import { bash } from '../support/hooks.js'
import { scratch } from '../support/memory.js'
import { recordRange, soundState, withStore } from './stores.js'
import { logOf } from './workload.mjs'

/** Root gives up its right to ignore modes. Another user might not be able to read the checkout. */
const UNPRIVILEGED = process.getuid?.() === 0 ? 'exec setpriv --bounding-set=-all --inh-caps=-all' : 'exec'
const CALL = JSON.stringify({ hook_event_name: 'PostToolUse', session_id: 's', ...bash('ls', 'a'), tool_response: {} })

/** `launch` is shell text that ends by running the command. */
function commandLine(home: string, store: string, launch = 'exec') {
  return (args: string[], input = '') => {
    const command = ['-c', `${launch} "$@"`, 'sh', process.execPath, built('cli/bin.cjs'), ...args]
    const env = { HOME: home, HARDWON_STORE: store, PATH: '/usr/bin:/bin' }
    return spawnSync('/bin/sh', command, { cwd: home, env, input, encoding: 'utf8' })
  }
}

/** A folder on a disk of one megabyte, where this user may mount one. Elsewhere a limit on a file's size stands in. */
function smallDisk(home: string) {
  const disk = join(home, 'disk')
  mkdirSync(disk)
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=1m', 'tmpfs', disk]).status !== 0)
    return { disk, limit: "trap '' XFSZ; ulimit -f 128; exec", fill() {}, enlarge() {} }
  onTestFinished(() => void spawnSync('umount', ['-l', disk]))
  return {
    disk,
    limit: undefined,
    fill: () => expect(() => writeFileSync(join(disk, 'ballast'), Buffer.alloc(2 ** 20))).toThrow(/ENOSPC/),
    enlarge: () => spawnSync('mount', ['-o', 'remount,size=32m', disk]),
  }
}

it('a full disk stops a write with a clear message, lets calls run, and costs nothing once there is room', async () => {
  const home = scratch()
  const { disk, limit, fill, enlarge } = smallDisk(home)
  const [store, log] = [join(disk, 'memory.db'), join(home, 'log.jsonl')]
  writeFileSync(log, logOf(1500))
  const roomy = join(home, 'memory.db')
  await withStore(roomy, (memory) => recordRange(memory, 0, 200))
  const before = await soundState(roomy)
  copyFileSync(roomy, store)
  const run = commandLine(home, store, limit)

  const message = limit ? /The store .* failed/ : /The store .* is on a full disk/
  expect(run(['learn', log])).toMatchObject({ status: 1, stderr: expect.stringMatching(message) })
  fill()
  expect(run(['export', join(disk, 'backup.jsonl')]).status).toBe(1)
  expect(readdirSync(disk).filter((file) => file.startsWith('backup'))).toEqual([])
  expect(run(['hook', 'claude-code'], CALL)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^{(?:}|"systemMessage":)/),
  })

  enlarge()
  expect(await withStore(store, (memory) => memory.with({ scope: 'test' }).rules())).toEqual(before.rules)
  expect(JSON.parse(commandLine(home, store)(['--json', 'learn', log]).stdout)).toMatchObject({ calls: 1500 })
  await soundState(store)
})

it('a folder that cannot be written gives a clear message, lets calls run, and is left as it was', async () => {
  const home = scratch()
  const store = join(home, 'data', 'memory.db')
  await withStore(store, (memory) => recordRange(memory, 0, 20))
  chmodSync(join(home, 'data'), 0o500)
  onTestFinished(() => chmodSync(join(home, 'data'), 0o700))
  const [bytes, run] = [readFileSync(store), commandLine(home, store, UNPRIVILEGED)]

  const refusal = { status: 1, stderr: expect.stringMatching(/The store .* cannot be written by this user/) }
  expect(run(['remember', 'We deploy on Fridays.'])).toMatchObject(refusal)
  expect(run(['hook', 'claude-code'], CALL)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^{"systemMessage":/),
  })
  expect(run(['doctor']).stdout).toContain('Make the file and its folder writable')
  expect(readFileSync(store).equals(bytes)).toBe(true)
})
