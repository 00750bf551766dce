import { expect, test } from 'vitest'
import { bytesOf } from '../../../../test/support/contents.js'
import { openMemory, sharedStore } from '../../../../test/support/memory.js'
import { InputError } from '../../../index.js'

const RULE = 'Never run `make clean`, because it wipes the zanzibar quokka cache.'
const user = (text, session = 's') => ({ role: 'user', text, session })
const bash = (command, id) => ({ tool: 'Bash', input: { command }, session: 's', id })

async function onDisk() {
  const store = sharedStore()
  const bytes = () => bytesOf(store)
  return { memory: await openMemory({ store }), store, bytes }
}

test('the words are in no byte of an open store, wherever they had spread', async () => {
  const { memory, store, bytes } = await onDisk()
  await openMemory({ store })
  await memory.record(bash('make clean', '1'), { ok: false, declined: true, output: `The user said: ${RULE}` })
  const { candidates } = await memory.ingest([
    user(`I prefer tabs over spaces. ${RULE}`),
    { role: 'assistant', text: 'Right: It wipes the Zanzibar\nquokka cache!', session: 's' },
  ])
  const { id } = candidates.find(({ kind }) => kind === 'lesson')
  await memory.review(id, 'promote')
  const { message } = await memory.check(bash('make clean', '2'))
  await memory.record(bash('make clean', '2'), { ok: false, output: message })
  await memory.record(bash('cat notes.json', '3'), { ok: true, output: JSON.stringify(`Notes\n${RULE}`) })
  await memory.review(id, 'edit', { text: 'Never run `make clean`: the xylophone burns.' })
  expect(await bytes()).toMatch(/zanzibar/)

  await memory.forget(id)
  expect(await bytes()).not.toMatch(/zanzibar|quokka|xylophon/i)
  expect(await memory.check(bash('make clean', '4'))).toEqual({ action: 'pass' })
  expect(await memory.knowledge()).toMatchObject([{ evidence: [{ quote: 'I prefer tabs over spaces.' }] }])
})

test('neither a log, a file, a model, a rebuild nor a rollback brings them back', async () => {
  const { memory, bytes } = await onDisk()
  const [{ id }] = (await memory.ingest([user(RULE)])).candidates
  await memory.checkpoint('before')
  await memory.forget(id)
  await memory.rollback('before')
  await memory.ingest([user(RULE), user(`As I said: ${RULE.toUpperCase()}`, 'copy')])
  await memory.ingestInstructions({ file: 'AGENTS.md', text: `- ${RULE}` })
  await expect(memory.propose({ text: RULE })).rejects.toThrow(/forgotten/)
  await memory.rebuild()
  expect(await memory.knowledge()).toEqual([])
  expect(await bytes()).not.toMatch(/zanzibar/i)
})

test('the owner can still remember them on purpose', async () => {
  const memory = await openMemory()
  await memory.forget((await memory.remember({ text: RULE })).id)
  await memory.remember({ text: RULE })
  await memory.rebuild()
  expect(await memory.recall('quokka')).toMatchObject([{ text: RULE }])
})

test('an item that is rolled back can be forgotten too', async () => {
  const { memory, bytes } = await onDisk()
  await memory.checkpoint('empty')
  const { id } = await memory.remember({ text: 'Zanzibar 東京の住所' })
  await memory.rollback('empty')
  await memory.forget(id)
  expect(await bytes()).not.toMatch(/zanzibar/i)
  expect(await bytes()).not.toContain(Buffer.from('住所').toString('latin1'))
})

test('a procedure takes its lessons and shorter tellings with it, but outlives one of its lessons', async () => {
  const teach = async () => {
    const { memory, bytes } = await onDisk()
    await memory.ingest([
      user('This is how I feed the zoo, memorise it. Thaw the krill, weigh the quokka, then log the totals.'),
    ])
    await memory.ingest([
      user('Then lock the aviary.'),
      user('The weigh step matters most. If you skip it the zanzibar vet gets cross.'),
    ])
    const idOf = async (kind) => (await memory.knowledge({ kind }))[0].id
    return { memory, bytes, idOf }
  }
  const whole = await teach()
  await whole.memory.forget(await whole.idOf('procedure'))
  expect(await whole.bytes()).not.toMatch(/krill|quokka|aviary|zanzibar/)

  const part = await teach()
  const [{ steps }] = await part.memory.knowledge({ kind: 'procedure' })
  await part.memory.forget(await part.idOf('lesson'))
  expect(await part.bytes()).not.toMatch(/zanzibar/)
  expect(await part.memory.knowledge()).toMatchObject([{ steps, lessons: [] }])
})

test('forgetting a word that the ledger itself uses breaks nothing', async () => {
  const memory = await openMemory()
  await memory.ingest([user('Use pnpm, not npm.')])
  await memory.forget((await memory.remember({ text: 'user' })).id)
  expect(await memory.extraction.pending('any')).toMatchObject([{ turn: { role: 'user' } }])
})

test('an unknown id, or another source, is refused', async () => {
  const memory = await openMemory()
  const { id } = await memory.remember({ text: RULE })
  await expect(memory.forget('nothing')).rejects.toThrow(InputError)
  await expect(memory.with({ source: 'bot' }).forget(id)).rejects.toThrow(/owner/)
})
