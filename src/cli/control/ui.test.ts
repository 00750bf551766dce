import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { expect, it } from 'vitest'
import { agent } from '../../../test/support/agent.js'
import { checkoutWith } from '../../../test/support/checkout.js'
import { built } from '../../../test/support/cli.js'
import { openMemory, scratch, scratchStore } from '../../../test/support/memory.js'

it('opens on the project that it is run in, or on all scopes if nothing is known of that', async () => {
  const [store, known, unknown] = [scratchStore(), checkoutWith({}), scratch()]
  await agent(await openMemory({ store, cwd: known, scope: undefined, probes: true })).works('ls')
  async function scopeShownIn(cwd: string) {
    const args = [built('cli/bin.cjs'), 'ui', '--json', '--no-open', '--port', '0', '--store', store]
    const child = spawn(process.execPath, args, { cwd, env: { HOME: unknown } })
    const [line] = await once(createInterface(child.stdout), 'line')
    child.kill()
    await once(child, 'exit')
    return new URLSearchParams(JSON.parse(line).link.split('?')[1]).get('scope')
  }
  expect([await scopeShownIn(known), await scopeShownIn(unknown)]).toEqual(['example.com/team/shop', null])
})
