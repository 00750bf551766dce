import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { copyFileSync } from 'node:fs'
import { promisify } from 'node:util'
import { describe, expect, it } from 'vitest'
import { built } from '../../../test/support/cli.js'
import { openMemory, sharedStore } from '../../../test/support/memory.js'
import type { Draft } from '../../index.js'

const SEEDS = Object.entries({
  greeting: ['hi', 'hello', 'hey there'],
  farewell: ['bye', 'goodbye', 'see you'],
  thanks: ['thanks', 'thank you', 'much obliged'],
}).flatMap(([intent, texts]) => texts.map((text) => ({ text, intent })))
const HI = { text: 'hi', session: 's' }
const NOVEL = { text: 'plan my trip', session: 's' }

async function listening() {
  const memory = await openMemory()
  const received: Draft[] = []
  const unsubscribe = memory.drafts.subscribe((draft) => received.push(draft))
  await memory.bootstrap(SEEDS)
  return { memory, received, unsubscribe }
}

describe('bootstrap', () => {
  it('compiles nine seeds and publishes nothing', async () => {
    const { memory, received } = await listening()
    for (const { text, intent } of SEEDS) {
      expect(await memory.respond(text)).toMatchObject({ intent })
      await memory.perceive({ text, session: 'seed', source: 'bootstrap' })
      await memory.with({ source: 'bootstrap' }).perceive({ text, session: 'seed' })
    }
    expect(received).toEqual([])
  })

  it('stores nothing when it is loaded again', async () => {
    const { memory } = await listening()
    await memory.bootstrap(SEEDS)
    expect(await memory.status()).toMatchObject({ events: 9 })
  })
})

describe('drafts', () => {
  it('come from reflexes and planners on one topic, until the listener leaves', async () => {
    const { memory, received, unsubscribe } = await listening()
    await memory.perceive(HI)
    await memory.perceive(NOVEL)
    memory.drafts.publish({ response: 'A plan.', cost: 3 })
    unsubscribe()
    await memory.perceive(HI)
    expect(received).toMatchObject([
      { by: 'reflex', intent: 'greeting', ...HI },
      { by: 'planner', response: 'A plan.', cost: 3 },
    ])
  })

  it('are shared by the views of a scope, and by no other scope', async () => {
    const { memory, received } = await listening()
    await memory.with({ source: 'visitor' }).perceive(HI)
    memory.with({ scope: 'other' }).drafts.publish({ response: 'Elsewhere.' })
    expect(received).toMatchObject([{ by: 'reflex' }])
  })

  it('reach the next listener when one throws', async () => {
    const { memory } = await listening()
    const received: Draft[] = []
    const warned = once(process, 'warning')
    memory.drafts.subscribe(() => JSON.parse('{'))
    memory.drafts.subscribe((draft) => received.push(draft))
    await memory.perceive(HI)
    expect(received).toHaveLength(1)
    expect(String(await warned)).toContain('A listener to drafts failed')
  })

  it('follow what another connection teaches and rolls back', async () => {
    const store = sharedStore()
    const [reader, writer] = [await openMemory({ store }), await openMemory({ store })]
    await writer.checkpoint('empty')
    expect(await reader.perceive(HI)).toBeUndefined()
    await writer.bootstrap(SEEDS)
    expect(await reader.perceive(HI)).toMatchObject({ intent: 'greeting' })
    await writer.rollback('empty')
    expect(await reader.perceive(HI)).toBeUndefined()
  })
})

describe('a race', () => {
  const endless = () => new Promise<never>(() => {})

  it('aborts the planner when a reflex wins', async () => {
    const { memory, received } = await listening()
    let signal: AbortSignal | undefined
    const winner = await memory.race(HI, async (given) => {
      signal = given
      await once(given, 'abort')
      throw given.reason
    })
    expect([winner.by, signal?.aborted, received]).toEqual(['reflex', true, [winner]])
  })

  it('is left to the planner when no reflex answers, or its draft is not accepted', async () => {
    const { memory, received } = await listening()
    const planner = async (signal: AbortSignal) => {
      await new Promise(setImmediate)
      return { response: `aborted: ${signal.aborted}` }
    }
    await memory.race(NOVEL, planner)
    await memory.race(HI, planner, { accept: ({ response }) => response !== undefined })
    expect(received).toEqual([NOVEL, HI].map((turn) => ({ ...turn, by: 'planner', response: 'aborted: false' })))
  })

  it('fails with the planner only when no reflex answers', async () => {
    const { memory } = await listening()
    const broken = () => Promise.reject(new Error('no model'))
    expect(await memory.race(HI, broken)).toMatchObject({ intent: 'greeting' })
    await expect(memory.race(NOVEL, broken)).rejects.toThrow('no model')
  })

  it('survives a store that is closed', async () => {
    const { memory } = await listening()
    await memory.close()
    expect(await memory.race(HI, async () => ({ response: 'Hello.' }))).toMatchObject({ by: 'planner' })
  })

  it('ends when its caller aborts, even if the planner does not listen', async () => {
    const { memory, received } = await listening()
    const caller = new AbortController()
    const racing = memory.race(NOVEL, endless, { signal: caller.signal })
    caller.abort(new Error('hung up'))
    await expect(racing).rejects.toThrow('hung up')
    expect(received).toEqual([])
  })

  it('runs as the example shows', async () => {
    const copy = built('../reflex-race.mjs')
    copyFileSync('examples/reflex-race.mjs', copy)
    const { stdout } = await promisify(execFile)(process.execPath, [copy])
    expect(stdout.match(/^ {2}(?:reflex|planner)/gm)?.join('')).toBe('  reflex  reflex  planner  planner')
  })
})

it("keeps one source's drafts from another, but not from a reviewer", async () => {
  const memory = await openMemory()
  const received: string[] = []
  for (const viewpoint of [{ source: 'first' }, { source: 'second' }, { source: 'third', role: 'reviewer' as const }])
    memory.with(viewpoint).drafts.subscribe(() => received.push(viewpoint.source))
  memory.with({ source: 'first' }).drafts.publish({ text: 'where is my parcel' })
  expect(received).toEqual(['first', 'third'])
})
