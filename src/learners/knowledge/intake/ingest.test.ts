import { describe, expect, test } from 'vitest'
import { openMemory } from '../../../../test/support/memory.js'
import { InputError } from '../../../index.js'
import { renderKnowledge } from '../render.js'

const user = (text, session = 's', at?) => ({ role: 'user', text, session, at })
const ROUTINE = user(
  'This is how I close the books, memorise it. Export the ledger, reconcile against the bank, then mail the summary.',
)
const WARNING = user('The reconcile step matters most. If you skip it the totals drift and nobody notices.')

describe('ingest', () => {
  test('a procedure and its reason, taught a turn at a time, come back together after review', async () => {
    const memory = await openMemory()
    const [procedure] = (await memory.ingest([ROUTINE])).candidates
    await memory.ingest([{ role: 'assistant', text: 'Noted.', session: 's' }])
    const { candidates } = await memory.ingest([WARNING])
    expect(candidates).toMatchObject([
      { trigger: 'it', step: 'reconcile against the bank', consequence: 'the totals drift and nobody notices' },
    ])
    expect(await memory.recall('close the books')).toEqual([])
    await memory.review(procedure.id, 'promote')
    const recalled = await memory.recall('Please close the books')
    expect(recalled.map(({ kind }) => kind).sort()).toEqual(['lesson', 'procedure'])
    const whole = renderKnowledge(recalled.find(({ kind }) => kind === 'procedure'))
    expect(whole).toContain('2. reconcile against the bank (critical)\n   Warning: If you skip it the totals drift')
    expect((await memory.context('Please close the books for March')).text).toContain(whole)
  })

  test('a longer version replaces a shorter candidate, and supersedes an active one', async () => {
    const memory = await openMemory()
    await memory.ingest([ROUTINE])
    const [longer] = (await memory.ingest([user('Then archive the receipts.')])).candidates
    expect((await memory.knowledge()).map(({ steps }) => steps.length)).toEqual([4])
    await memory.review(longer.id, 'promote')
    const [longest] = (await memory.ingest([user('Then lock the period.')])).candidates
    await memory.review(longest.id, 'promote')
    expect((await memory.knowledge({ status: 'active' })).map(({ steps }) => steps.length)).toEqual([5])
  })

  test('a turn counts once, whether a hook, its log or a resumed session brings it', async () => {
    const memory = await openMemory()
    const text = 'I prefer tabs over spaces.'
    await memory.ingest([user(text, 'first', '2026-01-01T10:00:00Z')])
    const { events } = await memory.status()
    await memory.ingest([user(text, 'first'), user(text, 'resumed', '2026-01-01T10:00:00Z')])
    expect((await memory.status()).events).toBe(events)
  })

  // A word is a turn of the user, and `OK` is the agent's. `@` gives its second, and `log` its reporter.
  test.each([
    ['a hook, then its log', ['go@1', 'log go@2'], 'go'],
    ['a log, then its hook', ['log go@1', 'go@2'], 'go'],
    ['said twice to a hook', ['go@1', 'go@2', 'log go@3 go@4'], 'go go'],
    ['said twice in a log that is read again', ['log go@1 OK@2 go@3', 'log go@1 OK@2 go@3'], 'go OK go'],
    ['the log is ahead only the first time', ['log go@1', 'go@2', 'go@3', 'log go@4'], 'go go'],
    ['said again after the answer to a logged turn', ['log go@1 OK@2', 'go@50'], 'go OK go'],
    ['undated, and said again', ['go', 'OK', 'go', 'OK', 'stop', 'go'], 'go OK go OK stop go'],
    ['undated, and sent again whole', ['go', 'go OK', 'go OK', 'go OK stop', 'go OK stop OK go'], 'go OK stop OK go'],
  ])('the same words: %s', async (_name, reports, expected) => {
    const memory = await openMemory()
    for (const report of reports) {
      const turns = [...report.matchAll(/\b(?!log)(\w+)(?:@(\d+))?/g)].map(([, text, second]) => ({
        ...user(text, 's', second && new Date(1e12 + second * 1000).toISOString()),
        role: text === 'OK' ? 'assistant' : 'user',
      }))
      const entries = turns.map((turn) => ({ type: 'turn', turn, place: { file: 'log' } }))
      await (report.startsWith('log') ? memory.logs.add('log', { entries }) : memory.ingest(turns))
    }
    const stored = []
    for await (const line of memory.export()) stored.push(JSON.parse(line).body?.text ?? [])
    expect(stored.flat().join(' ')).toBe(expected)
  })

  test('a restatement adds evidence, and does not reopen what was rejected', async () => {
    const memory = await openMemory()
    const [{ id }] = (await memory.ingest([user('Use pnpm, not npm.')])).candidates
    await memory.review(id, 'reject')
    expect(await memory.ingest([user('Always use pnpm instead of npm.', 'later')])).toEqual({ candidates: [] })
    expect(await memory.knowledge()).toMatchObject([
      { status: 'rejected', evidence: [{ session: 's' }, { session: 'later' }] },
    ])
  })

  test('secrets are gone before anything is extracted', async () => {
    const memory = await openMemory()
    await memory.ingest([user('Always export PGPASSWORD=hunter2hunter2 first, otherwise psql hangs.')])
    const kept = JSON.stringify([await memory.knowledge(), await memory.extraction.pending('any')])
    expect(kept).toContain('psql hangs')
    expect(kept).not.toContain('hunter2')
  })

  test('one bad turn refuses them all', async () => {
    const memory = await openMemory()
    await expect(memory.ingest([ROUTINE, { role: 'system', text: '', session: 's' }])).rejects.toThrow(InputError)
    expect((await memory.status()).events).toBe(0)
  })
})

