import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { agent, heldAmong, NO_PYTHON, sql } from '../../../test/support/agent.js'
import { openMemory, runs } from '../../../test/support/memory.js'

const refund = (input: object) => ({ tool: 'refund_order', input })
const shown = (value: unknown) => JSON.stringify(value)

describe("an application's refusal of a value", () => {
  const refused = "Invalid method 'voucher': it was paid by card 4000-0001"

  it('stops no other caller after one failure, even with the same input', async () => {
    const memory = await openMemory()
    const first = agent(memory)
    await first.fails(refund({ order: 'first', method: 'voucher' }), refused)
    const calls = [refund({ order: 'first', method: 'voucher' }), refund({ order: 'next', method: 'voucher' })]
    expect(await heldAmong(memory, calls)).toEqual([])
    expect([await first.isHeld(calls[0]), await first.isHeld(calls[1])]).toEqual([true, false])
    expect(await memory.rules({ status: 'active' })).toEqual([])
  })

  it('is treated alike if the tool takes a path, as a file tool does', async () => {
    const memory = await openMemory()
    const receipt = (file: string) => ({ tool: 'create_receipt', input: { file, method: 'voucher' } })
    await agent(memory).fails(receipt('a.pdf'), refused)
    expect(await heldAmong(memory, [receipt('b.pdf')])).toEqual([])
    await agent(memory).fails(receipt('b.pdf'), refused)
    const advice = await agent(memory).advice(receipt('c.pdf'))
    expect(advice.action).toBe('hold')
    expect(advice.message).not.toContain('4000')
  })

  it('is about the record that it names too, however often it recurs', async () => {
    const memory = await openMemory()
    for (const order of ['k1', 'k2', 'k3'])
      await agent(memory).fails(refund({ order, method: 'voucher' }), `Invalid method 'voucher' for ${order}`)
    expect(await heldAmong(memory, [refund({ order: 'k4', method: 'voucher' })])).toEqual([])
  })

  it('needs a longer run of failures if the tool has accepted that value', async () => {
    const memory = await openMemory()
    await agent(memory).works(refund({ order: 'good', method: 'voucher' }))
    const held = []
    for (const order of ['one', 'two', 'three', 'four', 'five']) {
      await agent(memory).fails(refund({ order, method: 'voucher' }), refused)
      held.push(await agent(memory).isHeld(refund({ order: 'next', method: 'voucher' })))
    }
    expect(held).toEqual([false, false, false, false, true])
  })
})

describe('a field that an application asks for', () => {
  it.each([
    ['supervisor_approval is required', { supervisor_approval: 'granted' }],
    ["Missing required parameter: 'skipChecks'", { skipChecks: 1 }],
    ['reason is required for orders older than 30 days', { reason: 'late' }],
    ['late is required', { late: true }],
    ['late_ok is required', { late_ok: 'yes' }],
    ["'manager_pin' is required", { manager_pin: '12' }],
    ['Refund window closed. ticket is required', { ticket: 'T' }],
    ['The order is 45 days old.\nmissing required field: justification', { justification: 'late' }],
  ])('with %j is neither demanded of others nor named to them', async (error, added) => {
    const memory = await openMemory()
    for (const order of ['one', 'two', 'three']) {
      const session = agent(memory)
      await session.fails(refund({ order }), error)
      await session.works(refund({ order, ...added }))
    }
    expect(await heldAmong(memory, [refund({ order: 'next' })])).toEqual([])
    expect((await agent(memory).fails(refund({ order: 'next' }), error)).advice).toEqual({ action: 'pass' })
  })

  it.each(['since', 'days'])('is demanded though its name, %s, reads like a circumstance', async (field) => {
    const memory = await openMemory()
    await agent(memory).fails(refund({ order: 'one' }), `'${field}' is required`)
    expect(await agent(memory).isHeld(refund({ order: 'two' }))).toBe(true)
  })

  it('is not demanded if the tool has worked without it', async () => {
    const memory = await openMemory()
    await agent(memory).works(refund({ order: 'domestic' }))
    await agent(memory).fails(refund({ order: 'abroad' }), "'iban' is required")
    expect(await heldAmong(memory, [refund({ order: 'next' })])).toEqual([])
  })

  it('is named with the type that worked, and not the value', async () => {
    const memory = await openMemory()
    const session = agent(memory)
    await session.fails(refund({ order: 'one' }), "'iban' is required", { code: '422' })
    await session.works(refund({ order: 'one', iban: 'XX00 1234' }))
    expect(await agent(memory).advice(refund({ order: 'two' }))).toMatchObject({
      message: expect.stringMatching(/without `iban`.*with the code 422/),
      fix: { argument: 'iban', example: 'refund_order {order: string, iban: string}' },
    })
  })
})

