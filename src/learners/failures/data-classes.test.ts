import { describe, expect, it } from 'vitest'
import { agent, heldAmong, sql } from '../../../test/support/agent.js'
import { openMemory } from '../../../test/support/memory.js'

const messageOf = (advice: object) => ('message' in advice ? advice.message : '')

describe('a class of SQL mistake', () => {
  it.each([
    {
      failed: "SELECT IFNULL(note, '') FROM carts",
      error: 'function ifnull(text, unknown) does not exist',
      worked: "SELECT COALESCE(note, '') FROM carts",
      held: ['SELECT ifnull(total, 0) FROM orders'],
      passed: ['SELECT coalesce(total, 0) FROM orders'],
      use: 'COALESCE',
    },
    {
      failed: 'SELECT MONTH(paid_at) FROM carts',
      error: 'function month(date) does not exist',
      worked: 'SELECT EXTRACT(MONTH FROM paid_at) FROM carts',
      held: ['SELECT id FROM orders WHERE MONTH(sent_at) = 3'],
      passed: ['SELECT EXTRACT(MONTH FROM sent_at) FROM orders'],
      use: 'EXTRACT',
    },
    {
      failed: "INSERT INTO carts (id, note) VALUES (1, 'a')",
      error: 'null value in column "shop_id" of relation "carts" violates not-null constraint',
      worked: "INSERT INTO carts (id, note, shop_id) VALUES (1, 'a', 4)",
      held: ['INSERT INTO carts (id) VALUES (2)'],
      passed: [
        'INSERT INTO carts (SHOP_ID, id) VALUES (1, 2)',
        'INSERT INTO carts VALUES (2, 3)',
        'INSERT INTO carts SELECT max(id), 3 FROM orders',
        'INSERT OR IGNORE INTO carts (id) VALUES (2)',
        'INSERT INTO orders (id) VALUES (2)',
      ],
      use: 'shop_id',
    },
    {
      failed: 'SELECT paidAt FROM carts',
      error: 'column "paidat" does not exist',
      worked: 'SELECT "paidAt" FROM carts',
      held: ['SELECT id FROM carts ORDER BY paidAt'],
      passed: ['SELECT id FROM carts ORDER BY "paidAt"'],
      use: '"paidAt"',
    },
    {
      failed: 'SELECT rank FROM carts',
      error:
        "You have an error in your SQL syntax; check the manual for the right syntax to use near 'FROM carts' at line 1",
      worked: 'SELECT `rank` FROM carts',
      held: ['SELECT id, rank FROM orders'],
      passed: ['SELECT id, `rank` FROM orders'],
      use: '`rank`',
    },
  ])('$failed', async ({ failed, error, worked, held, passed, use }) => {
    const memory = await openMemory()
    const session = agent(memory)
    await session.fails(sql(failed), error)
    await session.works(sql(worked))
    const queries = (texts: string[]) => texts.map((text) => sql(text))
    expect(await heldAmong(memory, queries([...held, ...passed]))).toEqual(queries(held))
    expect(await session.advice(sql(held[0]))).toMatchObject({ fix: { use }, message: expect.stringContaining(use) })
  })

  it.each([
    [
      'SELECT round(total, 2) FROM carts',
      'function round(double precision, integer) does not exist',
      'SELECT round(1.5)',
    ],
    [
      'INSERT INTO carts (id, shop_id) VALUES (1, NULL)',
      'NOT NULL constraint failed: carts.shop_id',
      'INSERT INTO carts (id) VALUES (2)',
    ],
  ])('is not made of %j, which fails for its values', async (failed, error, other) => {
    const memory = await openMemory()
    await agent(memory).fails(sql(failed), error)
    expect(await memory.rules()).toMatchObject([{ culprit: { kind: 'call' } }])
    expect(await agent(memory).isHeld(sql(other))).toBe(false)
  })

  it('is a name that only resembles a known one, until such a name works', async () => {
    const session = agent(await openMemory())
    await session.works(sql('SELECT cart_id, PaidAt FROM cart'))
    await session.works(sql('SELECT total FROM refund'))
    expect(await session.isHeld(sql('SELECT total FROM refunds'))).toBe(false)
    await session.fails(sql('SELECT * FROM carts'), 'no such table: carts')
    expect(await session.fixFor(sql('SELECT total FROM refunds'))).toMatchObject({ kind: 'similar', use: 'refund' })
    expect(await session.fixFor(sql('SELECT paid_at FROM cart'))).toMatchObject({ use: 'PaidAt' })
    expect(await session.isHeld(sql('SELECT owner_id FROM cart JOIN invoices ON paid'))).toBe(false)
    await session.works(sql('SELECT id FROM cart'))
    expect(await session.isHeld(sql('SELECT total FROM refunds'))).toBe(false)
  })

  it('is no name that could be another word, is written to, or may have been created', async () => {
    const memory = await openMemory()
    const session = agent(memory)
    for (const table of ['cart', 'refund', 'contracts']) await session.works(sql(`SELECT 1 FROM ${table}`))
    await session.fails(sql('SELECT 1 FROM carts'), 'no such table: carts')
    const queries = ['SELECT 1 FROM refunds', 'SELECT 1 FROM contacts', 'INSERT INTO refunds VALUES (1)'].map((text) =>
      sql(text),
    )
    expect(await heldAmong(memory, queries)).toEqual([queries[0]])
    await session.works(sql('CREATE TABLE refunds (id int)'))
    expect(await heldAmong(memory, queries)).toEqual([])
  })

  it('is not mended by a value that gained its quotes', async () => {
    const session = agent(await openMemory())
    await session.fails(sql('SELECT TOP 5 id FROM carts WHERE owner = Zoltan'), 'near "5": syntax error')
    await session.works(sql("SELECT id FROM carts WHERE owner = 'Zoltan'"))
    expect(messageOf(await session.advice(sql('SELECT TOP 3 id FROM orders')))).toMatch(/^(?!.*Zoltan).*held/)
  })

  it('is a column left out, whatever the role', async () => {
    const memory = await openMemory()
    const insert = (query: string) => ({ tool: 'sql', input: { query, role: 'app' } })
    const session = agent(memory)
    await session.fails(insert('INSERT INTO carts (id) VALUES (1)'), 'NOT NULL constraint failed: carts.shop_id')
    await session.works(insert('INSERT INTO carts (id, shop_id) VALUES (1, 2)'))
    expect((await memory.context('Hello', { tables: ['carts'] }))?.text).toContain('shop_id')
  })

  it('is no guess where the tables can be inspected', async () => {
    const session = agent(await openMemory())
    await session.works(sql('SELECT 1 FROM cart, refund'))
    await session.fails(sql('SELECT 1 FROM carts'), 'no such table: carts', { basis: { carts: { version: 'absent' } } })
    expect(await session.isHeld(sql('SELECT 1 FROM refunds'))).toBe(false)
  })

  it('suggests a table that lacked only a column, and only to the role that has met it', async () => {
    const session = agent(await openMemory())
    const as = (role: string, query: string) => ({ tool: 'sql', input: { query, role } })
    await session.fails(as('payroll', 'SELECT bonus FROM salaries'), 'column "bonus" does not exist')
    await session.fails(as('guest', 'SELECT 1 FROM salary'), 'relation "salary" does not exist')
    expect(await session.fixFor(as('payroll', 'SELECT 2 FROM salary'))).toMatchObject({ use: 'salaries' })
    expect(messageOf(await session.advice(as('guest', 'SELECT 2 FROM salary')))).toMatch(/^(?!.*salaries).*held/)
  })

  it.each([
    { error: "Unknown column 'colour' in 'field list'", known: 'there: total.' },
    { error: 'column "colour" does not exist', known: '"Zoltan"' },
  ])('takes double quotes for a name only after an error like $error', async ({ error, known }) => {
    const session = agent(await openMemory())
    await session.works(sql('SELECT "Zoltan", total FROM carts'))
    await session.fails(sql('SELECT colour FROM carts'), error)
    expect(messageOf(await session.advice(sql('SELECT colour FROM carts')))).toContain(known)
  })

  it.each([
    'SELECT id FROM carts WHERE owner = Zoltan',
    'SELECT id FROM carts WHERE owner IN ("Zoltan", "Zoltana")',
    'INSERT INTO carts (id, owner) VALUES (1, Zoltan)',
    'UPDATE carts SET owner = Zoltan Zoltanson',
  ])('shows nobody the string that lacks its quotes in %s', async (query) => {
    const memory = await openMemory()
    await agent(memory).fails(sql(query), 'no such column: Zoltan')
    const other = memory.with({ source: 'other', role: 'agent' })
    const rules = await other.rules()
    expect(rules).toHaveLength(1)
    const shown = [rules, await other.why(rules[0].id), await memory.context('Hello', { tables: ['carts'] })]
    expect(JSON.stringify(shown)).not.toMatch(/zoltan/i)
  })

  it('names the table that has a column, or else the columns that have worked', async () => {
    const session = agent(await openMemory())
    await session.works(sql('SELECT total, paid_at FROM carts'))
    await session.works(sql('SELECT postcode FROM shops'))
    for (const column of ['postcode', 'colour'])
      await session.fails(sql(`SELECT ${column} FROM carts`), `no such column: ${column}`)
    expect(await session.fixFor(sql('SELECT postcode FROM carts'))).toMatchObject({ kind: 'table', use: 'shops' })
    expect(messageOf(await session.advice(sql('SELECT colour FROM carts')))).toContain('total, paid_at')
  })

  it("covers a table's other spellings only where the database has shown that they are the same", async () => {
    const session = agent(await openMemory())
    await session.fails(sql('SELECT 1 FROM baskets'), "Table 'shop.baskets' doesn't exist")
    const held = async () =>
      Promise.all(
        ['Baskets', 'shop.baskets', 'old.baskets'].map((table) => session.isHeld(sql(`SELECT 2 FROM ${table}`))),
      )
    expect(await held()).toEqual([false, true, false])
    await session.fails(sql('SELECT 1 FROM Trolleys'), "Table 'shop.trolleys' doesn't exist")
    expect(await held()).toEqual([true, true, false])
  })
})

