import { expect, it } from 'vitest'
import { agent, NO_PYTHON } from '../../../test/support/agent.js'
import { cliUser } from '../../../test/support/cli.js'
import { openMemory } from '../../../test/support/memory.js'

it('lists a muted rule, and says that a rollback would unmute it', async () => {
  const { store, run } = cliUser()
  const output = async (...args: string[]) => (await run([...args, '--scope', 'test'])).stdout
  const memory = await openMemory({ store })
  await agent(memory).fails('python a.py', NO_PYTHON)
  await agent(memory).fails('jq .', 'bash: jq: command not found')
  await memory.checkpoint('before')
  await memory.mute((await memory.rules({ search: 'python' }))[0].id)

  expect(await output('rules', '--muted')).toMatch(/^ID.*\n.*watching, muted .*python.*\n$/)
  expect(await output('rollback', 'before', '--preview')).toMatch(
    /would remove 0 items, restore 0 and change 1\.[\s\S]*change +rule .*python.* unmuted/,
  )
})
