import { statSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { onDay, repository } from '../../../test/support/backtest.js'
import { writeTree } from '../../../test/support/checkout.js'
import { scratch } from '../../../test/support/memory.js'
import { findWritingTimes } from './dates.js'

const LINT = 'Run the linter before every commit.'
const TAGS = 'Leave tags to the release job.'

async function startsOf(top: string, file: string, ...quotes: string[]) {
  const sources = quotes.map((quote) => ({ file, quote }))
  return [...(await findWritingTimes(sources, top)).values()]
}

test('words are dated by their first commit, however they were wrapped or moved since', async () => {
  const { top, git, commit } = repository()
  commit(2, { 'CLAUDE.md': `${LINT}\n` })
  commit(5, { 'CLAUDE.md': `# Rules\n\n- ${TAGS}\n- ${LINT.replace(' before', '\n  before')}\n` })
  git(8, 'mv', 'CLAUDE.md', 'AGENTS.md')
  writeTree(top, { 'CLAUDE.md': { link: 'AGENTS.md' } })
  commit(8, {})
  for (const file of ['AGENTS.md', 'CLAUDE.md'])
    expect(await startsOf(top, file, LINT, TAGS)).toEqual([
      { at: onDay(2), by: 'commit' },
      { at: onDay(5), by: 'commit' },
    ])
})

test('uncommitted words are dated by their file, and others not at all where git cannot tell', async () => {
  const { top, git, commit } = repository()
  commit(2, { 'AGENTS.md': `${LINT}\n` })
  commit(3, { 'other.txt': '' })
  writeTree(top, { 'AGENTS.md': `${LINT}\n\n${TAGS}\n`, 'CLAUDE.local.md': TAGS })
  const at = statSync(join(top, 'AGENTS.md')).mtime.toISOString()
  expect(await startsOf(top, 'AGENTS.md', TAGS)).toEqual([{ at, by: 'edit' }])
  expect(await startsOf(top, 'CLAUDE.local.md', TAGS)).toEqual([undefined])

  const shallow = join(scratch(), 'shallow')
  git(4, 'clone', '-q', '--depth', '1', pathToFileURL(top).href, shallow)
  expect(await startsOf(shallow, 'AGENTS.md', LINT)).toEqual([undefined])
  expect(await startsOf(writeTree(scratch(), { 'AGENTS.md': LINT }), 'AGENTS.md', LINT)).toEqual([undefined])
})
