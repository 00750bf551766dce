import { symlinkSync } from 'node:fs'
import { join, relative } from 'node:path'
import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { folderWith, jsonl } from '../../../test/support/logs.js'
import { InputError } from '../../events/errors.js'
import { knownLogFolders, selectLogs } from './find.js'

const log = (at?: string) => jsonl([{ tool: 'ls', ok: true, at }])

test('folders are searched for logs, each once, oldest first', async () => {
  const folder = folderWith({
    'a.jsonl': log(),
    'b.jsonl': log('2021-01-01T00:00:00Z'),
    'deep/c.jsonl.gz': gzipSync(log('2020-01-01T00:00:00Z')),
    'notes.md': '',
    'sessions-index.json': '{}',
    'b/subagents/agent-1.meta.json': '{}',
    'node_modules/d.json': log(),
    '.git/e.json': log(),
  })
  symlinkSync(folder, join(folder, 'deep', 'loop'))
  symlinkSync(join(folder, 'gone'), join(folder, 'dangling.jsonl'))
  const { sources, ignored } = await selectLogs([folder, join(folder, 'b.jsonl'), folder])
  expect(ignored).toEqual([{ file: join(folder, 'dangling.jsonl'), reason: 'does not exist' }])
  expect(sources.map(({ file }) => relative(folder, file))).toEqual([join('deep', 'c.jsonl.gz'), 'b.jsonl', 'a.jsonl'])
})

test('a path that does not exist is refused by name', async () => {
  const path = join(folderWith({}), 'gone.jsonl')
  await expect(selectLogs([path])).rejects.toEqual(new InputError(`${path} does not exist.`))
})

test('a format is told by content, not by name', async () => {
  const folder = folderWith({ 'calls.txt': log(), 'package.jsonl': '{"name":"app"}' })
  const [calls, other] = [join(folder, 'calls.txt'), join(folder, 'package.jsonl')]
  expect(await selectLogs([calls, folder])).toMatchObject({
    sources: [{ file: calls }],
    ignored: [{ file: other, reason: expect.stringMatching(/^is JSON, but/) }],
  })
  await expect(selectLogs([folder, other])).rejects.toThrow('not in a known log format')
})

test("the hosts' folders are found under the home folder, or where their variables point", async () => {
  const home = folderWith({
    '.claude/projects/app/s.jsonl': '12',
    '.claude/projects/app/s/subagents/agent-1.jsonl': '345',
    '.codex/sessions/old.jsonl': '1',
    'elsewhere/sessions/2026/new.jsonl': '1234',
    '.gemini/tmp/app/chats/session.json': '1',
    '.gemini/tmp/app/logs.json': '[]',
  })
  expect(await knownLogFolders({ HOME: home, CODEX_HOME: join(home, 'elsewhere') })).toEqual([
    { host: 'claude-code', folder: join(home, '.claude', 'projects'), files: 2, bytes: 5 },
    { host: 'codex', folder: join(home, 'elsewhere', 'sessions'), files: 1, bytes: 4 },
    { host: 'gemini', folder: join(home, '.gemini', 'tmp'), files: 1, bytes: 1 },
  ])
  expect(await knownLogFolders({ USERPROFILE: join(home, 'nobody') })).toEqual([])
})
