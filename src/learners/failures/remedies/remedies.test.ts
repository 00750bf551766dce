import { describe, expect, it } from 'vitest'
import { agent, edit, read } from '../../../../test/support/agent.js'
import { openMemory } from '../../../../test/support/memory.js'
import type { Memory } from '../../../index.js'

const REFUSED = 'FAIL cart.test.ts\n  Error: connect ECONNREFUSED 127.0.0.1:6379\nTests: 1 failed, 8 passed'
const noTable = (table: string) => `1 failed\nE   sqlite3.OperationalError: no such table: ${table}`
const shop = () => openMemory({ scope: 'shop' })
const inShop = (memory: Memory) => agent(memory, { cwd: '/shop' })

async function cure(memory: Memory, error: string, steps: Parameters<ReturnType<typeof agent>['works']>[0][]) {
  const session = inShop(memory)
  await session.fails('just test', error)
  for (const step of steps) await session.works(step)
  await session.works('just test 2>&1 | tail -5', '9 passed, 0 failed')
}

async function remedyFor(memory: Memory, error: string, command = 'just demo') {
  const { advice } = await inShop(memory).fails(command, error)
  return advice.action === 'note' ? advice.fix?.use : undefined
}

async function cured(error: string, steps = ['just cache', 'just warm']) {
  const memory = await shop()
  await cure(memory, error, steps)
  await cure(memory, error, steps)
  return memory
}

