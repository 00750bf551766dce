import fc from 'fast-check'
import { expect, it } from 'vitest'
import { agent, NO_PYTHON } from '../../../test/support/agent.js'
import { control, learnedBy, play, teaching } from '../../../test/support/histories.js'
import { startServer } from '../../../test/support/http.js'
import { openMemory } from '../../../test/support/memory.js'
import { clientHome, openRemote } from '../../../test/support/remote.js'
import { NPM_PROPOSAL } from '../../../test/support/requests.js'
import { HoldError, type Memory, StoreError } from '../../index.js'
import { REMOTE_LIMITS } from './limits.js'

const PROCEDURE = 'To release:\n1. Run the tests.\n2. Tag the commit.\n3. Publish the package.'

/** As it would be printed, without what the clock or chance decided. */
const timeless = (value: unknown) =>
  JSON.parse(
    JSON.stringify(value ?? null)
      .replace(/20\d\d-\d\d-\d\dT[\d:.]+Z/g, 'time')
      .replace(/"id":"\w+","name":"mark"/g, '"name":"mark"'),
  )

async function twins() {
  const server = await startServer()
  return [await openMemory(), await openRemote(server)] as const
}

it('learns from any history what a local store does', async () => {
  clientHome()
  const history = fc.array(fc.oneof({ weight: 6, arbitrary: teaching }, control), { minLength: 25, maxLength: 40 })
  const property = fc.asyncProperty(history, async (steps) => {
    const asOwner = JSON.parse(JSON.stringify(steps, (key, value) => (key === 'source' ? 'local' : value)))
    const learned = []
    for (const memory of await twins()) {
      await play(memory, asOwner)
      learned.push(timeless(await learnedBy(memory)))
    }
    expect(learned[1]).toEqual(learned[0])
  })
  await fc.assert(property, { seed: 7, numRuns: 5 })
})

