import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseReply } from '../../../evaluation/extraction/index.js'

const ITEM = { type: 'preference', content: 'Likes "}" and ]', quote: 'tabs', confidence: 0.7 }
const JSON_REPLY = JSON.stringify({ items: [ITEM] })

test.each([
  JSON_REPLY,
  JSON.stringify([ITEM], null, 2),
  JSON.stringify(ITEM),
  `\`\`\`json\n${JSON_REPLY}\n\`\`\``,
  `Here [1] is what I found {roughly}:\n${JSON_REPLY}\nOtherwise it would be {"items":[]}.`,
  `The form is {"items": [...]}, so: ${JSON_REPLY}`,
  `<think>Perhaps {"items": [ or not</think>${JSON_REPLY}`,
])('the items are read from %s', (reply) => {
  expect(parseReply(reply)).toEqual({ proposals: [ITEM], malformed: 0 })
})

test('a reply that holds nothing is no error', () => {
  expect(parseReply('{"items": []}')).toEqual({ proposals: [], malformed: 0 })
})

test.each([
  '',
  'Nothing here.',
  '- [ ] read the message',
  '{"answer": 4}',
  '{"items": [{"type": "project", "steps": []}, {"ty',
  '{"items": [{"steps": []},,]}',
  "{'items': [{'type': 'procedure', 'steps': []}]}",
  '[{"'.repeat(30_000),
])('bad reply %# is an error rather than nothing found', (reply) => {
  expect(parseReply(reply)).toMatchObject({ proposals: [], error: expect.any(String) })
})

test('unknown types and empty content are dropped and counted', () => {
  const items = [{ ...ITEM, type: 'gossip' }, { ...ITEM, content: ' ' }, null, { ...ITEM, type: ' Preference' }]
  expect(parseReply(JSON.stringify(items))).toEqual({ proposals: [ITEM], malformed: 3 })
})

test.each([
  [7, 1],
  [-1, 0],
  ['0.25', 0.25],
  ['high', 0.5],
  [undefined, 0.5],
])('a confidence of %s becomes %s', (confidence, expected) => {
  expect(parseReply(JSON.stringify([{ ...ITEM, confidence }])).proposals[0].confidence).toBe(expected)
})

test('a reply cut off anywhere is an error', () => {
  const reply = JSON.stringify({ items: [{ type: 'procedure', steps: [] }, ITEM] })
  fc.assert(
    fc.property(fc.nat(reply.length - 1), (length) => parseReply(reply.slice(0, length)).error !== undefined),
    { seed: 1 },
  )
})
