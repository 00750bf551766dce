import { expect, test } from 'vitest'
import { checkoutWith, writeTree } from '../../../test/support/checkout.js'
import { openMemory } from '../../../test/support/memory.js'
import { bash, ruledSession, sessionIn } from '../../../test/support/written-rules.js'
import { userScope } from '../../events/scope.js'

const [PNPM, NPM] = ['- Use `pnpm`, not `npm`.\n', '- Use `npm`, not `pnpm`.\n']

async function heldOf(session, commands: string[]) {
  const holds = await Promise.all(commands.map((command) => session.holds(bash(command))))
  return commands.filter((_, at) => holds[at])
}

test('the nearest file decides in its folder, while it has its line', async () => {
  const files = { 'AGENTS.md': PNPM, 'legacy/AGENTS.md': NPM, 'legacy/next/AGENTS.md': PNPM }
  const cwd = checkoutWith(files)
  const memory = await openMemory({ cwd, scope: undefined, probes: true })
  for (const [file, text] of Object.entries(files))
    for (const { id } of (await memory.ingestInstructions({ file, text })).candidates)
      await memory.review(id, 'promote')
  const session = sessionIn(memory, { session: 's', cwd })
  const commands = ['.', 'legacy', 'legacy/next'].flatMap((folder) => [`cd ${folder}; npm i`, `cd ${folder}; pnpm i`])
  expect(await heldOf(session, commands)).toEqual(['cd .; npm i', 'cd legacy; pnpm i', 'cd legacy/next; npm i'])
  writeTree(cwd, { 'legacy/AGENTS.md': '' })
  expect(await heldOf(session, ['cd legacy; npm i', 'cd legacy; pnpm i'])).toEqual(['cd legacy; npm i'])
})

test('only what the nearer rule asks for is spared', async () => {
  const session = await ruledSession(
    { when: ['npm', 'git push --force'] },
    { when: 'git commit', passed: 'npm test', within: 'old' },
    { when: 'hg push', instead: 'git push', within: 'old' },
  )
  const held = ['npm test', 'cd old; npm publish', 'cd old; git push --force']
  expect(await heldOf(session, [...held, 'cd old; npm test'])).toEqual(held)
})

test("a project overrules its user's choice of tools, but not their ban or their strict rule", async () => {
  const session = await ruledSession(
    { when: 'pnpm', instead: 'npm' },
    { when: 'make stage', instead: 'make deploy' },
    { when: 'uv', instead: 'pip' },
  )
  const own = session.memory.with({ scope: userScope('local') })
  await own.remember({ text: 'Tools.', bindings: [{ type: 'forbid', command: 'npm', instead: 'pnpm' }] })
  await own.remember({ text: 'Safety.', bindings: [{ type: 'forbid', command: 'make deploy' }] })
  await own.remember({ text: 'Firm.', strict: true, bindings: [{ type: 'forbid', command: 'pip', instead: 'uv' }] })
  const held = ['pnpm i', 'make deploy', 'pip install a']
  expect(await heldOf(session, ['npm i', ...held])).toEqual(held)
})
