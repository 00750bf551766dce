import { expect, it } from 'vitest'
import { agent } from '../../../test/support/agent.js'
import { bytesOf } from '../../../test/support/contents.js'
import { openMemory, sharedStore } from '../../../test/support/memory.js'
import { holding, queryIn } from '../../../test/support/stores.js'

it('says that the bytes stay while an older transaction can see them, and erases them when asked again', async () => {
  const store = sharedStore()
  const memory = await openMemory({ store })
  const { id } = await memory.remember({ text: 'The vault is in zanzibar.' })
  const release = await holding(store, 'select 1')
  await expect((await openMemory({ store, lockTimeoutMs: 50 })).forget(id)).rejects.toThrow('its bytes stay')
  await release()
  expect(await memory.recall('vault')).toEqual([])
  expect(await bytesOf(store)).toContain('zanzibar')
  await memory.forget(id)
  expect(await bytesOf(store)).not.toContain('zanzibar')
})

it("leaves no words among the planner's statistics", async () => {
  const store = sharedStore()
  const memory = await openMemory({ store })
  for (const name of ['zanzibar', 'zanzibar2', 'zanzibar3']) {
    await memory.remember({ text: `Never run \`${name} --now\`, because it burns.` })
    await memory.teach({ text: `open ${name}`, intent: name })
    await agent(memory).fails(name, `bash: ${name}: command not found`)
  }
  const tables = await queryIn(store, 'select tablename from pg_tables where schemaname = current_schema')
  await queryIn(store, `analyze ${tables.map(({ tablename }) => tablename)}`)
  const statistics = await queryIn(store, 'select pg_stats::text from pg_stats where schemaname = current_schema')
  expect(statistics.length).toBeGreaterThan(5)
  expect(JSON.stringify(statistics)).not.toContain('zanzibar')
})

it('erases a forgotten key that was too long to index, and keeps the others', async () => {
  const store = sharedStore()
  const scope = '猫'.repeat(1000)
  const memory = await openMemory({ store, scope })
  const intent = `${'\uffff'.repeat(150)}zanzibar`
  const { id = '' } = await memory.teach({ text: 'open the vault', intent })
  expect(await queryIn(store, 'select from long_keys')).toHaveLength(2)
  await memory.forget(id)
  // The scope, and the key of its new generation.
  expect(await queryIn(store, 'select left(whole, 1000) from long_keys')).toEqual([{ left: scope }, { left: scope }])
  expect(await bytesOf(store)).not.toContain('zanzibar')
})
