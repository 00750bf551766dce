import { describe, expect, it } from 'vitest'
import { openMemory } from '../../../../test/support/memory.js'

async function keeping(text: string, options = {}) {
  const memory = await openMemory()
  const item = await memory.remember({ text, ...options })
  const edit = (changes) => memory.review(item.id, 'edit', changes)
  const advice = (command: string) => memory.preview({ tool: 'Bash', input: { command }, session: 's' })
  return { memory, item, edit, advice, holds: async (command: string) => (await advice(command)).action === 'hold' }
}

describe('rewording', () => {
  const NARROW = [{ type: 'forbid', command: 'npm install', instead: 'pnpm install' }]

  it('rebinds what the old words bound, unless bindings are given', async () => {
    const { item, edit, holds } = await keeping('Use pnpm, not npm.')
    await edit({ text: 'Use pnpm, not yarn.' })
    expect([await holds('npm ci'), await holds('yarn add x')]).toEqual([false, true])
    expect((await edit({ text: 'We like pnpm.', bindings: item.bindings })).bindings).toEqual(item.bindings)
  })

  it.each([
    ['Use pnpm, not npm.', NARROW, 'Always use pnpm, not npm.'],
    ['Use pnpm, not npm.', NARROW, 'We like the other one.'],
    ['Mind the lockfile.', NARROW, 'Use pnpm, not npm.'],
    ['Use pnpm, not npm.', [], 'Always use pnpm, not npm.'],
  ])('keeps the bindings that were chosen for "%s": %j under "%s"', async (old, bindings, text) => {
    const { edit } = await keeping(old, { bindings })
    expect((await edit({ text })).bindings).toEqual(bindings)
  })

  it('keeps a binding that was added to those of the words', async () => {
    const { item, edit, holds } = await keeping('Never run `make wipe`.')
    await edit({ bindings: [...item.bindings, ...NARROW] })
    await edit({ text: 'Never run `make purge`.' })
    expect(await Promise.all(['make wipe', 'make purge', 'npm install'].map(holds))).toEqual([false, true, true])
  })

  it("keeps a nested file's rule to its folder", async () => {
    const memory = await openMemory()
    const read = async (text) => (await memory.ingestInstructions({ file: 'web/AGENTS.md', text })).candidates[0]
    const { id, within } = await read('- Never edit `dist/`.')
    const reworded = await memory.review(id, 'edit', { text: 'Never edit `build/`.' })
    expect(reworded.bindings).toEqual((await read('- Never edit `build/`.')).bindings)
    expect((await memory.review(id, 'edit', { bindings: NARROW })).bindings).toMatchObject([{ within }])
  })

  it("keeps a model's bindings with their examples, until the bindings change", async () => {
    const memory = await openMemory()
    const examples = [
      { expect: 'hold', calls: ['npm install'] },
      { expect: 'pass', calls: ['npm test'] },
    ]
    const quote = 'Use pnpm, not npm.'
    const { rules } = await memory.proposeRules({
      file: 'AGENTS.md',
      text: quote,
      rules: [{ quote, bindings: NARROW, examples }],
    })
    const { id, bindings } = rules[0].items[0]
    expect(await memory.review(id, 'edit', { text: 'Always use pnpm, not npm.' })).toMatchObject({ bindings, examples })
    expect(
      (await memory.review(id, 'edit', { bindings: [{ type: 'forbid', command: 'yarn' }] })).examples,
    ).toBeUndefined()
  })

  it('ends strictness with the last binding', async () => {
    const { edit } = await keeping('Use pnpm, not npm.', { strict: true })
    await edit({ bindings: [] })
    expect((await edit({ bindings: NARROW })).strict).toBe(false)
  })

  it.each([
    ['Never run `make wipe`, because the backups are slow.', 'the backups are slow'],
    ['Never run `make wipe`.', undefined],
  ])('as "%s" leaves a lesson the reason %j', async (text, consequence) => {
    const { memory, item, edit, advice } = await keeping('Never run `make wipe`, because it drops the fixtures.')
    await edit({ text })
    await memory.rebuild()
    const [{ evidence, ...recalled }] = await memory.recall('make wipe')
    expect(recalled.consequence).toBe(consequence)
    const { message } = await advice('make wipe')
    expect(message).toContain(text)
    expect(JSON.stringify([recalled, message, await memory.context('run make wipe')])).not.toContain('fixtures')
    expect(await memory.review(item.id, 'undo')).toEqual(item)
  })
})