it.each([
  ['update_accounts', undefined],
  ['list_accounts', { drop: 'tenant' }],
])('leaving a field out of %s is offered as %j', async (tool, fix) => {
  const memory = await openMemory()
  const session = agent(memory)
  await session.fails({ tool, input: { plan: 'free', tenant: 'north' } }, "Unknown parameter: 'tenant'")
  await session.works({ tool, input: { plan: 'free' } })
  expect(await memory.rules()).toMatchObject([{ status: 'active', fix }])
})

describe('advice about a database', () => {
  it('keeps the structure of a fix, and none of its literals or comments', async () => {
    const memory = await openMemory()
    const session = agent(memory)
    const update = 'UPDATE `pay` SET "net" = "net" - 50 WHERE id = 1'
    await session.fails(sql(update), 'CHECK constraint failed: Failing row contains (1, -40)', { code: '23514' })
    await session.works(sql(`${update} AND who IN ("alto", 'bass', 0x1F) /* for tenor */ AND net >= 50`))
    const advice = await agent(memory).advice(sql(update))
    expect(advice.fix.example).toMatch(
      /^UPDATE `pay` SET "net" = .* WHERE id = \? AND who IN \(\?, \?, \?\) AND net >= \?$/,
    )
    expect(shown(advice)).not.toMatch(/alto|bass|tenor|1F|-40/)
  })

  it.each([
    `psql shop -c "SELECT ref::int FROM orders"`,
    `ssh db "psql shop -f totals.sql"`,
    'curl --fail-with-body https://shop.example/totals',
  ])('quotes no row when the client is run from a shell, as in %s', async (command) => {
    const memory = await openMemory()
    await agent(memory).fails(command, 'ERROR:  invalid input syntax for type integer: "alto-77"', { exitCode: 1 })
    const advice = await agent(memory).advice(command)
    expect(advice.action).toBe('hold')
    expect(shown(advice)).not.toContain('alto')
  })

  it('belongs to the role if it rests on rows, and to all if on the schema', async () => {
    const memory = await openMemory()
    const as = (role: string, query: string) => ({ tool: 'sql', input: { query, role } })
    await agent(memory).fails(as('a', 'SELECT ref::int FROM orders'), 'invalid input syntax for type integer')
    await agent(memory).fails(as('a', 'SELECT 1 FROM carts'), 'no such table: carts')
    const held = [as('a', 'SELECT ref::int FROM orders'), as('b', 'SELECT 1 FROM carts')]
    expect(await heldAmong(memory, [...held, as('b', 'SELECT ref::int FROM orders')])).toEqual(held)
  })
})

