import { describe, expect, it } from 'vitest'
import { InputError } from '../../../events/errors.js'
import { MAX_INSTRUCTIONS_CHARS, MAX_INSTRUCTIONS_LINES, MAX_NESTING } from '../limits.js'
import { extractInstructions } from './instructions.js'

const read = (...lines: string[]) => extractInstructions(lines.join('\n'), 'AGENTS.md')

describe('extractInstructions', () => {
  it('reads through bold and wrapped lines, and quotes them as they stand', () => {
    const lines = ['- **Never edit `api.gen.ts`**, because the generator', '  overwrites it on every', '  build.']
    expect(read(...lines)).toMatchObject([
      {
        text: 'Never edit `api.gen.ts`, because the generator overwrites it on every build.',
        consequence: 'the generator\n  overwrites it on every\n  build',
        evidence: [{ session: 'AGENTS.md' }],
      },
    ])
  })

  it('takes a reason from a nested bullet or from under a heading, but not from the next bullet', () => {
    const reasons = (...lines: string[]) => read(...lines).flatMap((item) => (item.kind === 'lesson' ? item.step : []))
    expect(reasons('- Pin actions by hash', '  - Why: tags can be moved')).toEqual(['Pin actions by hash'])
    expect(reasons('## Never mock the clock', '', 'It hides real races.')).toEqual(['Never mock the clock'])
    expect(reasons('- Pin actions by hash', '- The nightly job is slow')).toEqual([])
  })

  it('reads a table by its column titles', () => {
    const table = [
      '| Avoid | Use instead | Why |',
      '|---|---|---|',
      '| `pip install` | `uv add` | Keeps the lockfile current |',
    ]
    expect(read(...table)).toMatchObject([
      {
        consequence: 'Keeps the lockfile current',
        bindings: [{ type: 'forbid', command: 'pip install', instead: 'uv add' }],
      },
    ])
  })

  it('finds nothing in a table of commands, a file list or a description', () => {
    const table = ['| Command | Does |', '|---|---|', '| `npm test` | Run the tests |']
    expect(read(...table, '', '- `src/` - the source', '', 'The server is small.')).toEqual([])
  })

  it('turns the items under a forbidding heading into prohibitions', () => {
    expect(read("## Don't", '- Run `git stash`', '- Add dependencies')).toMatchObject([
      { text: 'Never: Run `git stash`', bindings: [{ type: 'forbid', command: 'git stash' }] },
      { text: 'Never: Add dependencies', stance: 'constraint' },
    ])
  })

  it('keeps the occasion that a heading names, and binds nothing under it', () => {
    const [fact] = read('## On Windows', '- Never run `make`.')
    expect(fact?.text).toBe('On Windows: Never run `make`.')
    expect(fact).not.toHaveProperty('bindings')
  })

  it('types facts by their heading', () => {
    const facts = read('## Decisions', '- Money is stored in cents', '## Requirements', '- Works offline')
    expect(facts).toMatchObject([{ stance: 'decision' }, { stance: 'requirement' }])
  })

  it('reads a numbered list with its fenced commands as one procedure', () => {
    const list = [
      '## Releasing',
      '1. Build it:',
      '   ```sh',
      '   make dist',
      '   ```',
      '2. Tag the commit (critical)',
      '3. Push the tag',
    ]
    expect(read(...list)).toMatchObject([
      {
        name: 'Releasing',
        steps: ['Build it: `make dist`', 'Tag the commit (critical)', 'Push the tag'],
        criticalStep: 'Tag the commit (critical)',
      },
    ])
  })

  it('reads steps that are headings', () => {
    expect(read('# Key rotation', '## Step 1: Create a key', '## Step 2: Deploy it')).toMatchObject([
      { name: 'Key rotation', steps: ['Create a key', 'Deploy it'] },
    ])
  })

  it('does not take numbered rules for steps', () => {
    const kinds = read('## Rules', '1. Use strict mode', '2. Keep files short', '3. Prefer pure functions').map(
      ({ kind }) => kind,
    )
    expect(kinds).toEqual(['fact', 'fact', 'fact'])
  })

  it('learns nothing from fences, comments, front matter or an exported block', () => {
    const rule = 'Never run `npm ci`, it breaks the links.'
    const exported = ['<!-- hardwon:start -->', rule, '<!-- hardwon:end -->']
    expect(read('\ufeff---', `note: ${rule}`, '---', '```', rule, '```', '<!--', rule, '-->', ...exported)).toEqual([])
    expect(read(...exported, rule)).toHaveLength(1)
  })

  it('reads rules that a file wraps in tags of its own', () => {
    expect(read('<critical_rules>', 'Never commit secrets.', '</critical_rules>')).toMatchObject([
      { text: 'Never commit secrets.' },
    ])
  })

  it('quotes an item with its code, and gives the lead-in that it depends on', () => {
    const lines = [
      '## Checks',
      '**Before each push:**',
      '- Lint:',
      '  ```sh',
      '  make lint',
      '  ```',
      '',
      'Never run `make clean`.',
    ]
    expect(read(...lines)).toMatchObject([
      {
        text: 'Before each push: Lint: `make lint`',
        evidence: [{ quote: 'Lint:\n  ```sh\n  make lint', lead: 'Before each push:' }],
      },
      { text: 'Never run `make clean`.' },
    ])
  })

  it.each(['\r\n', '\r'])('reads a file whose lines end in %j', (end) => {
    const lines = [
      '---',
      'note: Never run `npm ci`.',
      '---',
      'Never run:',
      '',
      '- `git stash`',
      '',
      '| Avoid | Use |',
      '|-|-|',
      '| `pip` | `uv` |',
    ]
    const bindings = (text: string) => extractInstructions(text, 'f').map((item) => item.bindings)
    expect(bindings(lines.join('\n'))).toHaveLength(2)
    expect(bindings(lines.join(end))).toEqual(bindings(lines.join('\n')))
  })

  it('reads a long list, code block and comment as it does short ones', () => {
    const many = (line: string) => Array.from({ length: 300 }, () => line)
    const rule = 'Never run `npm ci`.'
    const lines = [
      'Never run:',
      ...many('- x'),
      '- `git stash`',
      '',
      '```',
      ...many(rule),
      '```',
      '<!--',
      ...many(rule),
      '-->',
      'Never run `sudo`.',
    ]
    expect(read(...lines).flatMap(({ bindings = [] }) => bindings)).toMatchObject([
      { command: 'git stash' },
      { command: 'sudo' },
    ])
  })

  it.each([
    ['x'.repeat(MAX_INSTRUCTIONS_CHARS + 1), /AGENTS\.md.*limit.*characters/],
    ['\n'.repeat(MAX_INSTRUCTIONS_LINES), /AGENTS\.md.*limit.*lines/],
    [`\n${'> '.repeat(MAX_NESTING + 1)}x`, /Line 2 of AGENTS\.md is nested/],
    [`- a\n${'\t'.repeat(26)}- b`, /Line 2 of AGENTS\.md is indented/],
  ])('refuses a file past a limit by name: %#', (text, message) => {
    expect(() => read(text)).toThrow(InputError)
    expect(() => read(text)).toThrow(message)
  })
})

it('reads list marks that a no-break space or a tab follows, as when they were copied from a page', () => {
  const file =
    '## Release steps\n\n1. Run the build\n2. Tag the commit\n\n## Rules\n\n- Never rebase, because it loses work.'
  const read = (text: string) => extractInstructions(text, 'AGENTS.md').map(({ kind, text }) => [kind, text])
  expect(read(file).map(([kind]) => kind)).toEqual(['procedure', 'lesson'])
  expect(read(file.replaceAll(' ', '\u00a0'))).toEqual(read(file))
  expect(read(file.replace(/^(-|\d\.) /gm, '$1\t'))).toEqual(read(file))
})
