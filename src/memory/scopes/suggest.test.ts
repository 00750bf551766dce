import { realpathSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { agent } from '../../../test/support/agent.js'
import { writeTree } from '../../../test/support/checkout.js'
import { cliUser } from '../../../test/support/cli.js'
import { openMemory, scratch } from '../../../test/support/memory.js'
import { findLeftBehind, suggestMerges } from './suggest.js'

function checkoutOf(remote: string) {
  const top = join(realpathSync(scratch()), 'shop')
  const config = `[remote "origin"]\nurl = ${remote}`
  writeTree(top, { '.git/HEAD': 'ref: refs/heads/main', '.git/objects/pack': '', '.git/config': config })
  return top
}

it('groups folders and former names under their project, and leaves other projects apart', async () => {
  const cwd = checkoutOf('git@github.com:acme/shop.git')
  const memory = await openMemory({ scope: undefined, probes: true, cwd })
  const checkouts = {
    [cwd]: cwd,
    'github.com/me/shop': cwd,
    [`${cwd}/web`]: undefined,
    '/gone/blog': undefined,
    '/gone/blog/posts': undefined,
    'github.com/acme/docs': '/work/docs',
    '/laptop/docs': undefined,
    [`${cwd}/vendor`]: `${cwd}/vendor`,
    'github.com/acme/earlier': cwd,
    'support/alice': cwd,
    '/home/me': undefined,
    '/home/me/game': undefined,
  }
  for (const [scope, checkout] of Object.entries(checkouts))
    await agent(memory, { scope, checkout, cwd: checkout ?? '/nowhere' }).works('ls')
  const groups = suggestMerges(memory, await memory.scopes.list(), cwd)
  expect(Object.fromEntries(groups.map(({ into, from }) => [into, from.map(({ name }) => name).sort()]))).toEqual({
    'github.com/acme/shop': [cwd, `${cwd}/web`, 'github.com/me/shop'],
    'github.com/acme/docs': ['/laptop/docs'],
    '/gone/blog': ['/gone/blog/posts'],
  })
})

it.each([
  ['https://github.com/.', 'github.com/.'],
  ['git@github.com:..git', 'github.com/.'],
  ['https://me:secret@github.com/acme/.git', 'github.com/acme'],
  ['ssh://git@example.com:22/', 'example.com'],
  ['https://github.com/<owner>/<name>.git', 'github.com/<owner>/<name>'],
  ['https://github.com/./acme/shop', 'github.com/./acme/shop'],
])('finds what version 0.1 stored for the remote %s', async (remote, name) => {
  const cwd = checkoutOf(remote)
  const memory = await openMemory({ scope: undefined, probes: true, cwd })
  await memory.with({ scope: 'github.com/acme/other' }).remember({ text: 'The other one opens at ten.' })
  expect(await findLeftBehind(memory, cwd)).toBeUndefined()
  await memory.with({ scope: name }).remember({ text: 'The shop opens at nine.' })
  expect(await findLeftBehind(memory, cwd)).toMatchObject({ into: memory.scope, from: [{ name }] })
})

it('tells a user of the command line, and merges only with their consent', async () => {
  const [{ run, store }, cwd] = [cliUser(), checkoutOf('https://github.com/.')]
  await (await openMemory({ store, scope: 'github.com/.' })).remember({ text: 'The shop opens at nine.' })
  const merge = ['scopes', 'merge', 'github.com/.', cwd]
  expect((await run(['status'], { cwd })).stdout).toContain(`hardwon scopes merge github.com/. '${cwd}'`)
  expect(await run(merge, { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining('--yes') })
  expect(await run([...merge, '--yes'], { cwd })).toMatchObject({ code: 0 })
  expect((await run(['scopes'], { cwd })).stdout).toMatch(/^\* .+shop +2 .*github\.com\/\.$/m)
})
