import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { checkoutWith, writeTree } from '../../../../test/support/checkout.js'
import { openMemory } from '../../../../test/support/memory.js'
import type { Binding } from '../../../events/bindings.js'
import type { Memory } from '../../../index.js'
import { limitBinding } from './within.js'

const RULE = '- Never run `make wipe`.\n'
const OTHER = '- Never run `make nuke`.\n'

async function accept(memory: Memory, file: string, text: string) {
  const { candidates } = await memory.ingestInstructions({ file, text })
  for (const { id } of candidates) await memory.review(id, 'promote')
  return candidates.map(({ id }) => id)
}

let sessions = 0
const actionIn = async (memory: Memory, cwd?: string, command = 'make wipe') =>
  (await memory.check({ tool: 'Bash', input: { command }, cwd, session: `s${sessions++}` })).action

const openIn = (cwd: string) => openMemory({ cwd, scope: undefined, probes: true })

describe('limits', () => {
  test('a sentence is one item for each folder that has it, and one for all the files of a folder', async () => {
    const top = checkoutWith({ 'web/a': '', 'api/a': '', 'docs/a': '' })
    const memory = await openIn(top)
    for (const file of ['web/AGENTS.md', 'web/CLAUDE.md', 'api/AGENTS.md']) await accept(memory, file, RULE)
    expect(await memory.knowledge({ status: 'active' })).toMatchObject([
      { within: ['web/**'], evidence: [{ file: 'web/AGENTS.md' }, { file: 'web/CLAUDE.md' }] },
      { within: ['api/**'] },
    ])
    const actions = ['web', 'api', 'docs', '.'].map((folder) => actionIn(memory, join(top, folder)))
    expect(await Promise.all(actions)).toEqual(['hold', 'hold', 'pass', 'pass'])
  })

  test("two folders' opposite rules do not supersede each other", async () => {
    const memory = await openMemory()
    await accept(memory, 'web/AGENTS.md', '- Use `pnpm` instead of `npm`.')
    await accept(memory, 'api/AGENTS.md', '- Use `npm` instead of `pnpm`.')
    expect(await memory.knowledge({ status: 'active' })).toHaveLength(2)
  })

  test('front matter limits a file and teaches nothing, and other globs make other items', async () => {
    const memory = await openMemory()
    const textFor = (glob: string) => `---\ndescription: Never run \`make nuke\`.\nglobs: ${glob}\n---\n${RULE}`
    const [id] = await accept(memory, '.cursor/rules/a.mdc', textFor('*.py'))
    expect(await memory.ingestInstructions({ file: '.cursor/rules/a.mdc', text: textFor('*.go') })).toMatchObject({
      candidates: [{ bindings: [{ within: ['*.go'] }], evidence: [{ line: 5 }] }],
      ended: [{ id, within: ['*.py'] }],
    })
  })

  test.each([
    [
      { when: { change: ['gen/**', '*.lock', './out'] } },
      { when: { change: ['p/a/gen/**', 'p/a/**/*.lock', 'p/a/out'] } },
    ],
    [
      { when: { read: ['p/b/x', '../c/x', '/etc/x', '!ok'] } },
      { when: { read: ['p/b/x', 'p/c/x', '/etc/x', '!p/a/**/ok'] } },
    ],
    [{ when: 'x', except: { in: ['.', 'a', 'sub'] } }, { except: { in: ['.', 'p/a', 'p/a/sub'] } }],
    [
      { when: 'finish', done: { change: 'NEWS' } },
      { when: 'finish', done: { change: ['p/a/**/NEWS', 'NEWS'] } },
    ],
    [{ when: 'x', within: 'src/**' }, { within: ['p/a/src/**'] }],
  ])('in the folder p/a, %j becomes %j', (binding, expected) => {
    const limited = limitBinding({ type: 'check', ...binding } as Binding, { folder: 'p/a' })
    expect(limited).toMatchObject({ within: ['p/a/**'], ...expected })
  })

  test('a global file holds in every repository', async () => {
    const memory = await openIn(checkoutWith({}))
    const { candidates } = await memory.ingestInstructions({ file: 'mine', text: RULE, global: true })
    await memory.review(candidates[0]?.id ?? '', 'promote')
    expect(await actionIn(memory, checkoutWith({}, undefined, 'blog'))).toBe('hold')
  })
})