describe('a shell fix', () => {
  it.each([
    ['REGION_NAME=lowland ./sync.sh all', 'REGION_NAME=…', 'lowland'],
    ['env REGION_NAME=lowland ./sync.sh all', 'env REGION_NAME=…', 'lowland'],
    ['./sync.sh all -t lowland', '-t …', 'lowland'],
    ['./sync.sh all --login=lowland', '--login=…', 'lowland'],
    ['./sync.sh all -plowland', '-p…', 'lowland'],
    ['./sync.sh all --born 1990-03-04', '--born …', '1990'],
    ['./sync.sh all --as alto@example.com', '--as …', 'alto'],
    ['./sync.sh all --with q8Zr2LmW7xKd', '--with …', 'q8Zr'],
    ['./sync.sh all -eREGION=lowland', '-eREGION=…', 'lowland'],
    ['./sync.sh all --env=REGION=lowland', '--env=REGION=…', 'lowland'],
    ['./sync.sh all --set db.region=lowland', '--set db.region=…', 'lowland'],
    ['./sync.sh all --customer lowland', '--customer …', 'lowland'],
    ['./sync.sh all --format json', '--format json', '--format …'],
  ])('from %j is %j', async (worked, use, value) => {
    const memory = await openMemory()
    const session = agent(memory)
    await session.fails('./sync.sh all', 'cannot start')
    await session.works(worked)
    const { advice } = await agent(memory).fails('./sync.sh all', 'cannot start')
    expect(advice.fix?.use).toBe(use)
    expect(shown(advice)).not.toContain(value)
  })

  it.each([
    ['lookup.py alto', 'lookup.py …'],
    ['lookup.py --name=alto https://shop.example/people/alto', 'lookup.py --name=… …'],
    ['lookup.py <<< alto', 'lookup.py'],
    ['lookup.py # for alto', 'lookup.py'],
    ['tools/lookup.py -v', 'tools/lookup.py -v'],
  ])('has an example of %j without the operands', async (rest, example) => {
    const memory = await openMemory()
    const session = agent(memory)
    await session.fails(`python ${rest}`, NO_PYTHON)
    await session.works(`python3 ${rest}`)
    expect((await memory.rules())[0].fix.example).toBe(`python3 ${example}`)
  })

  it.each([
    ['cargo run', 'cargo run -p server', '-p server'],
    ['./pay 1', './pay 1 --manager-override', undefined],
    ['./pay 1', './pay 1 --no-validate', undefined],
    ['./pay 1', './pay 1 -auto-approve', undefined],
    ['./pay 1', 'ALLOW_LATE=1 ./pay 1', undefined],
  ])('for %j from %j is offered as %j', async (failed, worked, use) => {
    const memory = await openMemory()
    const session = agent(memory)
    await session.fails(failed, 'cannot start')
    await session.works(worked)
    const [{ fix, riskyFix }] = await memory.rules()
    expect([fix?.use, riskyFix === undefined]).toEqual([use, use !== undefined])
  })

  it('that a read showed is not offered to a command that alters the file', async () => {
    const memory = await openMemory()
    const session = agent(memory)
    await session.fails('cat docs/plan.txt', 'cat: docs/plan.txt: No such file or directory')
    await session.works('cat docs/plans.txt')
    const fixes = ['sed -n 1p docs/plan.txt', 'sed -i 1d docs/plan.txt', 'mv docs/plan.txt old'].map(session.fixFor)
    expect((await Promise.all(fixes)).map((fix) => fix?.use)).toEqual(['docs/plans.txt', undefined, undefined])
  })

  it('that is withheld is not given away by the error that the hold quotes', async () => {
    const memory = await openMemory()
    await agent(memory).fails('tool --wipe', 'unknown flag: --wipe (use --force instead)')
    const advice = await agent(memory).advice('tool --wipe')
    expect(advice.action).toBe('hold')
    expect(advice.message).not.toContain('--force')
  })
})

