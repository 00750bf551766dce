import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { checkoutWith } from '../../../test/support/checkout.js'
import { startServer } from '../../../test/support/http.js'
import { openMemory } from '../../../test/support/memory.js'
import { clientHome, openRemote } from '../../../test/support/remote.js'
import { bash, sessionIn } from '../../../test/support/written-rules.js'
import { proxyScope } from '../../events/scope.js'

const RULES = `version = 1
[[rules]]
quote = "Leave src/gen alone."
bindings = [{ when = { change = "src/gen" } }]
[[rules]]
quote = "Never push to main."
bindings = [{ when = { run = "git push", branch = "main" } }]
[[rules]]
quote = "Generate after changing the API."
bindings = [{ when = "finish", after = { change = "api/*.proto" }, passed = "make gen" }]
`

test.each(['store', 'server'])("calls that name no folder are in the process's checkout, with a %s", async (kind) => {
  clientHome()
  const top = checkoutWith({ '.hardwon/rules.toml': RULES })
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(top)
  onTestFinished(() => cwd.mockRestore())
  const options = { scope: undefined, probes: true }
  const memory = await (kind === 'store' ? openMemory(options) : openRemote((await startServer()).owner, options))
  const write = (path: string) => ({ tool: 'write_file', input: { path: join(top, path), content: 'new' } })
  const holdsIn = async (scope?: string) => {
    const session = sessionIn(memory.with({ scope }), { session: 's' })
    await session.play([write('api/a.proto')])
    const atFinish = (await session.finish()).action === 'hold'
    return [await session.holds(write('src/gen/a.ts')), await session.holds(bash('git push')), atFinish]
  }
  expect(await holdsIn()).toEqual([true, true, true])
  expect(await holdsIn(proxyScope(memory.scope, 'files'))).toEqual([true, true, true])
  expect(await holdsIn('support')).toEqual([false, false, false])
})
