import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { InputError } from '../../../events/errors.js'
import { ownBlock } from '../../../events/own-words.js'
import type { ConversationTurn } from '../language/sentences.js'
import { MAX_TURN_CHARS } from '../limits.js'
import { extract } from './extract.js'
import { extractInstructions } from './instructions.js'

const user = (text: string): ConversationTurn => ({ role: 'user', text, session: 's' })
const RULE = 'Never edit the dump because the next migration rewrites it.'

describe('pasted text', () => {
  it.each([
    ['a fence', `\`\`\`\n${RULE}\n\`\`\``],
    ['a fence left open', `look:\n\`\`\`text\n${RULE}`],
    ['a log', `2031-04-02 10:00:01 starting\n${RULE}\n2031-04-02 10:00:02 stopped`],
    ['tool output', `hint: ${RULE}`],
    ['a stack trace', `TypeError: ${RULE}\n    at load (src/db.ts:10:3)`],
    ['a diff', `diff --git a/x b/x\n@@ -1,2 +1,2 @@\n- ${RULE}\n+ ${RULE}\n\n ${RULE}`],
    ['code', `# ${RULE}\ndef dump():\n    """\n    ${RULE}\n    """`],
    ['a quotation', `> ${RULE}`],
    ["a host's reminder", `<system-reminder>\n${RULE}\n</system-reminder>`],
    ["Hardwon's own words", ownBlock(RULE)],
  ])('teaches nothing in %s', (_, text) => {
    expect(extract([user(text)])).toEqual([])
  })

  it('does not hide what the user says beside it', () => {
    expect(extract([user(`Error: dump is stale\n    at load (db.ts:1:1)\n${RULE}`)])).toHaveLength(1)
  })
})

describe('an emoji', () => {
  const PUSH = 'Never run `git push --force`, because it rewrites shared history.'

  it.each([
    `Good morning 🙂. ${PUSH} Carry on.`,
    `Good morning 🙂 ${PUSH}`,
    `Good morning ☀️ 👨‍👩‍👧 ${PUSH}`,
    `Good morning :) . ${PUSH}`,
    `✨ ${PUSH}`,
    `🚫 ${PUSH}`,
    `❌ ${PUSH}`,
    'Never 🙂 run `git push --force` 🙏, because it rewrites shared history 😱.',
  ])('hides nothing in %j', (text) => {
    const found = extract([user(text)])
    expect(found).toMatchObject([{ text: PUSH, consequence: 'it rewrites shared history', bindings: { length: 1 } }])
    expect(found[0].evidence[0].quote.isWellFormed()).toBe(true)
  })

  it.each(['⛔', '🚫'])('%s forbids as a cross does', (sign) => {
    const texts = (mark) => extractInstructions(`- ${mark} Commit the dump`, 'AGENTS.md').map(({ text }) => text)
    expect(texts(sign)).toEqual(['Never: Commit the dump'])
  })
})

describe('extract', () => {
  it('gives the same id to the same teaching in any session, case or emphasis', () => {
    const [plain] = extract([user(RULE)])
    const [loud] = extract([
      { ...user('**NEVER** edit the dump  because the next migration rewrites it!'), session: 't' },
    ])
    expect(loud?.id).toBe(plain?.id)
    expect(plain).toMatchObject({ id: expect.stringMatching(/^[0-9a-f]{12}$/), extractor: 'rules/2' })
  })

  it('reads a turn up to the limit and no further', () => {
    const padding = '\n'.repeat(MAX_TURN_CHARS)
    expect(extract([user(RULE + padding)])).toHaveLength(1)
    expect(extract([user(padding + RULE)])).toEqual([])
  })

  it('finds every sentence of a paragraph longer than the segmenter is given at once', () => {
    const rules = Array.from({ length: 300 }, (_, port) => `Never open port ${port} to the world.`)
    expect(extract([user(rules.join(' '))]).map(({ text }) => text)).toEqual(rules)
  })

  it.each([
    [null, /turns must be an array/],
    [[null], /turns\[0\]\.role/],
    [[user('hi'), { role: 'user', session: 's' }], /turns\[1\]\.text/],
    [[{ role: 'user', text: '', session: 6 }], /turns\[0\]\.session/],
  ])('names the fault in %j', (turns, message) => {
    expect(() => extract(turns as never)).toThrow(InputError)
    expect(() => extract(turns as never)).toThrow(message)
  })

  it('only ever quotes: evidence is at its offsets, and a consequence is inside the evidence', () => {
    const piece = fc.oneof(
      {
        weight: 3,
        arbitrary: fc.constantFrom(
          RULE,
          'Always warm it',
          'If you skip it',
          'the demo won’t start',
          'How we ship: tag it, push it, then post it.',
        ),
      },
      {
        weight: 3,
        arbitrary: fc.constantFrom(
          ' otherwise ',
          ' — ',
          '. ',
          ', ',
          '\n',
          '\r\n',
          '\n- ',
          '\n1. ',
          '\n# ',
          '**',
          '`',
          '(',
          ')',
          '|',
          'İ',
          '🙂',
        ),
      },
      { weight: 1, arbitrary: fc.string({ unit: 'binary', maxLength: 5 }) },
    )
    const text = fc.array(piece, { maxLength: 14, size: 'max' }).map((pieces) => pieces.join(' '))
    let lessons = 0
    const quotesOnly = fc.property(fc.array(text, { minLength: 1, maxLength: 3 }), (texts) => {
      const items = extract(texts.map(user))
      expect(extract(texts.map(user))).toEqual(items)
      expect(new Set(items.map(({ id }) => id)).size).toBe(items.length)
      for (const item of [...items, ...extractInstructions(texts[0] ?? '', 'f')]) {
        expect(item.confidence).toBeGreaterThan(0)
        expect(item.confidence).toBeLessThanOrEqual(1)
        for (const { quote, turn = -1, start, end } of item.evidence) expect(texts[turn]?.slice(start, end)).toBe(quote)
        if (item.kind !== 'lesson') continue
        lessons++
        expect(item.evidence.some(({ quote }) => item.consequence && quote.includes(item.consequence))).toBe(true)
      }
    })
    fc.assert(quotesOnly, { seed: 4, numRuns: 300 })
    expect(lessons).toBeGreaterThan(100)
  })
})
