import { expect, it } from 'vitest'
import { agent } from '../../../../test/support/agent.js'
import { openMemory } from '../../../../test/support/memory.js'
import { brief } from './brief.js'

it('is not crowded out by any number of rules that failed more, long ago', async () => {
  const memory = await openMemory()
  const fail = async (program: string, times: number, at?: string) => {
    for (let time = 0; time < times; time++)
      await agent(memory, { at }).fails(program, `bash: ${program}: command not found`)
  }
  for (let old = 0; old < 70; old++) await fail(`relic${old}`, 3, '2020-01-01T00:00:00Z')
  await fail('frobnicate', 2)
  expect((await brief(memory))?.match(/^- .*?`(.*?)`/gm)).toEqual(['- `frobnicate`'])
  expect(await memory.rulePage({ since: '2021-01-01', status: 'active', search: 'installed' })).toMatchObject({
    total: 1,
  })
})

it("states no other machine's failure and no caller's value, but what holds for the whole project", async () => {
  const memory = await openMemory()
  for (const _time of [1, 2, 3]) {
    const teammate = agent(memory, { machine: 'another machine' })
    await teammate.fails('frobnicate', 'bash: frobnicate: command not found')
    await teammate.fails('sed -z p a.txt', 'sed: illegal option -- z')
    await teammate.fails('rg --pcre3 x', 'rg: unrecognized flag --pcre3')
    await teammate.fails('npm run lint', 'Missing script: "lint"')
    await agent(memory).fails({ tool: 'find_customer', input: { name: 'alto' } }, "Customer 'alto' not found")
  }
  expect((await memory.rules({ status: 'active' })).length).toBe(5)
  expect((await brief(memory))?.match(/^- .*?`(.*?)`/gm)).toEqual(['- `npm run lint`'])
})
