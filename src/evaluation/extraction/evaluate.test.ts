import { readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expect, test } from 'vitest'
import { cliUser } from '../../../test/support/cli.js'
import { scratch } from '../../../test/support/memory.js'
import { modelServer } from '../../../test/support/model-server.js'
import { evaluate, modelExtractor, sample } from './index.js'

const EXAMPLE = resolve('examples/eval')
const snapshot = join(EXAMPLE, 'snapshot.jsonl')
const lines = (rows) => rows.map((row) => JSON.stringify(row)).join('\n')
const DRIFTS = { id: 't10', labels: [{ class: 'lesson', quote: 'the lock file drifts' }] }
/** One right, one spurious, one missed, one rightly empty and one to do. */
const MIXED = [
  DRIFTS,
  { id: 't3', labels: [] },
  { id: 't8', labels: ['episodic'] },
  { id: 't1', labels: [] },
  { id: 't4', labels: null },
]

function saved(content) {
  const file = join(scratch(), 'labels.jsonl')
  writeFileSync(file, Array.isArray(content) ? lines(content) : content)
  return file
}
const scored = (labels, options = {}) => evaluate({ snapshot, labels: saved(labels), ...options })

test('every figure is counted', async () => {
  expect(await scored(MIXED)).toMatchObject({
    labelled: 4,
    unlabelled: 1,
    exactMatches: 2,
    yield: 50,
    recall: 50,
    precision: 50,
    falsePositives: 1,
    falseNegatives: 1,
    byClass: [
      { class: 'lesson', found: 1, spurious: 1 },
      { class: 'episodic', missed: 1 },
    ],
    passed: false,
  })
})

test('thresholds replace the demand for no mistake, and finding nothing meets none', async () => {
  expect((await scored(MIXED, { minPrecision: 50, minRecall: 50 })).passed).toBe(true)
  expect((await scored(MIXED, { minRecall: 51 })).passed).toBe(false)
  expect((await scored([MIXED[2]], { minPrecision: 1 })).passed).toBe(false)
  expect(await scored(MIXED, { classes: ['fact'] })).toMatchObject({ falsePositives: 0, falseNegatives: 1 })
})

test('a candidate answers one label, and only with the right words', async () => {
  expect(await scored([{ id: 't10', labels: ['lesson', ...DRIFTS.labels] }])).toMatchObject({
    truePositives: 1,
    falseNegatives: 1,
  })
  expect(await scored([{ id: 't10', labels: [{ class: 'lesson', quote: 'in CI' }] }])).toMatchObject({
    truePositives: 0,
  })
})

test.each([
  JSON.stringify(MIXED, null, 2),
  `\`\`\`json\n${lines(MIXED)}\n\`\`\`\n`,
  MIXED.map((row) => JSON.stringify(row, null, '\t')).join('\n\n'),
  `// mine\n${lines(MIXED).replaceAll('\n', ', // checked\r\n').replace('"}]', '",},]').replace('lesson', 'Lesson')}`,
  Buffer.from(`\ufeff${lines(MIXED)}`, 'utf16le'),
])('labels saved in way %# score the same', async (content) => {
  expect(await scored(content)).toEqual(await scored(MIXED))
})

test.each([
  ['{"id": "t1", "labels": [}', 'not valid JSON'],
  ['{"id": "t1", "labels": []', 'not valid JSON'],
  ['{“id”: "t1"}', 'straight double quotes'],
  ['{"id": "t99", "labels": []}', 'no turn "t99"'],
  ['{"id": "t10", "labels": []}', 'labelled twice'],
  ['{"id": "t2", "labels": []}', "the assistant's"],
  ['{"id": "t1", "label": []}', 'no "labels"'],
  ['{"id": "t1", "labels": ["leson"]}', '"leson" is no class'],
  ['{"id": "t1", "labels": [{"class": "fact", "qoute": "red"}]}', 'no "qoute"'],
  ['{"id": "t1", "labels": [{"class": "fact", "quote": "green"}]}', 'is not in the turn'],
  ['{"id": "t1", "labels": [], "text": "Other words"}', 'changed after sampling'],
  ['['.repeat(100_000), 'nested deeper'],
])('bad row %# is refused with its line', async (row, reason) => {
  await expect(scored(`${lines([DRIFTS])}\n\n${row}\n`)).rejects.toThrow(new RegExp(`labels.jsonl:3: .*${reason}`))
})

test('a turn that the model could not read is never an exact match, and fails any threshold', async () => {
  const lesson = { type: 'lesson', consequence: 'the lock file drifts', content: 'Pass it' }
  const server = await modelServer(({ question }) => (question.includes('drifts') ? [lesson] : 'oops'))
  const extractor = modelExtractor({ env: {}, baseUrl: server.url, maxCalls: 2, onError() {} })
  await expect(scored(MIXED, { extractor })).rejects.toThrow('cap of 2')
  const evaluation = await scored([DRIFTS, MIXED[3]], { extractor, minRecall: 10 })
  expect(evaluation).toMatchObject({ recall: 100, exactMatches: 1, errors: [{ id: 't1' }], passed: false })
})

test('a sample is seeded, even across lengths, redacted, and never overwritten', async () => {
  const turns = Array.from({ length: 40 }, (_, n) => ({
    role: 'user',
    session: 's',
    text: `PGPASSWORD=hunter2hunter2 ${'so '.repeat(n)}`,
  }))
  const draw = async (rows, seed) => {
    const folder = scratch()
    const sampled = await sample(saved(rows), { folder, size: 8, seed })
    return { ...sampled, folder, rows: readFileSync(sampled.labels, 'utf8') }
  }
  const first = await draw(turns, 1)
  expect(first.strata.map(({ drawn }) => drawn)).toEqual([2, 2, 2, 2])
  expect((await draw(turns.toReversed(), 1)).rows).toBe(first.rows)
  expect((await draw(turns, 2)).rows).not.toBe(first.rows)
  expect(readFileSync(first.snapshot, 'utf8')).not.toContain('hunter2')
  await expect(sample(saved(turns), { folder: first.folder })).rejects.toThrow('already exists')
  await expect(evaluate(first)).rejects.toThrow('No turn')
  writeFileSync(first.labels, first.rows.replaceAll('null', '[]'))
  expect(await evaluate({ snapshot: first.snapshot, labels: first.labels })).toMatchObject({
    labelled: 8,
    passed: true,
  })
})

test('the command exits 0 on the example, 1 on a mistake and 2 on bad input', async () => {
  const { run, json } = cliUser()
  expect((await run(['eval', EXAMPLE])).code).toBe(0)
  expect((await run(['eval', EXAMPLE, '--labels', saved(MIXED)])).code).toBe(1)
  expect(await run(['eval', EXAMPLE, '--min-recall', '0.8'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('write 80'),
  })
  expect(await json(['eval', 'sample', snapshot, '--size', '4'])).toMatchObject({ drawn: 4, turns: 11 })
})
