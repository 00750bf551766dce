import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { checkoutWith, writeTree } from '../../../test/support/checkout.js'
import { scratch } from '../../../test/support/memory.js'
import { quoteFinder } from '../../events/instructions/quotes.js'
import { isStillWritten } from './sources.js'

const QUOTE = 'Never run `make wipe` here.'

test.each([
  [true, QUOTE, '> - Never run\r\n>   `make wipe`\r\n>   here.\r\n'],
  [true, QUOTE, Buffer.from(`\ufeff${QUOTE}`, 'utf16le')],
  [true, QUOTE, `Comments open with \`<!--\`.\n\n${QUOTE}\n\nThey close with \`-->\`.`],
  [true, 'Avoid: … `make wipe`', '## Avoid:\n- `make nuke`\n- `make wipe`'],
  [true, 'Never log in with TOKEN=[redacted] here.', 'Never log in with TOKEN=k3y0123456789 here.'],
  [true, 'Pas de caf\u00e9.', 'Pas de cafe\u0301.'],
  [true, '不要直接修改生成的文件。', '不要直接修改\n生成的文件。'],
  [true, 'Never push\n', '- Never push to main\n- **Never push**\n'],
  [true, 'Never push\n', 'Never push. It breaks things.'],
  [false, 'Never push\n', '- Never push to main\n'],
  [false, QUOTE, 'Never run `make clean` here.'],
  [false, QUOTE, `<!--\n${QUOTE}\n-->`],
  [false, QUOTE, `<hardwon>\n- ${QUOTE}\n</hardwon>`],
  [false, 'Avoid: … `make wipe`', '## Useful:\n- `make wipe`'],
  [false, 'npm is banned', 'pnpm is banned'],
])('it is %s that %j is written in %j', async (expected, quote, text) => {
  expect(await isStillWritten({ file: 'AGENTS.md', quote }, checkoutWith({ 'AGENTS.md': text }))).toBe(expected)
})

test('a missing file ends only a rule that was read from the disk', async () => {
  const [source, checkout] = [{ file: 'web/CLAUDE.md', quote: QUOTE }, checkoutWith({})]
  expect(await isStillWritten(source, checkout)).toBe(true)
  expect(await isStillWritten({ ...source, mustExist: true }, checkout)).toBe(false)
  expect(await isStillWritten({ ...source, mustExist: true }, undefined)).toBe(true)
})

test('only what a host loads is looked into', async () => {
  const home = writeTree(scratch(), { 'diary.md': '', '.claude/CLAUDE.md': '@mine.md', '.claude/mine.md': '' })
  const tree = { 'CLAUDE.md': '@docs/a.md @.env @../diary.md', 'docs/a.md': '@b.md', 'docs/b.md': '', '.env': '' }
  const links = { 'AGENTS.md': { link: '.env' }, 'GEMINI.md': { link: '../diary.md' } }
  const checkout = checkoutWith({ ...tree, ...links, 'notes.md': '' }, join(home, 'shop'))
  const loaded = ['CLAUDE.md', 'docs/b.md', join(home, '.claude/CLAUDE.md'), join(home, '.claude/mine.md')]
  const others = ['.env', 'notes.md', 'none.md', '../diary.md', join(home, 'diary.md'), ...Object.keys(links)]
  const judged: string[] = []
  for (const file of [...loaded, ...others])
    if (!(await isStillWritten({ file, quote: QUOTE, mustExist: true }, checkout))) judged.push(file)
  expect(judged).toEqual(loaded)
})

test('a quote is found on its line however the text is wrapped', () => {
  const gap = fc.constantFrom(' ', '  ', '\n', '\r\n  ', '\n> ', '\t')
  const words = fc.array(fc.tuple(fc.stringMatching(/^[a-z.*-]{1,5}$/), gap), { minLength: 1, maxLength: 20 })
  const isFound = fc.property(words, fc.nat(), (pairs, pick) => {
    const numbered = pairs.map(([word, after], at) => [`w${at}x${word}`, after])
    const from = pick % pairs.length
    const quote = numbered.slice(from).map(([word]) => word)
    const line = numbered.slice(0, from).flat().join('').split('\n').length
    expect(quoteFinder(numbered.flat().join(''))(quote.join(' '))).toBe(line)
  })
  fc.assert(isFound, { seed: 15 })
})