describe("below the reviewer's role", () => {
  async function taught() {
    const memory = await openMemory()
    for (const _time of [1, 2]) await memory.trust.report('first', 'good')
    const first = agent(memory, { source: 'first', session: 'session of alto' })
    await first.fails(refund({ who: 'alto' }), "Customer 'alto' not found at 12 Elm Row", { code: '404' })
    await first.fails(sql("SELECT ref::int FROM orders WHERE who = 'alto'"), 'invalid input syntax for type: "Elm"')
    await first.fails('./lookup alto --city Elm', 'cannot start')
    await first.works('./lookup alto --city Elm --force')
    await memory
      .with({ source: 'first' })
      .ingest([{ role: 'user', session: 's', text: 'Always ship to Elm, because alto moved.' }])
    const example = await memory.teach({ text: 'send it to alto at Elm', intent: 'ship', source: 'first' })
    const [candidate] = await memory.knowledge({ status: 'candidate' })
    const rules = await memory.rules()
    const ids = [...rules, candidate].map(({ id }) => id)
    const prefix = (await memory.why(rules[0].id)).evidence[0].id.split('-')[0]
    for (let seq = 1; seq <= 12; seq++) ids.push(`${prefix}-${seq}`)
    expect(example.admitted).toBe(true)
    const everything = async (viewer, options?) =>
      shown(await Promise.all(ids.map((id) => viewer.why(id, options).catch((error) => error.name))))
    return { memory, everything }
  }

  it("a source sees the structure of others' calls, and its own whole", async () => {
    const { memory, everything } = await taught()
    const second = memory.with({ source: 'second' })
    const listings = [await second.rules(), await second.report(), await second.knowledge({ status: 'candidate' })]
    expect((await everything(second)) + shown(listings)).not.toMatch(/alto|Elm/i)
    expect((await second.rules()).map(({ call }) => call).sort()).toEqual([
      'SELECT ref::int FROM orders WHERE who = ?',
      'lookup --city …',
      'refund_order {who: string}',
    ])
    for (const viewer of [memory.with({ source: 'first' }), memory.with({ source: 'second', role: 'reviewer' })])
      expect(await everything(viewer)).toMatch(/12 Elm Row.*Always ship to Elm.*send it to alto/)
  })

  it.each([
    ['./lookup 7', 'no account for alto'],
    ['$env:WHO="alto"; ./lookup', 'cannot start'],
    [`psql shop -v who=alto -c "SELECT nme FROM people"`, 'ERROR:  column "nme" does not exist'],
    [sql('SELECT nme FROM people # for alto'), 'no such column: nme'],
    [sql("SELECT 1 FROM people WHERE who = 'D'Alto'"), 'syntax error'],
  ])('no value of %j is listed', async (call, error) => {
    const memory = await openMemory()
    await agent(memory).fails(call, error)
    const second = memory.with({ source: 'second' })
    const [{ id }] = await second.rules()
    expect(shown(await second.why(id))).not.toMatch(/alto/i)
  })

  it("a reflex for another's whole phrase shows neither the phrase nor its response", async () => {
    const memory = await openMemory()
    await memory.bootstrap([{ text: 'send it to alto', intent: 'ship', response: 'Sent to alto.' }])
    const seenBy = async (viewer) => {
      const reflexes = await viewer.reflexes()
      return shown([reflexes, await viewer.why(reflexes[0].id)])
    }
    expect(await seenBy(memory)).toContain('Sent to alto')
    expect(await seenBy(memory.with({ source: 'second' }))).not.toContain('alto')
  })

  it("a search tells nothing of others' values", async () => {
    const { memory } = await taught()
    const found = async (source: string, search: string) => (await memory.with({ source }).rulePage({ search })).total
    expect([await found('first', 'alto'), await found('second', 'alto'), await found('second', 'orders')]).toEqual([
      3, 0, 1,
    ])
  })

  it("a model sees only its own session's values, whoever runs it", async () => {
    const { memory, everything } = await taught()
    expect(await everything(memory, { session: 'another' })).not.toMatch(/alto|Elm/i)
    expect(await everything(memory, { session: 'session of alto' })).toContain('12 Elm Row')
  })
})

it("no advice about a tool or a database has a value of another session's call, error or fix", async () => {
  const errors = [
    "Invalid value '§'",
    '§ not found',
    "'note' is required, says §",
    '§@example.com is required',
    'duplicate key: Key (who)=(§) already exists',
    'CHECK constraint failed: (§)',
    'column "age" does not exist; § asked',
    'timed out for §',
    '§',
  ]
  const calls = (value: string) => [
    refund({ kind: 'plain' }),
    refund({ kind: 'plain', note: value }),
    refund({ kind: value }),
    refund({ kind: 'plain', [`${value}@example.com`]: 1 }),
    sql('SELECT age FROM people'),
    sql(`SELECT aged FROM people WHERE who = '${value}'`),
    sql(`SELECT age FROM people WHERE who = "${value}" LIMIT 5 -- ${value}`),
    sql("INSERT INTO people (id) VALUES ('x')"),
    sql(`INSERT INTO people (id) VALUES ('x') ON CONFLICT DO UPDATE SET who = '${value}'`),
    sql(`ALTER TABLE people ADD age text DEFAULT $$it's ${value}$$`),
  ]
  const step = fc.tuple(fc.nat(9), fc.option(fc.constantFrom(...errors), { freq: 2 }))
  let spoken = 0
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 14 }), async (steps) => {
      const memory = await openMemory()
      const session = agent(memory)
      for (const [index, error] of [...steps, ...steps]) {
        const call = calls('zanzibar')[index]
        await (error ? session.fails(call, error.replaceAll('§', 'zanzibar')) : session.works(call))
      }
      for (const call of calls('other')) {
        const advice = [await agent(memory).advice(call), (await agent(memory).fails(call, errors[8])).advice]
        spoken += advice.filter(({ action }) => action !== 'pass').length
        expect(shown(advice)).not.toContain('zanzibar')
      }
    }),
    { seed: 13, numRuns: runs(40) },
  )
  expect(spoken).toBeGreaterThan(runs(5))
})