describe('a class of API mistake', () => {
  const deliver = (day: string, order = 'A-17') => ({ tool: 'deliver', input: { order, day } })
  const get = (path: string) => ({ tool: 'api', input: { method: 'GET', path } })

  it('is the format of a value, which is shown without the value', async () => {
    const memory = await openMemory()
    await agent(memory).fails(deliver('4.3.2031'), 'Could not parse the day')
    expect(await agent(memory).isHeld(deliver('15.11.2032', 'B-2'))).toBe(false)
    const session = agent(memory)
    await session.fails(deliver('5.3.2031'), 'Could not parse the day')
    await session.works(deliver('2031-03-05'))
    const advice = await agent(memory).advice(deliver('15.11.2032', 'B-2'))
    expect(advice).toMatchObject({ action: 'hold', fix: { use: '####-##-##' } })
    expect(JSON.stringify(advice)).not.toMatch(/2031|A-17/)
    expect(await agent(memory).isHeld(deliver('2032-11-15'))).toBe(false)
  })

  it('keeps no character of a value in another script', async () => {
    const session = agent(await openMemory())
    await session.fails(deliver('4.3.2031'), 'Could not parse the day')
    await session.works(deliver('मार्च-٠٤-2031'))
    expect(await session.fixFor(deliver('5.3.2031'))).toMatchObject({ use: 'a-a-#' })
  })

  it.each([
    { call: (id: number) => get(`/v2/orders/${id}`), error: 'Order not found', isHeld: false },
    {
      call: (id: number) => ({ tool: 'get_object', input: { bucket: 'a', path: `logs/${id}` } }),
      error: 'Not found',
      isHeld: false,
    },
    { call: (id: number) => get(`/zoltan/orders/${id}`), error: 'Not found: GET /zoltan/orders/1', isHeld: true },
  ])(
    'tells a missing route from missing records by $error, and briefs nobody on it',
    async ({ call, error, isHeld }) => {
      const memory = await openMemory()
      for (const id of [1, 2, 3]) await agent(memory).fails(call(id), error, { code: '404' })
      expect(await agent(memory).isHeld(call(4))).toBe(isHeld)
      expect(await memory.context('Hello', { tools: [call(4).tool] })).toBeUndefined()
    },
  )

  it('is not a format that has worked', async () => {
    const session = agent(await openMemory())
    await session.works(deliver('2031-03-05'))
    for (const day of ['1031-01-01', '1031-02-01', '1031-03-01'])
      await session.fails(deliver(day), 'Invalid date format')
    expect(await session.isHeld(deliver('2031-04-01'))).toBe(false)
  })

  it('is not the format of a date that is in no calendar', async () => {
    const session = agent(await openMemory())
    for (const day of ['2031-02-29', '2031-02-30', '2031-13-01']) await session.fails(deliver(day), 'Not a valid date')
    expect(await session.isHeld(deliver('2031-04-01'))).toBe(false)
  })

  it('is a route, whatever the id, if it has never worked', async () => {
    const memory = await openMemory()
    const session = agent(memory)
    await session.works(get('/v2/shops/1'))
    for (const id of [7, 8, 9]) await session.fails(get(`/v2/shops/${id}`), 'Not Found', { code: '404' })
    await session.fails(get('/v2/cart/4411'), 'Not Found', { code: '404' })
    expect(await heldAmong(memory, [get('/v2/shops/2'), get('/v2/cart/9')])).toEqual([])
    await session.works(get('/v2/carts/4411'))
    const advice = await agent(memory).advice(get('/v2/cart/9'))
    expect(advice).toMatchObject({ action: 'hold', fix: { use: 'GET /v2/carts/{id}' } })
    expect(JSON.stringify(advice)).not.toContain('4411')
  })

  it("shows nobody a name in another caller's route", async () => {
    const memory = await openMemory()
    const session = agent(memory)
    await session.fails(get('/order/12'), 'Not Found', { code: '404' })
    await session.works(get('/zoltan/orders/12'))
    await session.fails(get('/zoltan/cart/12'), 'Not Found', { code: '404' })
    expect(await session.fixFor(get('/order/13'))).toMatchObject({ use: 'GET /…/orders/{id}' })
    const other = memory.with({ source: 'other', role: 'agent' })
    const rules = await other.rules()
    expect(JSON.stringify([rules, await Promise.all(rules.map(({ id }) => other.why(id)))])).not.toContain('zoltan')
  })

  it('is a call before the tool that it needs', async () => {
    const memory = await openMemory()
    const [unlock, ship] = ['unlock_order', 'ship_order'].map((tool) => (order: number) => ({ tool, input: { order } }))
    for (const order of [1, 2]) {
      const session = agent(memory)
      expect(await session.isHeld(ship(order))).toBe(false)
      await session.fails(ship(order), 'You need to unlock the order first.')
      await session.works(unlock(order))
      await session.works(ship(order))
    }
    const session = agent(memory)
    expect(await session.fixFor(ship(3))).toMatchObject({ kind: 'before', use: 'unlock_order' })
    await session.works(unlock(3))
    expect(await session.isHeld(ship(3))).toBe(false)
    await agent(memory).works(ship(4))
    expect(await agent(memory).isHeld(ship(5))).toBe(false)
  })
})