it('answers every method as a local store does', async () => {
  clientHome()
  const tour = async (memory: Memory) => {
    const used = new Set<string>()
    const spy = <Group extends object>(group: Group, prefix = ''): Group =>
      new Proxy(group, {
        get(target, name: string) {
          const value = Reflect.get(target, name)
          if (typeof value === 'object') return spy(value, `${name}.`)
          used.add(prefix + name)
          return value
        },
      })
    const m = spy(memory)
    const seen: unknown[] = [m.scope, m.namedScope, m.with({ scope: 'other' }).scope]
    const note = async <T>(work: Promise<T>) => {
      seen.push(await work.catch((error) => [error.constructor.name, error.message]))
      return seen.at(-1) as T
    }
    const call = (command: string, session = 's') => ({ tool: 'Bash', input: { command }, session })
    await note(m.checkpoint('mark'))
    await note(m.record(call('python a.py'), { ok: false, exitCode: 127, output: NO_PYTHON }))
    await note(m.record(call('python3 a.py'), { ok: true }, { delivery: 'one' }))
    await note(m.preview(call('python b.py', 't')))
    await note(m.check(call('python b.py', 't')))
    await expect(m.guard('Bash', (input) => input)({ command: 'python c.py' })).rejects.toThrow(HoldError)
    const [{ id } = { id: '' }] = await note(m.rules())
    for (const act of ['why', 'mute', 'unmute', 'approve', 'keep'] as const) await note<unknown>(m[act](id))
    await note(m.rulePage({ limit: 1, search: 'python' }))
    await note(m.rules({ scopes: [] }))
    await note(m.report({ all: true }))
    await note(m.log({ limit: 1, session: 't' }))
    await note(m.activity())

    const said = {
      role: 'user',
      session: 's',
      text: 'Never run git push --force, because it erased our work.',
    } as const
    const [lesson] = (await note(m.ingest([said]))).candidates
    await note(m.ingestInstructions({ file: 'AGENTS.md', text: 'Always use pnpm, never npm.' }))
    await note(
      m.proposeRules({
        file: 'AGENTS.md',
        text: 'Always use pnpm, never npm.',
        rules: [NPM_PROPOSAL],
      }),
    )
    await note(m.background(lesson?.id ?? ''))
    await note(m.review(lesson?.id ?? '', 'promote'))
    const bindings = [
      { type: 'check', when: { change: '*.py', code: 'eval\\(' } },
      { type: 'check', when: 'finish', passed: 'make test' },
      { type: 'check', when: { change: '*.py' }, remind: true },
    ]
    await note(m.remember({ text: 'Mind the Python.', bindings }))
    const write = (content: string) => ({ tool: 'Write', input: { file_path: 'a.py', content }, session: 's' })
    const advised = [
      await note(m.check(write('eval(x)'))),
      await note(m.check(write('x = 1'))),
      (await note(m.record(write('x = 1'), { ok: true }))).advice,
      await note(m.finish({ session: 's' })),
    ]
    expect(advised.map(({ action }) => action)).toEqual(['hold', 'pass', 'note', 'hold'])
    await note(m.corrections('s'))
    await note(m.compacted({ session: 's' }))
    await note(m.writtenRules())
    await note(m.propose({ text: 'We deploy on Tuesdays.' }))
    const run = await note(m.runs.start((await note(m.remember({ text: PROCEDURE }))).id))
    await note(m.runs.step(run.id, 2))
    await note(m.runs.get(run.id))
    await note(m.knowledge({ offset: 1 }))
    await note(m.knowledge({ search: 'tuesdays' }))
    await note(m.recall('force push', { embeddings: false }))
    await note(m.context('How do I release?'))
    await note(m.context('hello'))
    await note(m.context('hello', { tools: ['sql'], tables: ['orders'] }))
    const [turn] = await note(m.extraction.pending('test'))
    await note(m.extraction.complete(turn?.id ?? '', 'test', lesson ? [lesson] : []))
    await m.ingest(['t', 'u'].map((session) => ({ ...said, session, text: 'I prefer short commits.' })))
    const groups = (await note(m.extraction.groups())).map((group) => group.id)
    await note(m.extraction.skipGroup(groups[0] ?? '', 'test'))
    await note(m.proposeWording({ groups, text: 'Keep commits short.' }))
    await note(m.forget(lesson?.id ?? ''))

    const live = { text: 'check my balance', session: 's' }
    const stop = m.drafts.subscribe((draft) => seen.push(draft))
    await note(m.bootstrap([{ text: live.text, intent: 'balance', response: 'Here.' }]))
    await note(m.teach({ text: 'cancel my order', intent: 'cancel' }))
    await note(m.teachAll([{ text: 'stop my order', intent: '' }]))
    await note(m.respond(live.text))
    await note(m.perceive(live))
    await note(m.perceive({ ...live, source: 'bootstrap' }))
    await note(m.race(live, () => new Promise(() => {})))
    m.drafts.publish({ response: 'Mine.' })
    stop()
    await note(m.feedback({ text: live.text, intent: 'balance', good: true }))
    await note(m.reflexes({ limit: 1 }))

    await note(m.trust.report('ci', 'good'))
    for (const act of ['get', 'show', 'admit'] as const) await note<unknown>(m.trust[act]('ci'))
    await note(m.trust.list())
    await note(m.trust.policy({ threshold: 0.2 }))
    const { token } = await m.tokens.issue({ source: 'ci' })
    seen.push((await m.tokens.verify(token))?.source, (await m.tokens.revoke(token)).source)
    seen.push(await m.tokens.verify(token), (await m.tokens.list()).length)
    await note(m.freeze())
    await note(m.logs.isFrozen())
    await note(m.resume())
    await note(m.logs.add('log', { entries: [], cursor: { at: 1 } }))
    await note(m.logs.cursor('log'))
    await note(m.logs.found('log'))
    await note(m.checkpoints())
    await note(m.rollback('mark', { preview: true }))
    await note(m.undoRollback())
    await note(m.rebuild())
    await m.with({ scope: 'old' }).remember({ text: 'The shop opens at nine.' })
    await note(m.scopes.merge(['old'], m.scope))
    await note(m.scopes.names())
    await note(m.scopes.list())
    await note(m.retention({ days: 10 }))
    await note(m.prune({ preview: true }))
    await note(m.tidy())
    const lines = []
    for await (const line of m.export()) lines.push(line)
    await note(m.import(lines, { source: 'guest' }))
    seen.push(lines.length, { ...(await m.status()), store: undefined })
    await note(m.record({ tool: 'ping', input: {}, session: 'brief' }, { ok: true }))
    await note(m.forgetSession('brief'))
    await note(m.forgetScope(m.scope))
    await m.close()
    await expect(m.status()).rejects.toThrow(StoreError)
    const names = Object.entries(memory).flatMap(([name, value]) =>
      typeof value === 'object' ? Object.keys(value).map((inner) => `${name}.${inner}`) : name,
    )
    const isOnlyLocal = (name: string) => /^(?:history\.|probes$|cwd$|onThisMachine$)/.test(name)
    // It would fetch a model.
    expect(names.filter((name) => !used.has(name) && !isOnlyLocal(name))).toEqual(['embed'])
    return timeless(seen)
  }
  const [local, remote] = await twins()
  expect(await tour(remote)).toEqual(await tour(local))
})

it('pages through listings that are longer than a page', async () => {
  clientHome()
  const [local, remote] = await twins()
  const limits = REMOTE_LIMITS as { pageRows: number }
  const whole = limits.pageRows
  const listed = []
  for (const memory of [local, remote]) {
    for (const name of ['aa', 'bb', 'cc', 'dd', 'ee']) {
      await agent(memory, { session: 's', at: '2026-01-01' }).fails(name, `bash: ${name}: command not found`)
      await memory.remember({ text: `The ${name} service is ours.` })
    }
    limits.pageRows = 2
    const listings = [memory.rules(), memory.rulePage({ limit: 3 }), memory.knowledge(), memory.knowledge({ limit: 3 })]
    listed.push(timeless(await Promise.all(listings).finally(() => (limits.pageRows = whole))))
  }
  expect(listed[1]).toEqual(listed[0])
  expect(listed[1][0]).toHaveLength(5)
})