describe('a second reading', () => {
  test('stores nothing if nothing has changed, and updates lines that have moved', async () => {
    const memory = await openMemory()
    for (const text of [RULE, RULE]) await memory.ingestInstructions({ file: 'AGENTS.md', text })
    expect((await memory.status()).events).toBe(1)
    await memory.ingestInstructions({ file: 'AGENTS.md', text: `# Rules\n\n${RULE}` })
    expect(await memory.knowledge()).toMatchObject([{ evidence: [{ file: 'AGENTS.md', line: 3 }] }])
  })

  test('ends an item and drops a candidate, through a rebuild, until the line is back', async () => {
    const memory = await openMemory()
    const [id = ''] = await accept(memory, 'AGENTS.md', RULE)
    const [candidate] = (await memory.ingestInstructions({ file: 'AGENTS.md', text: RULE + OTHER })).candidates
    const emptied = await memory.ingestInstructions({ file: 'AGENTS.md', text: `<!--\n${RULE}-->` })
    expect(emptied).toMatchObject({ ended: [{ id }], dropped: [candidate?.id] })
    await memory.rebuild()
    expect(await memory.knowledge()).toMatchObject([{ status: 'ended', evidence: [{ goneAt: expect.any(String) }] }])
    expect([await actionIn(memory), await memory.recall('wipe')]).toEqual(['pass', []])
    await expect(memory.review(id, 'promote')).rejects.toThrow(/any longer/)

    const back = await memory.ingestInstructions({ file: 'AGENTS.md', text: RULE })
    expect(back).toMatchObject({ candidates: [], restored: [{ id, status: 'active' }] })
    expect(await actionIn(memory)).toBe('hold')
  })

  test('ends a rule whose line has gained a condition, and a procedure that has lost a step', async () => {
    const memory = await openMemory()
    const steps = '\nTo release:\n\n1. Run the tests.\n2. Tag the commit.\n3. Push the tag.\n'
    const ids = await accept(memory, 'AGENTS.md', `- Never run \`make wipe\`\n${steps}`)
    const text = `- Never run \`make wipe\` on a full moon\n${steps.replace('2. Tag the commit.\n', '')}`
    const { ended } = await memory.ingestInstructions({ file: 'AGENTS.md', text })
    expect([ids.length, ...ended.map(({ id }) => id).sort()]).toEqual([2, ...ids.toSorted()])
  })

  test.each<[string, (memory: Memory, id: string) => Promise<unknown>]>([
    ['another file has it', (memory) => memory.ingestInstructions({ file: 'CLAUDE.md', text: RULE })],
    ['it was also said', (memory) => memory.ingest([{ role: 'user', session: 's', text: 'Never run `make wipe`.' }])],
    ['the owner reworded it', (memory, id) => memory.review(id, 'edit', { text: 'Do not ever run `make wipe`.' })],
  ])('keeps an item if %s', async (_name, support) => {
    const top = checkoutWith({ 'AGENTS.md': RULE })
    const memory = await openIn(top)
    await support(memory, (await accept(memory, 'AGENTS.md', RULE))[0] ?? '')
    writeTree(top, { 'AGENTS.md': '' })
    expect((await memory.ingestInstructions({ file: 'AGENTS.md', text: '' })).ended).toEqual([])
    expect(await actionIn(memory, top)).toBe('hold')
  })

  test("by an agent ends nothing that was accepted, and a reviewer's leaves others' personal files alone", async () => {
    const memory = await openMemory()
    await accept(memory, 'AGENTS.md', RULE)
    await accept(memory, 'CLAUDE.local.md', OTHER)
    await memory.with({ source: 'bot' }).ingestInstructions({ file: 'AGENTS.md', text: '' })
    await memory.with({ source: 'lead', role: 'reviewer' }).ingestInstructions({ file: 'CLAUDE.local.md', text: '' })
    expect(await memory.knowledge({ status: 'active' })).toHaveLength(2)
  })

  test("gives a candidate a newer extractor's bindings, and proposes them in place of an accepted item's", async () => {
    const [memory, scratch] = [await openMemory(), await openMemory()]
    const { candidates } = await scratch.ingestInstructions({ file: 'AGENTS.md', text: RULE + OTHER })
    await memory.ingest([{ role: 'user', session: 's', text: 'Hello there.' }])
    const [turn] = await memory.extraction.pending('rules/0')
    const unbound = candidates.map((item) => ({ ...item, bindings: undefined, evidence: [{ quote: 'Hello' }] }))
    const [accepted, waiting] = (await memory.extraction.complete(turn?.id ?? '', 'rules/0', unbound)).candidates
    await memory.review(accepted?.id ?? '', 'promote')

    expect(await accept(memory, 'AGENTS.md', RULE + OTHER)).toHaveLength(1)
    expect(await memory.why(accepted?.id ?? '')).toMatchObject({ status: 'superseded' })
    expect(await memory.why(waiting?.id ?? '')).toMatchObject({ status: 'candidate', bindings: [{}] })
    expect([await accept(memory, 'AGENTS.md', RULE + OTHER), await actionIn(memory)]).toEqual([[], 'hold'])
  })

  test('in one repository ends nothing of another that shares its scope', async () => {
    const shop = checkoutWith({ 'AGENTS.md': RULE })
    const memory = await openMemory({ cwd: shop, probes: true })
    await accept(memory, 'AGENTS.md', RULE)
    await accept(memory.with({ cwd: checkoutWith({ 'AGENTS.md': OTHER }, undefined, 'blog') }), 'AGENTS.md', OTHER)
    expect(await memory.knowledge({ status: 'active' })).toHaveLength(2)
  })
})

