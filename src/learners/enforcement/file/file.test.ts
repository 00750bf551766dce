import { execFileSync } from 'node:child_process'
import { mkdirSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { openMemory, scratch } from '../../../../test/support/memory.js'
import type { Binding } from '../../../events/bindings.js'
import { checkRulesFile } from './check.js'
import { deriveExamples } from './derive-examples.js'
import { RULES_LIMITS, type RuleEntry } from './format.js'
import { parseRulesFile } from './parse.js'
import { withEntries } from './update.js'

const ban = (name: string, more = '') =>
  `[[rules]]\nid = "${name}"\nquote = "No ${name}."\n${more}bindings = [{ when = "${name}" }]\n`
const entry = (id: string, fields: Partial<RuleEntry> = {}): RuleEntry => ({
  id,
  quote: `No ${id}.`,
  bindings: [{ type: 'check', when: id }],
  examples: [],
  ...fields,
})

async function checkout() {
  const top = scratch()
  for (const folder of ['.git', '.hardwon', 'web/.hardwon']) mkdirSync(join(top, folder), { recursive: true })
  const memory = await openMemory({ cwd: top, probes: true })
  const warnings = vi.spyOn(process, 'emitWarning').mockImplementation(() => {})
  onTestFinished(() => warnings.mockRestore())
  const holds = async (command: string, cwd = top) =>
    (await memory.preview({ tool: 'Bash', input: { command }, session: 's', cwd })).action === 'hold'
  return { top, file: join(top, '.hardwon/rules.toml'), holds, warned: () => warnings.mock.calls.map(([text]) => text) }
}

describe("a checkout's rules file", () => {
  it('holds calls in any of its folders, and each edit counts at once', async () => {
    const { top, file, holds, warned } = await checkout()
    writeFileSync(join(top, 'web/.hardwon/rules.toml'), '')
    for (const [banned, free] of [
      ['aaa', 'bbb'],
      ['bbb', 'aaa'],
    ]) {
      writeFileSync(file, ban(banned))
      expect([await holds(banned), await holds(banned, join(top, 'web')), await holds(free)]).toEqual([
        true,
        true,
        false,
      ])
    }
    mkdirSync(join(top, 'web/vendored/.git'), { recursive: true })
    expect(await holds('bbb', join(top, 'web/vendored'))).toBe(false)
    rmSync(file)
    expect([await holds('bbb'), await holds('constructor'), warned()]).toEqual([false, false, []])
  })

  it('holds without its source, but not once the quote has left it', async () => {
    const { top, file, holds } = await checkout()
    writeFileSync(file, ban('frob', 'source = "AGENTS.md"\n'))
    expect(await holds('frob')).toBe(true)
    writeFileSync(join(top, 'AGENTS.md'), 'Use frob freely.')
    expect(await holds('frob')).toBe(false)
  })

  it.for<[string, (text: string) => string | Buffer]>([
    ['a byte order mark and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['CR', (text) => text.replaceAll('\n', '\r')],
    ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ])('is read with %s', async ([, save]) => {
    const { file, holds, warned } = await checkout()
    writeFileSync(file, save(ban('aaa') + ban('bbb')))
    expect([await holds('aaa'), await holds('bbb'), warned()]).toEqual([true, true, []])
  })

  it.for<[string, RegExp, (file: string) => unknown]>([
    ['too large', /larger than the limit/, (file) => [writeFileSync(file, ban('frob')), truncateSync(file, 2 ** 31)]],
    ['too long', /limit of 1000 rules/, (file) => writeFileSync(file, ban('frob').repeat(RULES_LIMITS.rules + 1))],
    ['a link to a device', /a device/, (file) => symlinkSync('/dev/zero', file)],
    ['a pipe', /a pipe/, (file) => execFileSync('mkfifo', [file])],
    ['not text', /not UTF-8/, (file) => writeFileSync(file, Buffer.from(`# é\n${ban('frob')}`, 'latin1'))],
    ['newer', /version 2.*Upgrade/, (file) => writeFileSync(file, `version = 2\n${ban('frob')}`)],
  ])('lets the call run, and warns once, when it is %s', async ([, cause, make]) => {
    const { file, holds, warned } = await checkout()
    make(file)
    expect([await holds('frob'), await holds('frob')]).toEqual([false, false])
    expect(warned()).toEqual([expect.stringMatching(cause)])
  })
})

describe('parsing', () => {
  const before = ban('aaa')
  it.for<[string, number, RegExp]>([
    [ban('bad', 'strict = yes\n'), 8, /not valid TOML/],
    [ban('bad', 'source = """never closed\n'), 8, /not valid TOML/],
    [ban('bad').replace('}]', '},'), 8, /not valid TOML/],
    [ban('bad').replace('[[rules]]', '[[rules]'), 5, /not valid TOML/],
    [ban('bad').replace('[[rules]]', '[rules]'), 5, /begins with `\[\[rules\]\]`/],
    [ban('bad').replace('[[rules]]', '[[rule]]'), 5, /no field "rule"/],
    [ban('bad', '<<<<<<< HEAD\nstrict = true\n=======\n>>>>>>> topic\n'), 8, /merge conflict/],
    [`<<<<<<< HEAD\n${ban('one')}||||||| base\n=======\n${ban('two')}>>>>>>> topic\n`, 5, /merge conflict/],
    [ban('bad', 'stirct = true\n'), 8, /no field "stirct"/],
    [ban('bad', '__proto__ = 1\n'), 8, /not valid TOML/],
    [ban('bad', 'strict = "true"\n'), 8, /true or false/],
    [ban('bad', 'source = "../AGENTS.md"\n'), 8, /from the top of the repository/],
    [ban('bad', `examples = ${'['.repeat(5000)}\n`), 8, /not valid TOML/],
    [ban('bad', 'examples = [{ expect = "stop", calls = ["a"] }]\n'), 8, /Example 1.*expect/],
    [ban('bad').replace('when', 'wen'), 8, /Binding 1.*wen/],
    [ban('bad').replace(/quote.*\n/, ''), 5, /needs a `quote`/],
    [ban('aaa'), 6, /line 1 already has the id/],
  ])('reports the line of a bad entry, and keeps its neighbours: %#', async ([bad, line, message]) => {
    const { entries, problems } = await parseRulesFile(before + bad + ban('zzz'))
    expect(entries.map(({ id }) => id)).toEqual(['aaa', 'zzz'])
    expect(problems).toEqual([{ line, message: expect.stringMatching(message) }])
  })

  it('takes no line of a string for a header or a conflict', async () => {
    const quote = 'Write\n[[rules]]\n=======\nabove it.'
    const parsed = await parseRulesFile(ban('aaa').replace('"No aaa."', `"""${quote}"""`) + ban('zzz'))
    expect(parsed).toMatchObject({ entries: [{ quote }, { id: 'zzz', line: 8 }], problems: [] })
  })

  it('gives entries that share a quote ids of their own', async () => {
    const { entries } = await parseRulesFile(
      ban('aaa')
        .replace(/id.*\n/, '')
        .repeat(3),
    )
    expect(new Set(entries.map(({ id }) => id)).size).toBe(3)
  })

  it('keeps the entries around one that is mangled in any way', async () => {
    const middle = ban('mmm', 'examples = [\n  { expect = "hold", calls = ["mmm"] },\n]\n')
    const cut = fc.integer({ min: '[[rules]]\n'.length, max: middle.length - 1 })
    const noise = fc.string({ unit: fc.constantFrom(...'"\'[]{}=#\\,.\n a'), maxLength: 6 })
    const keepsOthers = fc.asyncProperty(cut, fc.nat(8), noise, async (at, length, added) => {
      const { entries } = await parseRulesFile(
        `${before}${middle.slice(0, at)}${added}${middle.slice(at + length)}\n${ban('zzz')}`,
      )
      expect(entries.map(({ id }) => id)).toEqual(expect.arrayContaining(['aaa', 'zzz']))
    })
    await fc.assert(keepsOthers, { seed: 1, numRuns: 200 })
  })
})

describe('writing', () => {
  it('replaces an entry in place and appends the rest, keeping comments and line ends', async () => {
    const crlf = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`
    const old = `# Ours.\n${ban('aaa', 'strict = true # since May\n')}\n# About zzz.\n${ban('zzz').trim()}`
    const updated = await withEntries(crlf(old), [entry('new'), entry('aaa')], 'rules.toml')
    const replaced = ban('aaa').replace('bindings', '# since May\nbindings')
    expect(updated).toBe(crlf(`# Ours.\n${replaced}\n# About zzz.\n${ban('zzz')}\n${ban('new')}`))
    expect(await withEntries(updated, [entry('aaa')], 'rules.toml')).toBe(updated)
  })

  it.for<[string, RegExp]>([
    [ban('aaa', 'strict =\n'), /rules.toml:4: .*Mend that first/],
    ['version = 2\n', /version 2/],
    ['rules = []\n', /\[\[rules\]\]/],
  ])('refuses a file that it would spoil: %#', async ([text, cause]) => {
    await expect(withEntries(text, [entry('new')], 'rules.toml')).rejects.toThrow(cause)
  })

  it('writes any words so that they are read back the same', async () => {
    const unit = fc.oneof(
      fc.string({ unit: 'grapheme', maxLength: 1 }),
      fc.constantFrom(...'"\'\\\n\r\t\x7f#', '[[rules]]'),
    )
    const survives = fc.asyncProperty(fc.string({ unit }), async (words) => {
      const written = entry('aaa', { quote: `<${words}>` })
      const once = await withEntries('', [written], 'rules.toml')
      expect(await parseRulesFile(await withEntries(once, [written], 'rules.toml'))).toMatchObject({
        entries: [written],
      })
    })
    await fc.assert(survives, { seed: 1, numRuns: 100 })
  })

  it.for<[string, object]>([
    ['hold pass', { type: 'forbid', command: 'npm', instead: 'pnpm' }],
    ['hold pass', { type: 'order', first: 'make lint', before: 'git commit' }],
    ['hold pass', { when: 'git commit', passed: 'make test', within: 'web/**' }],
    ['hold pass', { when: { run: 'git push', branch: 'release/*' } }],
    ['hold pass', { when: 'git push', asked: true }],
    ['hold pass', { when: { change: '**/gen/*.{ts,js}' } }],
    ['hold pass', { when: 'finish', after: { change: '*.proto' }, passed: 'buf generate' }],
    ['hold', { when: 'git stash' }],
    ['remind pass', { when: { change: 'src/' }, remind: true }],
    ['hold pass', { when: 'pnpm', instead: 'npm', within: 'legacy/**' }],
    ['hold pass', { when: { change: 'api/**/*.lock' }, within: 'api/src/**' }],
    ['', { when: { change: '*.rs', code: 'unwrap' } }],
  ])('derives examples that %s', async ([expected, binding]) => {
    const examples = await deriveExamples(entry('aaa', { bindings: [{ type: 'check', ...binding } as Binding] }))
    expect(examples.map((example) => example.expect).join(' ')).toBe(expected)
  })
})

describe('checking', () => {
  it('finds a quote that is gone, a missing source and a wrong example, and notes what another rule holds', async () => {
    const { top, file } = await checkout()
    writeFileSync(join(top, 'AGENTS.md'), '- No\n  aaa.\n')
    const examples = 'examples = [\n{ expect = "pass", calls = ["bbb"] },\n{ expect = "hold", calls = ["ls"] },\n]\n'
    const sources = { aaa: 'AGENTS.md', bbb: 'AGENTS.md', ccc: 'docs/CLAUDE.md' }
    const bans = Object.entries(sources).map(([name, source]) => ban(name, `source = "${source}"\n`))
    writeFileSync(file, bans.join('') + ban('ddd', examples))
    expect(await checkRulesFile(file, top)).toEqual({
      ok: false,
      rules: 4,
      examples: 2,
      problems: [
        { line: 8, message: expect.stringContaining('AGENTS.md does not have the quote') },
        { line: 13, message: expect.stringContaining('CLAUDE.md does not exist') },
        { line: 21, message: expect.stringMatching(/^Example 2: .*"ls" passes/) },
      ],
      notes: [
        { line: 1, message: 'No example shows that this rule, or 2 more below, ever comes up.' },
        { line: 20, message: 'Example 1 passes its own rule, but the rule at line 6 holds it.' },
      ],
    })
  })
})
