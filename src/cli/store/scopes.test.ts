import { expect, it } from 'vitest'
import { agent, NO_PYTHON } from '../../../test/support/agent.js'
import { cliUser } from '../../../test/support/cli.js'
import { openMemory } from '../../../test/support/memory.js'

it('suggests a merge, and makes it only when told to', async () => {
  const user = cliUser()
  const memory = await openMemory({ store: user.store, scope: undefined })
  const [part, whole] = ['/gone/my shop/web', '/gone/my shop']
  for (const scope of [part, whole]) await agent(memory.with({ scope })).fails('python a.py', NO_PYTHON)

  const merge = ['scopes', 'merge', part, whole]
  const [listed, unconfirmed] = await Promise.all([user.run(['scopes']), user.run(merge)])
  expect(listed.stdout).toContain(`To merge: hardwon scopes merge '${part}' '${whole}'`)
  expect(unconfirmed.stdout).toContain(`Would merge into ${whole}:\n  ${part} (1 event)`)
  expect(unconfirmed.stderr).toContain('pass --yes')
  expect(await memory.scopes.list()).toHaveLength(2)

  expect((await user.run([...merge, '--yes'])).stdout).toContain(`Merged into ${whole}`)
  expect(await memory.scopes.list()).toMatchObject([{ name: whole, events: 2, formerNames: [part] }])
})
