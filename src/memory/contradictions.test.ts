import { describe, expect, it } from 'vitest'
import { checkoutWith, writeTree } from '../../test/support/checkout.js'
import { openMemory } from '../../test/support/memory.js'
import { findContradictions } from './contradictions.js'

const NO_SCRIPT = 'npm error Missing script: "lint"'

/** A project in which a script, a program, a flag and a path have each failed in two sessions, as have its tests. */
async function project() {
  const cwd = checkoutWith({ 'web/package.json': '{}' })
  const memory = await openMemory({ cwd, probes: true })
  const run = (session: string, command: string, output?: string) =>
    memory.record({ session, cwd, tool: 'Bash', input: { command } }, { ok: !output, output })
  for (const session of ['a', 'b']) {
    await run(session, 'npm run lint', NO_SCRIPT)
    await run(session, 'npm run lint:all')
    await run(session, 'zorp build', 'bash: zorp: command not found')
    await run(session, 'cargo build --fast', "error: unexpected argument '--fast' found")
    await run(session, 'npm test', 'Tests: 2 failed, 5 passed')
    const read = { session, cwd, tool: 'Read', input: { file_path: `${cwd}/docs/setup.md` } }
    await memory.record(read, { ok: false, output: 'File does not exist.' })
  }
  const found = (text?: string, file = 'AGENTS.md') =>
    findContradictions(memory, { cwd, files: text ? [{ file, text }] : [] })
  const culprits = async (text?: string, file?: string) =>
    (await found(text, file)).map(({ rule }) => rule.culprit.name)
  return { cwd, memory, run, found, culprits }
}

describe('an instruction that asks for what keeps failing', () => {
  it('is given once, with its line, the count and the fix', async () => {
    const { memory, found } = await project()
    const text = '# Shop\n\nBe brief.\n\nRun `npm run lint` before committing.\n'
    await memory.ingestInstructions({ file: 'AGENTS.md', text })
    expect(await found(text)).toMatchObject([
      {
        rule: { failures: 2, sessions: 2, fix: { use: 'lint:all' } },
        instructions: [{ file: 'AGENTS.md', line: 5, quote: 'Run `npm run lint` before committing.' }],
      },
    ])
    expect(await found()).toMatchObject([{ instructions: [{ file: 'AGENTS.md', line: 5, id: expect.any(String) }] }])
    expect(await found(text.replace('lint', 'lint:all'))).toEqual([])
  })

  it('is found in what was said, and in the rules file', async () => {
    const { cwd, memory, found } = await project()
    const { id } = await memory.remember({
      text: 'Use zorp.',
      bindings: [{ type: 'forbid', command: 'make', instead: 'zorp' }],
    })
    const entry =
      '[[rules]]\nid = "lint"\nquote = "Lint first."\n[[rules.bindings]]\nwhen = "git commit"\npassed = "npm run lint"\n'
    writeTree(cwd, { '.hardwon/rules.toml': `version = 1\n${entry}` })
    const places = (await found()).flatMap(({ instructions }) => instructions)
    expect(places).toContainEqual({ quote: 'Use zorp.', id })
    expect(places).toContainEqual({ quote: 'Lint first.', file: '.hardwon/rules.toml', line: 4, id: 'lint' })
  })

  it('needs no binding', async () => {
    const { found, culprits } = await project()
    for (const [text, culprit] of [
      ['## Commands\n\n- `npm run lint`: checks the style', 'lint'],
      ['## Commands\n\n| what | command |\n|---|---|\n| style | `npm run lint` |', 'lint'],
      ['Generate the client with `zorp gen <name>`.', 'zorp'],
      ['Run `zorp`, not `make`.', 'zorp'],
      ['To compile, run `cargo build --fast`.', '--fast'],
      ['See `docs/setup.md` for the keys.', `docs/setup.md`],
    ])
      expect(await culprits(text), text).toEqual([expect.stringContaining(culprit as string)])
    const block = '## Build\n\n```sh\n# style\ngit pull\n$ zorp fmt\n```\n'
    expect(await found(block)).toMatchObject([{ instructions: [{ line: 6 }] }])
  })
})

describe('there is no contradiction', () => {
  it('in words that ban it, doubt it, or mean something else', async () => {
    const { culprits } = await project()
    for (const text of [
      'Run `npm test` before committing.',
      'Never run `npm run lint`.',
      'Use `npm run check` instead of `npm run lint`.',
      'Commands to avoid:\n\n- `npm run lint`',
      'Niemals ausführen:\n\n- `npm run lint`',
      'Run `npm run lint` if the script exists.',
      'Run `npm run lint:all` and `cargo build`.',
      'In `web/`, run `npm run lint`.',
      'Run `cd web && npm run lint`.',
      '## Commands\n\n```sh\ncd web\nnpm run lint\n```',
      '## Commands\n\n```sh\n# Wrong:\nnpm run lint\n```',
      '## Commands\n\n```sh\nsource env/bin/activate\nzorp build\n```',
      '## Commands\n\n```sh\nzorp build || make\n```',
      'Write your notes to `docs/setup.md`.',
    ])
      expect(await culprits(text), text).toEqual([])
    expect(await culprits('Run `npm run lint`.', 'web/AGENTS.md')).toEqual([])
  })

  it('once it works, is there, or is muted', async () => {
    const { cwd, memory, run, found } = await project()
    const text = 'Run `npm run lint`.\n\nRead `docs/setup.md`.\n\nRun `zorp build`.'
    const before = await found(text)
    expect(before).toHaveLength(3)
    await run('c', 'npm run lint')
    writeTree(cwd, { 'docs/setup.md': '' })
    await memory.mute(before.find(({ rule }) => rule.culprit.name === 'zorp')?.rule.id ?? '')
    expect(await found(text)).toEqual([])
  })
})
