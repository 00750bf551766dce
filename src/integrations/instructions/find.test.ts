import { join } from 'node:path'
import { expect, test } from 'vitest'
import { checkoutWith, type Tree, writeTree } from '../../../test/support/checkout.js'
import { scratch } from '../../../test/support/memory.js'
import { findInstructions } from './find.js'

/** What is found in a checkout inside a home: each file's coverages, and the reasons for leaving others out. */
async function find(tree: Tree, { atHome = {} as Tree, named = [] as string[], env = (_home: string) => ({}) } = {}) {
  const home = writeTree(scratch(), atHome)
  const cwd = checkoutWith(tree, join(home, 'shop'))
  const { files, skipped } = await findInstructions(named, { cwd, home, env: env(home) })
  return {
    files: Object.fromEntries(files.map(({ file, covers, global }) => [file.replace(home, '~'), global ?? covers])),
    skipped: skipped.map(({ reason }) => reason.replaceAll(home, '~')),
  }
}

const everywhere = [{}]

test("finds each host's files, nested ones for their folders, and none in other people's code", async () => {
  const top = ['AGENTS.md', 'AGENTS.override.md', 'CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md', 'GEMINI.md']
  const more = ['.cursorrules', '.github/copilot-instructions.md', '.claude/rules/deep/git.md']
  const passedBy = ['node_modules/x', 'api/vendor/y', 'out', 'web/cache', 'logs/a', 'module', '.claude/worktrees/b']
  const nested = ['web/AGENTS.md', 'api/v1/.claude/CLAUDE.md', 'logs/kept/GEMINI.md', 'cache/AGENTS.md']
  const names = [...top, ...more, ...nested, ...passedBy.map((folder) => `${folder}/AGENTS.md`), 'README.md']
  const { files, skipped } = await find({
    ...Object.fromEntries(names.map((name) => [name, 'Words.'])),
    '.gitignore': '# built\r\nout/\r\nlogs/*\r\n!logs/kept\r\nCLAUDE.local.md\r\n.claude\r\n',
    'web/.gitignore': '/cache',
    'module/.git': 'gitdir: elsewhere',
    'web/loop': { link: '..' },
    [`${'deep/'.repeat(11)}AGENTS.md`]: 'Words.',
  })
  expect(files).toEqual({
    ...Object.fromEntries([...top, ...more].map((name) => [name, everywhere])),
    'web/AGENTS.md': [{ folder: 'web' }],
    'api/v1/.claude/CLAUDE.md': [{ folder: 'api/v1' }],
    'logs/kept/GEMINI.md': [{ folder: 'logs/kept' }],
    'cache/AGENTS.md': [{ folder: 'cache' }],
  })
  expect(skipped).toEqual([])
})

test.each([
  ['.claude/rules/a.md', 'paths:\n  - "src/**/*.{ts,tsx}" # code\n  - lib/**', ['src/**/*.{ts,tsx}', 'lib/**']],
  ['.claude/rules/a.md', 'paths: [\r\n  "a/**",\r\n  \'b/**\',\r\n]\r', ['a/**', 'b/**']],
  ['.claude/rules/a.md', 'description: all', undefined],
  ['.cursor/rules/a.mdc', 'description: Use: this\nglobs: *.py,tests/**\nalwaysApply: false', ['*.py', 'tests/**']],
  ['.cursor/rules/a.mdc', 'globs: *.py\nalwaysApply: true', undefined],
  ['.cursor/rules/a.mdc', 'description: releases\nglobs:\nalwaysApply: false', 'on request'],
  ['.cursor/rules/a.mdc', 'globs: []', 'on request'],
  ['.github/instructions/a.instructions.md', 'applyTo: "**/*.go, go.mod"', ['**/*.go', 'go.mod']],
  ['.github/instructions/a.instructions.md', "applyTo: '**'", undefined],
  ['.github/instructions/a.instructions.md', 'description: x', 'on request'],
])('%s with the front matter %j is for %j', async (name, matter, paths) => {
  const { files, skipped } = await find({ [name]: `---\n${matter}\n---\nWords.\n` })
  if (paths === 'on request') expect([files, skipped]).toEqual([{}, [expect.stringContaining(paths)]])
  else expect(files).toEqual({ [name]: [{ paths }] })
})