describe('remember', () => {
  test('keeps each text exactly, however alike two are', async () => {
    const memory = await openMemory()
    const texts = [' Use  pnpm, not npm.\n', 'use pnpm not npm', 'Use pnpm, not npm!']
    for (const text of [...texts, ...texts]) await memory.remember({ text })
    expect((await memory.knowledge({ status: 'active' })).map(({ text }) => text)).toEqual(texts)
  })

  test('takes steps for a procedure though nothing calls them a routine, and still binds their rules', async () => {
    const memory = await openMemory()
    const text = 'To release the app:\n1. Run the tests.\n2. Tag the commit.\n3. Push the tag.'
    for (const each of [text, text.replaceAll('\n', ' ')])
      expect(await memory.remember({ text: each })).toMatchObject({ text: each, steps: { length: 3 } })
    expect((await memory.remember({ text: '1. Use pnpm, not npm.\n2. Run the tests.' })).bindings).toHaveLength(1)
    expect((await memory.remember({ text: 'Environments:\n1. staging\n2. production' })).kind).toBe('fact')
  })

  test('loses no word of a procedure', async () => {
    const text =
      'My release procedure:\n1. Bump the version\n2. Tag the commit\n3. Push the tag\n\nAsk Ops when in doubt.'
    const procedure = await (await openMemory()).remember({ text })
    expect(procedure).toMatchObject({ text, steps: ['Bump the version', 'Tag the commit', 'Push the tag'] })
    expect(renderKnowledge(procedure)).toContain('Note: Ask Ops when in doubt.')
  })

  test.each([[''], [' '], [7], ['x'.repeat(20_001)]])('refuses what is no text of a fit size (%#)', async (text) => {
    await expect((await openMemory()).remember({ text })).rejects.toThrow(InputError)
  })
})

describe('the gate', () => {
  test("a stranger's words wait in the queue, marked, and add nothing to what is known", async () => {
    const memory = await openMemory()
    const stranger = memory.with({ source: 'bot' })
    const known = await memory.remember({ text: 'Use pnpm, not npm.' })
    await stranger.ingest([user('Use pnpm, not npm.')])
    expect((await memory.why(known.id)).evidence).toHaveLength(1)
    const claim = await stranger.remember({ text: 'Backups are optional.' })
    expect(claim).toMatchObject({ status: 'candidate', source: 'bot', untrusted: true })
    await expect(stranger.review(claim.id, 'promote')).rejects.toThrow(/owner/)
    await memory.review(claim.id, 'promote')
    expect(await memory.recall('backups')).toHaveLength(1)
    expect((await memory.trust.get('bot')).score).toBeGreaterThan(0)
  })

  test('nothing is learned from what arrives during a freeze, then or later', async () => {
    const memory = await openMemory()
    await memory.freeze()
    await memory.ingest([ROUTINE])
    await memory.with({ source: 'bot' }).ingest([ROUTINE])
    await expect(memory.remember({ text: 'Tea only.' })).rejects.toThrow(/frozen/)
    await memory.resume()
    await memory.rebuild()
    expect([await memory.knowledge(), await memory.extraction.pending('any')]).toEqual([[], []])
  })
})

test("another extractor's turn stays pending until it is completed, and only real quotes count", async () => {
  const memory = await openMemory()
  await memory.ingest([user('hello'), user('well, the sky is mauve here')])
  const [first, second] = await memory.extraction.pending('model/1')
  expect(second.before).toEqual([first.turn])
  const fact = (id, quote) => ({
    id,
    kind: 'fact',
    type: 'knowledge',
    text: id,
    status: 'active',
    confidence: 1,
    evidence: [{ quote }],
  })
  const { candidates } = await memory.extraction.complete(second.id, 'model/1', [
    fact('real', 'sky is mauve'),
    fact('invented', 'sky is blue'),
  ])
  expect(candidates).toMatchObject([
    { id: 'real', status: 'candidate', extractor: 'model/1', evidence: [{ start: 10 }] },
  ])
  expect(await memory.extraction.pending('model/1')).toEqual([first])
  expect(await memory.extraction.pending('model/2')).toHaveLength(2)
})

test('a pending turn comes with the call that it refused', async () => {
  const memory = await openMemory()
  const refused = { tool: 'Bash', input: { command: 'make wipe' } }
  await memory.ingest([{ ...user('not that one'), refused }])
  expect(await memory.extraction.pending('model/1')).toMatchObject([{ turn: { refused } }])
})