describe("editing a procedure's steps", () => {
  const [LINT, PACK, NOTES, PUBLISH] = ['Run `make lint`', 'Run `make pack`', 'Write the notes', 'Run `npm publish`']
  const RELEASE = `Our release process:\n1. ${LINT}\n2. ${PACK}\n3. ${NOTES}\n4. ${PUBLISH}\n\nIf you skip step 2, old files ship.`
  const BUNDLE = 'Bundle it with `make pack`'

  it.each([
    [[LINT, BUNDLE, NOTES, PUBLISH], BUNDLE],
    [[LINT, 'Tell the team', BUNDLE, NOTES, PUBLISH], BUNDLE],
    [[NOTES, BUNDLE, 'Run `make lint` twice', PUBLISH], BUNDLE],
    [[NOTES, LINT, PACK, PUBLISH], PACK],
    [[LINT, 'Build the tarball', NOTES, PUBLISH], 'Build the tarball'],
    [[LINT, NOTES, PUBLISH], undefined],
    [[LINT, 'Write the release notes', PUBLISH], undefined],
    [[LINT, NOTES, 'Tell the team', PUBLISH], undefined],
    [[LINT, 'Run `make notify`', NOTES, PUBLISH], undefined],
  ])('to %j leaves its warning and Critical with %j', async (steps, step) => {
    const { memory, item, edit, advice } = await keeping(RELEASE)
    expect(item).toMatchObject({ criticalStep: PACK, lessons: [{ step: PACK }] })
    const text = ['shipping:', ...steps].join('\n')
    const edited = await edit({ text, bindings: item.bindings })
    const alone = await memory.why(item.lessons[0].id)
    expect([edited.criticalStep, edited.lessons[0].step, alone.step]).toEqual([step, step, step])
    const { message = '' } = await advice('npm publish')
    expect(message.includes('old files ship')).toBe(step?.includes('`') ?? false)
    expect(JSON.stringify(edited.bindings).includes('make pack')).toBe(step?.includes('`') ?? false)
    if (step) {
      const run = await memory.runs.start(item.id)
      expect(run.steps[steps.indexOf(step)].warnings).toMatchObject([{ text: 'If you skip step 2, old files ship.' }])
    }
    expect(await memory.review(item.id, 'undo')).toEqual(item)
  })

  it('follows a step through several edits, of it and of its warning', async () => {
    const { memory, item, edit, advice } = await keeping(RELEASE)
    await edit({ steps: [LINT, BUNDLE, NOTES, PUBLISH] })
    await memory.review(item.lessons[0].id, 'edit', { text: 'If you skip it, the upload is empty.' })
    const step = 'Bundle it with `just bundle`'
    const edited = await edit({ steps: [LINT, step, NOTES, PUBLISH] })
    expect(edited).toMatchObject({ criticalStep: step, lessons: [{ step, consequence: 'the upload is empty' }] })
    const { message } = await advice('npm publish')
    expect(message).toMatch(/just bundle.*the upload is empty/s)
    expect(message).not.toMatch(/make pack|old files/)
  })

  it('does not bring back an order that a reviewer removed', async () => {
    const { edit } = await keeping(RELEASE)
    await edit({ bindings: [] })
    expect((await edit({ steps: [LINT, BUNDLE, NOTES, PUBLISH] })).bindings).toEqual([])
  })

  it("keeps a nested file's order to its folder", async () => {
    const memory = await openMemory()
    const { candidates } = await memory.ingestInstructions({ file: 'web/AGENTS.md', text: RELEASE })
    const { id, within } = candidates.find(({ kind }) => kind === 'procedure')
    const { bindings } = await memory.review(id, 'edit', { steps: [LINT, 'Run `just pack`', NOTES, PUBLISH] })
    expect(bindings).toMatchObject([{ done: 'just pack', within }])
  })
})