describe('context', () => {
  async function learned() {
    const memory = await openMemory({ scope: 'support' })
    const session = agent(memory)
    await session.fails(sql("SELECT paid FROM carts WHERE owner = 'Zoltan'"), 'no such column: paid')
    await session.works(sql("SELECT paid_at FROM carts WHERE owner = 'Zoltan'"))
    await session.fails(sql('SELECT town FROM shops'), 'no such column: town')
    await session.fails({ tool: 'refund', input: { order: 1, why: 'Zoltan' } }, "Unknown field 'why'")
    for (const _ of [1, 2, 3])
      await session.fails({ tool: 'refund', input: { order: 'Zoltan' } }, 'Order Zoltan not found')
    return memory
  }

  it('gives the active rules about the tools and tables that are named, without any value', async () => {
    const memory = await learned()
    expect(await memory.context('How much was paid?')).toBeUndefined()
    const about = async (setting: object, scope = 'support') =>
      (await memory.with({ scope }).context('Hello', setting))?.text
    expect(await about({ tables: ['carts'] })).toMatch(/^(?!.*(town|refund)).*`carts.paid` does not exist.*`paid_at`/s)
    expect(await about({ tools: ['refund'] })).toMatch(/^(?!.*carts).*`refund why` is not accepted/s)
    expect(await about({ tools: ['sql', 'refund'] }, 'support/ana')).toMatch(
      /^(?!.*Zoltan)(?=.*town)(?=.*paid_at)(?=.*why)/s,
    )
    expect(await about({ tools: ['other'] })).toBeUndefined()
  })

  it('refuses names that are not a list', async () => {
    await expect((await learned()).context('Hello', { tools: 'sql' as never })).rejects.toThrow(
      'The tools must be a list',
    )
  })
})