describe('between readings', () => {
  test('each clone is judged by its own copy', async () => {
    const top = checkoutWith({ 'AGENTS.md': RULE })
    const memory = await openIn(top)
    await accept(memory, join(top, 'AGENTS.md'), RULE)
    const clones = [
      top,
      checkoutWith({ 'AGENTS.md': OTHER + RULE }),
      checkoutWith({ 'AGENTS.md': OTHER }),
      checkoutWith({}),
    ]
    const actions = await Promise.all(clones.map((clone) => actionIn(memory, clone)))
    expect(actions.map((action) => action === 'hold')).toEqual([true, true, false, false])
  })

  test('a mere name is not taken for the file that happens to have it', async () => {
    const top = checkoutWith({ 'AGENTS.md': OTHER })
    const memory = await openIn(top)
    await accept(memory, 'AGENTS.md', RULE)
    expect(await actionIn(memory, top)).toBe('hold')
  })

  test('an absolute path, as the first release stored, is checked and becomes relative at the next reading', async () => {
    const top = checkoutWith({})
    const memory = await openIn(top)
    await accept(memory, join(top, 'AGENTS.md'), RULE)
    expect(await actionIn(memory, top)).toBe('hold')
    writeTree(top, { 'AGENTS.md': OTHER })
    expect(await actionIn(memory, top)).not.toBe('hold')
    writeTree(top, { 'AGENTS.md': RULE })
    expect(await accept(memory, 'AGENTS.md', RULE)).toEqual([])
    expect(await memory.knowledge()).toMatchObject([{ evidence: [{ file: 'AGENTS.md', disk: {} }] }])
  })
})