test('follows imports outside code, five deep and through cycles, and reads a linked file once', async () => {
  const chain = Object.fromEntries([1, 2, 3, 4, 5, 6].map((at) => [`docs/${at}.md`, `@${at + 1}.md @../CLAUDE.md`]))
  const { files, skipped } = await find({
    'AGENTS.md': 'See @docs/1.md, @my\\ notes.md#top and @missing.md.\n`@a.md` me@a.md <!-- @a.md -->\n```\n@a.md\n```',
    'CLAUDE.md': { link: 'AGENTS.md' },
    'api/CLAUDE.md': '@../shared.md',
    'web/CLAUDE.md': '@../shared.md @../AGENTS.md',
    ...chain,
    ...Object.fromEntries(['a.md', 'my notes.md', 'shared.md'].map((name) => [name, 'Words.'])),
  })
  expect(files).toEqual({
    'AGENTS.md': everywhere,
    ...Object.fromEntries([1, 2, 3, 4, 5].map((at) => [`docs/${at}.md`, everywhere])),
    'my notes.md': everywhere,
    'api/CLAUDE.md': [{ folder: 'api' }],
    'web/CLAUDE.md': [{ folder: 'web' }],
    'shared.md': [{ folder: 'api' }, { folder: 'web' }],
  })
  expect(skipped).toEqual([])
})

test('a repository cannot have a file from outside it read, or one that is not Markdown', async () => {
  const tree = {
    'CLAUDE.md': '@~/diary.md @../diary.md @inside.md @.env @settings.md',
    'inside.md': { link: '../diary.md' },
    'settings.md': { link: '.env' },
    'GEMINI.md': { link: '../diary.md' },
    '.claude/rules': { link: '../../notes' },
    '.env': 'KEY=1',
  }
  const atHome = { 'diary.md': 'Private.', 'notes/a.md': 'Private.' }
  const { files, skipped } = await find(tree, { atHome })
  expect(files).toEqual({ 'CLAUDE.md': everywhere })
  expect(skipped).toHaveLength(5)
  expect((await find(tree, { atHome, named: ['CLAUDE.md'] })).files).toEqual(files)
  expect((await find(tree, { atHome, named: ['../diary.md'] })).files).toEqual({ '~/diary.md': everywhere })
})

test("reads the user's own files and what they import, from the folders that the hosts' variables name", async () => {
  const usual = [
    '.claude/rules/a.md',
    '.codex/AGENTS.md',
    '.gemini/GEMINI.md',
    '.config/opencode/AGENTS.md',
    '.copilot/copilot-instructions.md',
    '.pi/agent/AGENTS.md',
    'dot/a.md',
  ]
  const moved = [
    'c/CLAUDE.md',
    'x/AGENTS.override.md',
    'g/.gemini/GEMINI.md',
    'xdg/opencode/AGENTS.md',
    'o/AGENTS.md',
    'o/copilot-instructions.md',
  ]
  const atHome = {
    ...Object.fromEntries([...usual, ...moved, 'x/AGENTS.md'].map((name) => [name, 'Words.'])),
    '.claude/CLAUDE.md': '@~/dot/a.md',
  }
  const globals = (names: string[]) => Object.fromEntries(names.map((name) => [`~/${name}`, true]))
  const variables = { CLAUDE_CONFIG_DIR: 'c', CODEX_HOME: 'x', GEMINI_CLI_HOME: 'g', XDG_CONFIG_HOME: 'xdg' }
  const env = (home: string) =>
    Object.fromEntries(
      Object.entries({ ...variables, OPENCODE_CONFIG_DIR: 'o', COPILOT_HOME: 'o', PI_CODING_AGENT_DIR: 'o' }).map(
        ([k, v]) => [k, join(home, v)],
      ),
    )
  expect((await find({}, { atHome })).files).toEqual(globals([...usual, '.claude/CLAUDE.md']))
  expect((await find({}, { atHome, env })).files).toEqual(globals(moved))
  expect((await find({}, { atHome, named: ['../dot/a.md'] })).files).toEqual(globals(['dot/a.md']))
})

test('a named file covers what it would if it were found', async () => {
  const tree = { 'AGENTS.md': 'Words.', 'web/CLAUDE.md': '@../style.md', 'style.md': 'Words.' }
  const web = [{ folder: 'web' }]
  expect((await find(tree, { named: ['style.md'] })).files).toEqual({ 'style.md': web })
  expect((await find(tree, { named: ['web/CLAUDE.md'] })).files).toEqual({ 'web/CLAUDE.md': web, 'style.md': web })
})

test('reports each file that it cannot read, and reads the rest', async () => {
  const { files, skipped } = await find({
    'AGENTS.md': Buffer.from('Caf\xe9', 'latin1'),
    'AGENTS.override.md/inside': '',
    'CLAUDE.md': { link: 'nowhere.md' },
    'CLAUDE.local.md': 'x'.repeat(1_000_001),
    'GEMINI.md': Buffer.from('\ufeffWords.', 'utf16le'),
  })
  expect(files).toEqual({ 'GEMINI.md': everywhere })
  expect(skipped.join('\n')).toMatch(/not UTF-8.*\n.*not a regular file.*\n.*does not exist.*\n.*larger than/)
})
