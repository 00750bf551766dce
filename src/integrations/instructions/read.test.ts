import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { checkoutWith, writeTree } from '../../../test/support/checkout.js'
import { startServer } from '../../../test/support/http.js'
import { openMemory, scratch } from '../../../test/support/memory.js'
import { clientHome, openRemote } from '../../../test/support/remote.js'
import type { Memory } from '../../index.js'
import { findInstructions } from './find.js'
import { readInstructions } from './read.js'

const ban = (target: string) => `- Never run \`make ${target}\`.\n`
const texts = (items: { text: string }[]) => items.map(({ text }) => /make (\w+)/.exec(text)?.[1]).sort()

/** Reads as `knowledge read` does, and accepts whatever is new. */
async function read(memory: Memory, cwd: string, home: string, named: string[] = []) {
  const report = await readInstructions(memory, await findInstructions(named, { cwd, home, env: {} }))
  for (const { id } of report.candidates) await memory.review(id, 'promote')
  return report
}

test('a file that is deleted or no longer imported ends its items, and a rule that moves does not end', async () => {
  const home = writeTree(scratch(), { '.claude/CLAUDE.md': ban('mine'), '.codex/AGENTS.md': ban('kept') })
  const cwd = checkoutWith({
    'AGENTS.md': `@docs/more.md\n\n${ban('moves')}`,
    'GEMINI.md': ban('unreadable'),
    'docs/more.md': ban('imported'),
    'docs/named.md': ban('named'),
    'web/AGENTS.md': ban('deleted'),
  })
  const memory = await openMemory({ cwd, scope: undefined, probes: true })
  await read(memory, cwd, home)
  await read(memory, cwd, home, ['docs/named.md'])
  writeTree(cwd, { 'AGENTS.md': '', 'CLAUDE.md': ban('moves'), 'GEMINI.md': Buffer.from([0xe9]) })
  for (const path of [join(cwd, 'web'), join(home, '.claude/CLAUDE.md')]) rmSync(path, { recursive: true })

  const { ended, restored, candidates } = await read(memory, cwd, home)
  expect([texts(ended), restored, candidates]).toEqual([['deleted', 'imported', 'mine'], [], []])
  expect(texts(await memory.knowledge({ status: 'active' }))).toEqual(['kept', 'moves', 'named', 'unreadable'])
})

test("through a server, limits and global files are kept, and each teammate's own copy decides", async () => {
  const home = writeTree(clientHome().home, { '.claude/CLAUDE.md': ban('mine') })
  const server = await startServer({ scope: undefined })
  const cwd = checkoutWith({ 'web/AGENTS.md': ban('wipe') })
  const memoryOf = async (source: string, role: string) =>
    openRemote(await server.issue({ source, role, vouch: true }), { cwd, scope: undefined, probes: true })
  const [ada, bo] = [await memoryOf('ada', 'reviewer'), await memoryOf('bo', 'agent')]
  await read(ada, cwd, home)
  const holds = async (memory: Memory, target: string, folder: string) =>
    (await memory.check({ tool: 'Bash', input: { command: `make ${target}` }, cwd: folder, session: folder }))
      .action === 'hold'

  const edited = checkoutWith({ 'web/AGENTS.md': '' })
  const blog = checkoutWith({}, undefined, 'blog')
  await read(bo.with({ cwd: edited }), edited, scratch())
  expect({
    inFolder: await holds(bo, 'wipe', join(cwd, 'web')),
    outsideFolder: await holds(bo, 'wipe', cwd),
    inEditedClone: await holds(bo, 'wipe', join(edited, 'web')),
    ownGlobal: await holds(ada, 'mine', blog),
    othersGlobal: await holds(bo, 'mine', blog),
  }).toEqual({ inFolder: true, outsideFolder: false, inEditedClone: false, ownGlobal: true, othersGlobal: false })
  expect(texts((await read(ada.with({ cwd: edited }), edited, home)).ended)).toEqual(['wipe'])
})

test.each([
  [{ '.git/refs/remotes/origin/HEAD': 'ref: refs/remotes/origin/develop\n' }, []],
  [{ '.git/packed-refs': '# pack-refs\nabc refs/heads/master\n' }, []],
  [{ '.git/refs/heads/main': 'abc\n' }, []],
  [{ '.git/refs/remotes/origin/HEAD': 'ref: refs/remotes/origin/topic\n' }, ['deleted', 'removed']],
  [{}, ['deleted', 'removed']],
])('with %j, a reading on the branch `topic` ends %j', async (refs, expected) => {
  const home = scratch()
  const main = checkoutWith({ 'AGENTS.md': ban('removed'), 'web/AGENTS.md': ban('deleted') })
  const topic = checkoutWith({ 'AGENTS.md': '', '.git/HEAD': 'ref: refs/heads/topic\n', ...refs })
  const memory = await openMemory({ cwd: main, scope: undefined, probes: true })
  await read(memory, main, home)
  const { ended, keptForOtherBranches } = await read(memory.with({ cwd: topic }), topic, home)
  expect([texts(ended), keptForOtherBranches.length]).toEqual([expected, 2 - expected.length])
  const holds = async (cwd: string) =>
    (await memory.preview({ tool: 'Bash', input: { command: 'make removed' }, cwd, session: cwd })).action === 'hold'
  expect([await holds(main), await holds(topic)]).toEqual([expected.length === 0, false])
})

test("a shared store is sent the user's own file only when it is named, and then keeps its rules", async () => {
  const home = writeTree(scratch(), {
    '.claude/CLAUDE.md': `@more.md\n\n${ban('mine')}`,
    '.claude/more.md': ban('too'),
  })
  const cwd = checkoutWith({ 'AGENTS.md': ban('ours') })
  const memory = await openMemory({ cwd, scope: undefined, probes: true })
  const readShared = async (named: string[]) =>
    readInstructions(memory, await findInstructions(named, { cwd, home, env: {}, isStoreShared: true }))
  const { candidates, skipped } = await readShared([])
  expect([texts(candidates), skipped.length]).toEqual([['ours'], 2])
  expect(texts((await readShared([join(home, '.claude/CLAUDE.md')])).candidates)).toEqual(['mine', 'too'])
  expect((await readShared([])).dropped).toEqual([])
})