describe('a remedy', () => {
  it('is offered for its error from any command, once its steps have worked twice', async () => {
    const memory = await shop()
    await cure(memory, REFUSED, ['ls', 'just docs', 'just cache', read('/shop/a.ts'), 'just lint', 'just warm'])
    expect(await remedyFor(memory, REFUSED)).toBeUndefined()
    await cure(memory, REFUSED, ['just cache', 'just warm'])
    expect(await remedyFor(memory, '[worker] Error: connect ECONNREFUSED 127.0.0.1:6379')).toBe(
      'just cache && just warm',
    )
    expect(await remedyFor(memory, 'Error: connect ECONNREFUSED 127.0.0.1:5432')).toBeUndefined()
    expect(await remedyFor(memory, REFUSED, 'just cache')).toBeUndefined()
    expect(await inShop(memory).isHeld('just test')).toBe(false)
  })

  it.each([
    [edit('/shop/cart.ts')],
    ["sed -i 's/a/b/' cart.ts"],
    ['git -C web checkout main'],
    [{ tool: 'mcp__code__replace_symbol', input: { symbol: 'total' } }],
    ["python3 -c 'patch_cart()'"],
    ['patch -p1 -i cart.diff'],
  ])('is not learned across %j', async (change) => {
    const memory = await shop()
    for (const _ of [1, 2]) await cure(memory, REFUSED, ['just cache', change])
    expect(await memory.rules()).toEqual([])
  })

  it('is not learned from a failed assertion, or while the call still fails', async () => {
    const memory = await cured('AssertionError: expected the total to be 12\n1 failed')
    for (const session of [inShop(memory), inShop(memory)]) {
      await session.fails('just test', REFUSED)
      await session.works('just cache')
      await session.works('just demo')
    }
    expect(await memory.rules()).toEqual([])
  })

  it.each([
    [
      'psycopg2.OperationalError: connection to server at "db" (10.0.0.2), port 5432 failed: Connection refused',
      ['dial tcp [::1]:5432: connect: connection refused', "Error: P1001: Can't reach database server at `db:5432`"],
      ['dial tcp [::1]:8080: connect: connection refused', '✓ retries on ECONNREFUSED 127.0.0.1:5432\n1 failed'],
    ],
    [
      '    except OSError: pass\nE   RuntimeError: the price list is stale\n1 failed',
      [
        '--- FAIL: TestCart\n    cart_test.go:9: the price list is stale',
        "thread 'main' panicked at src/cart.rs:4:1:\nthe price list is stale",
        "cart.rb:3:in `load': the price list is stale (RuntimeError)",
        'web-1  | Error: the price list is stale',
        'the price list is stale\nmake: *** [demo] Error 1',
      ],
      ['    except OSError: pass\nE   RuntimeError: the tax table is stale\n1 failed'],
    ],
    [
      "FileNotFoundError: [Errno 2] No such file or directory: '/shop/data/prices.csv'",
      ["Error: ENOENT: no such file or directory, open 'data/prices.csv'"],
      ["Error: ENOENT: no such file or directory, open 'data/taxes.csv'"],
    ],
    [
      "Error: Cannot find module '/shop/core/dist/index.js'",
      [],
      ["Error: Cannot find module '/shop/ui/dist/index.js'"],
    ],
    ["ModuleNotFoundError: No module named 'cart.utils'", [], ["ModuleNotFoundError: No module named 'tax.utils'"]],
    ['Error: Request failed with status code 401', [], ['Error: Request failed with status code 403']],
  ])('for %j covers its other wordings, and no other error', async (error, same, others) => {
    const memory = await cured(error)
    const covered: string[] = []
    for (const each of [error, ...same, ...others]) if (await remedyFor(memory, each)) covered.push(each)
    expect(covered).toEqual([error, ...same])
  })

  it.each([
    ['docker compose -f dev.yml up -d', 'docker compose -f dev.yml up -d'],
    ['npm run test:setup', 'npm run test:setup'],
    ['npx prisma migrate deploy', 'npx prisma migrate deploy'],
    ['psql shop < db/schema.sql', 'psql shop < db/schema.sql'],
    ['lsof -ti:3000 | xargs kill', 'lsof -ti:3000 | xargs kill'],
    ['echo hunter2 | just unlock', undefined],
    ['kill 4312', 'kill …'],
    ['bin/rails db:drop db:create', undefined],
    ['make deploy', undefined],
  ])('with the step %j is offered as %j', async (step, offered) => {
    expect(await remedyFor(await cured(REFUSED, [step]), REFUSED)).toBe(offered)
  })

  it('is not withdrawn because another module is missing after it', async () => {
    const noModule = (name: string) => `ModuleNotFoundError: No module named '${name}'`
    const memory = await shop()
    await cure(memory, noModule('yaml'), ['pip install pyyaml'])
    const session = inShop(memory)
    await session.fails('just test', noModule('yaml'))
    await session.works('pip install pyyaml')
    await session.fails('just test', noModule('toml'))
    expect(await memory.recall(noModule('yaml'))).toMatchObject([{ fix: { use: 'pip install pyyaml' } }])
  })

  it('keeps the folder of a step, and leaves out its secrets', async () => {
    const memory = await cured(REFUSED, ['cd infra && CACHE_PASSWORD=hunter2 just cache'])
    expect(await remedyFor(memory, REFUSED)).toBe('(cd infra && CACHE_PASSWORD=… just cache)')
  })

  it('covers another table only once it has cured two', async () => {
    const memory = await cured(noTable('carts'), ['just migrate'])
    expect(await remedyFor(memory, 'ERROR:  relation "carts" does not exist')).toBe('just migrate')
    expect(await remedyFor(memory, noTable('orders'))).toBeUndefined()
    await cure(memory, noTable('refunds'), ['just migrate'])
    expect(await remedyFor(memory, noTable('orders'))).toBe('just migrate')
  })

  it.each([
    ['the error comes back after its steps', ['just cache', 'just warm'], REFUSED],
    ['the call passes without them', [], undefined],
  ])('is withdrawn when %s as often as they worked', async (_, steps, again) => {
    const memory = await cured(REFUSED)
    for (const session of [inShop(memory), inShop(memory)]) {
      expect(await remedyFor(memory, REFUSED)).toBeDefined()
      await session.fails('just test', REFUSED)
      for (const step of steps) await session.works(step)
      await (again ? session.fails('just test', again) : session.works('just test'))
    }
    expect(await remedyFor(memory, REFUSED)).toBeUndefined()
  })

  it.each([
    ['npm ci', 'npm ci'],
    ['npm install left-pad', undefined],
    ['npm run build', undefined],
  ])('of %j for one module is, for another, %j', async (step, offered) => {
    const memory = await shop()
    await cure(memory, "Error: Cannot find module 'left-pad'", [step])
    expect(await remedyFor(memory, "Error: Cannot find module 'right-pad'", 'just test')).toBe(offered)
  })

  it('waits for approval if a step deletes something', async () => {
    const memory = await cured(REFUSED, ['rm -rf .cache'])
    expect(await remedyFor(memory, REFUSED)).toBeUndefined()
    await memory.approve((await memory.rules())[0].id)
    expect(await remedyFor(memory, REFUSED)).toBe('rm -rf .cache')
  })

  it('is found by recall, and from an error in a prompt', async () => {
    const memory = await cured(REFUSED)
    const [remedy] = await memory.recall('econnrefused')
    expect(remedy).toMatchObject({ kind: 'remedy', text: expect.stringContaining('`just cache && just warm`') })
    const pasted = 'The demo dies with "Error: connect ECONNREFUSED 127.0.0.1:6379". Why?'
    expect(await memory.context(pasted)).toEqual({ text: expect.stringContaining(remedy.text), ids: [remedy.id] })
    expect(await memory.context('Add a page to connect a bank account.')).toBeUndefined()
    expect(await memory.with({ scope: 'blog' }).recall(pasted)).toEqual([])
    expect(await memory.why(remedy.id)).toMatchObject({ failures: 2, fixes: [{ worked: 2, failed: 0 }] })
  })

  it('outlasts pruning and a rebuild, and can be muted and forgotten', async () => {
    const memory = await cured(`Traceback (most recent call last):\n  File "cart.py"\n${noTable('carts')}`)
    await memory.prune({ days: 0 })
    await memory.rebuild()
    const [{ id }] = await memory.recall('no such table: carts')
    await memory.mute(id)
    expect(await memory.recall('no such table: carts')).toEqual([])
    await memory.forget(id)
    await memory.rebuild()
    expect(await memory.rules()).toEqual([])
  })

  it("shows nothing of an application's error to another caller", async () => {
    const memory = await shop()
    const pay = { tool: 'pay', input: { order: 1 } }
    for (const session of [agent(memory), agent(memory)]) {
      await session.fails(pay, 'The wallet of Zoltan has gone stale')
      await session.works({ tool: 'refresh_wallet', input: { owner: 'Zoltan' } })
      await session.works(pay)
    }
    const { advice } = await agent(memory).fails({ tool: 'top_up', input: {} }, 'The wallet of Zoltan has gone stale')
    expect(advice).toMatchObject({ fix: { use: 'refresh_wallet' } })
    const stranger = memory.with({ source: 'visitor' })
    expect(JSON.stringify([advice, await stranger.rules(), await stranger.recall('stale wallet')])).not.toMatch(
      /zoltan/i,
    )
  })
})
