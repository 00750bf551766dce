import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest'
import { agent, NO_PYTHON } from '../../test/support/agent.js'
import { startServer } from '../../test/support/http.js'
import { onPostgres, scratch, sharedStore } from '../../test/support/memory.js'
import { clientHome } from '../../test/support/remote.js'
import { machineName } from '../events/machine.js'
import type { OpenOptions } from '../index.js'

const system = vi.hoisted(() => ({ hostname: 'server' }))
vi.mock('node:os', async (original) => ({ ...(await original<object>()), hostname: () => system.hostname }))

const MISSING = 'no-such-program-here'

function root(files: Record<string, string> = {}) {
  const folder = scratch()
  for (const [name, text] of Object.entries({ 'etc/os-release': 'ID=one', 'usr/bin/ls': '', ...files })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
  return folder
}

/** An agent in a process that has just started under a host name. */
async function startedAs(hostname: string, options: OpenOptions) {
  system.hostname = hostname
  vi.resetModules()
  const memory = await (await import('../index.js')).open({ scope: 'test', ...options })
  onTestFinished(() => memory.close())
  return agent(memory)
}

describe.runIf(process.platform === 'linux')("a machine's name", () => {
  beforeEach(() => {
    for (const name of ['HARDWON_MACHINE', 'KUBERNETES_SERVICE_HOST', 'container']) vi.stubEnv(name, '')
  })
  afterEach(() => void vi.unstubAllEnvs())

  it('is the same for every start of an image, under any runtime', () => {
    const names = [
      machineName('3f2a9c1b7d4e', root()),
      machineName('runner-7-project-2', root({ '.dockerenv': '' })),
      machineName('task-81', root({ 'run/.containerenv': '', 'tmp/build/out': '' })),
      machineName('ip-10-0-3-7', root({ 'proc/self/mountinfo': '9 8 0:1 /x /etc/hostname rw - ext4 /dev/a rw' })),
    ]
    vi.stubEnv('KUBERNETES_SERVICE_HOST', 'cluster')
    expect(new Set([...names, machineName('web-xkqzt', root())]).size).toBe(1)
  })

  it('differs between images, and is the host name where a person chose that', () => {
    const changes = ['etc/os-release', 'usr/bin/jq', 'opt/venv/bin/pytest', 'usr/local/lib/python3/site-packages/six']
    const images = [root(), ...changes.map((file) => root({ [file]: 'other' }))]
    expect(new Set(images.map((image) => machineName('3f2a9c1b7d4e', image))).size).toBe(images.length)
    expect([machineName('build-02', root()), machineName('toolbox', root({ '.dockerenv': '' }))]).toEqual([
      'build-02',
      'toolbox',
    ])
  })

  it('lets two containers share a rule about a missing program, and no other machine', async () => {
    const { owner } = await startServer()
    clientHome()
    const options = { store: owner.url, token: owner.token }
    await (await startedAs('3f2a9c1b7d4e', options)).fails(MISSING, NO_PYTHON.replace('python', MISSING))
    expect(await (await startedAs('b07e55d1c9aa', options)).isHeld(MISSING)).toBe(true)
    expect(await (await startedAs('laptop', options)).isHeld(MISSING)).toBe(false)
  })

  if (onPostgres)
    it('leaves a container the rules of a store that knows it by its host name', async () => {
      const store = sharedStore()
      vi.stubEnv('HARDWON_MACHINE', '3f2a9c1b7d4e')
      await (await startedAs('3f2a9c1b7d4e', { store })).fails(MISSING, NO_PYTHON.replace('python', MISSING))
      vi.stubEnv('HARDWON_MACHINE', '')
      expect(await (await startedAs('3f2a9c1b7d4e', { store })).isHeld(MISSING)).toBe(true)
      expect(await (await startedAs('laptop', { store })).isHeld(MISSING)).toBe(false)
    })
})
