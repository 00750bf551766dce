import fc from 'fast-check'
import { expect, test } from 'vitest'
import { rowsOf } from '../../../test/support/contents.js'
import { runs, sharedStore } from '../../../test/support/memory.js'
import { InputError, open } from '../../index.js'

const text = fc.constantFrom(
  'Use pnpm, not npm.',
  'Always use pnpm instead of npm.',
  'Use npm, not pnpm.',
  'Always run `pnpm test` before `git push`, otherwise CI goes red.',
  'This is how I close the books, memorise it. Export the ledger, reconcile against the bank, then mail the summary.',
  'Then archive the receipts.',
  'Our release process:\n1. Run `pnpm test`\n2. Run `pnpm pack`\n3. Run `pnpm publish`',
  'The reconcile step matters most. If you skip it the totals drift.',
)
const action = fc.record({
  verb: fc.constantFrom(
    ...'ingest ingest ingest remember promote promote reject edit supersede undo forget call run rollback freeze'.split(
      ' ',
    ),
  ),
  text,
  source: fc.constantFrom('local', 'local', 'bot'),
  session: fc.constantFrom('a', 'b'),
  pick: fc.nat(20),
})

async function act(memory, { verb, text, source, session, pick }) {
  const items = await memory.knowledge()
  const [id, other] = [pick, pick + 1].map((at) => items[at % items.length]?.id ?? 'none')
  if (verb === 'ingest') return memory.with({ source }).ingest([{ role: 'user', text, session }])
  if (verb === 'remember') return memory.with({ source }).remember({ text })
  if (verb === 'forget') return memory.forget(id)
  if (verb === 'call') return memory.record({ tool: 'Bash', input: { command: 'pnpm test' }, session }, { ok: true })
  if (verb === 'run') return memory.runs.step((await memory.runs.start(id)).id, 1)
  if (verb === 'rollback') return pick % 2 ? memory.checkpoint('here') : memory.rollback('here')
  if (verb === 'freeze') return pick % 3 ? memory.resume() : memory.freeze()
  return memory.review(id, verb, { edit: { text }, supersede: { supersedes: [other] } }[verb])
}

/** The rows, without what names their generation: a number after the scope, and a hash before each term. */
async function derived(store) {
  const withoutGeneration = (column, value) => {
    if (column === 'scope') return value.slice(0, 'test'.length)
    return column === 'terms' ? value.split(' ').map((term) => term.slice(6)) : value
  }
  return JSON.stringify(await rowsIn(store), withoutGeneration, 1)
}

const rowsIn = (store) =>
  rowsOf(store, [
    ...['knowledge', 'bindings', 'turns'].map((table) => `SELECT * FROM ${table} ORDER BY 1, 2, 3`),
    'SELECT id, seq, terms FROM terms ORDER BY id',
    `SELECT * FROM documents WHERE shelf IN ('run', 'forgotten', 'open runs') ORDER BY shelf, id`,
  ])

test('a rebuild arrives at the same state after any history', async () => {
  const property = fc.asyncProperty(fc.array(action, { minLength: 10, maxLength: 30 }), async (actions) => {
    const store = sharedStore()
    const memory = await open({ store, scope: 'test', probes: false })
    for (const each of actions) {
      await act(memory, each).catch((error) => {
        if (!(error instanceof InputError)) throw error
      })
    }
    const before = await derived(store)
    await memory.rebuild()
    const after = await derived(store)
    await memory.close()
    expect(after).toEqual(before)
  })
  await fc.assert(property, { seed: 4, numRuns: runs(40) })
})
