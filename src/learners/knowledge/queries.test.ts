import { describe, expect, it } from 'vitest'
import { openMemory } from '../../../test/support/memory.js'

async function stocked() {
  const memory = await openMemory({ scope: undefined })
  for (const scope of ['a', 'b']) {
    for (const service of ['billing', 'search', 'mail', 'images'])
      await memory.with({ scope }).remember({ text: `The ${service} service of ${scope} belongs to Team ${service}.` })
    await memory.with({ scope }).remember({ text: 'Never run `git push --force`, because it rewrites history.' })
  }
  return memory
}

describe('listing knowledge', () => {
  it.each([
    [{ all: true }, 10],
    [{ all: true, search: 'TEAM' }, 8],
    [{ all: true, kind: 'lesson' as const }, 2],
  ])('gives the same items in pages as all at once, for %j', async (query, total) => {
    const whole = await stocked()
    for (const [memory, expected] of [
      [whole, total],
      [whole.with({ scope: 'a' }), total / 2],
    ] as const) {
      const all = await memory.knowledge(query)
      const pages = await Promise.all([0, 3, 6, 9].map((offset) => memory.knowledge({ ...query, offset, limit: 3 })))
      expect(all).toHaveLength(expected)
      expect(pages.flat()).toEqual(all)
    }
  })

  it('finds an item by what a list or its details show of it', async () => {
    const memory = await openMemory()
    const { candidates } = await memory.ingestInstructions({
      file: 'web/AGENTS.md',
      text: '- Never run `make wipe` here.',
    })
    const bindings = [{ type: 'check' as const, when: { change: ['gen/**'] }, instead: 'make protos' }]
    const bound = await memory.remember({ text: 'Leave generated code alone.', bindings })
    const steps = await memory.remember({ text: '1. Export the ledger\n2. Check the totals\n3. Mail the summary' })
    for (const [search, { id }] of [
      [' never run  MAKE wipe ', candidates[0]],
      ['web/agents.md', candidates[0]],
      [bound.id, bound],
      ['gen/**', bound],
      ['make protos', bound],
      ['Export the ledger → Check the totals', steps],
    ])
      expect(await memory.knowledge({ search }), search).toMatchObject([{ id }])
  })

  it('searches the words as they were edited, and takes no character for a wildcard', async () => {
    const memory = await openMemory()
    const { id } = await memory.remember({ text: 'We deploy on Tuesdays.' })
    await memory.review(id, 'edit', { text: 'We deploy on Thursdays.' })
    const found = async (search: string) => (await memory.knowledge({ search })).length
    expect([await found('thursday'), await found('tuesday'), await found('%')]).toEqual([1, 0, 0])
  })
})
