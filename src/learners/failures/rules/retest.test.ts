import { expect, it, onTestFinished } from 'vitest'
import { agent, NO_PYTHON, sql } from '../../../../test/support/agent.js'
import { openMemory } from '../../../../test/support/memory.js'
import { Database } from '../../../store/sqlite/driver.js'

const hour = (number: number) => ({ at: new Date(Date.UTC(2026, 0, 1, number)).toISOString() })
const AGE = 'SELECT age FROM people'

it('finds a column that a migration added behind a guarded tool, though every hold was obeyed', async () => {
  const database = new Database(':memory:').exec('CREATE TABLE people (id INT)')
  onTestFinished(() => void database.close())
  const memory = await openMemory()
  let sessions = 0
  const query = memory.guard('sql', (text: string) => database.prepare(text).all(), { session: () => `s${sessions++}` })
  const attempts = async (times: number) => {
    let marks = ''
    for (let time = 0; time < times; time++)
      marks += await query(AGE).then(
        () => 'o',
        (error) => (error.name === 'HoldError' ? 'h' : 'f'),
      )
    return marks
  }
  expect(await attempts(18)).toBe(`f${'h'.repeat(5)}f${'h'.repeat(10)}f`)
  database.exec('ALTER TABLE people ADD age INT')
  expect(await attempts(18)).toBe(`${'h'.repeat(15)}ooo`)
  expect(await memory.rules()).toMatchObject([{ status: 'retired' }])
})

it('lets a command through a day after its first obeyed hold, unless a probe can look', async () => {
  const memory = await openMemory()
  await agent(memory, hour(0)).fails('python a.py', NO_PYTHON)
  const look = async () => [{ program: 'python', present: false }]
  for (let time = 0; time < 30; time++) expect((await agent(memory, hour(40)).check('python a.py')).action).toBe('hold')
  expect((await memory.check(agent(memory, hour(65)).call('python a.py'), { look })).action).toBe('hold')
  expect((await agent(memory, hour(65)).check('python a.py')).action).toBe('pass')
  await agent(memory, hour(65)).fails('python a.py', NO_PYTHON)
  expect((await agent(memory, hour(66)).check('python a.py')).action).toBe('hold')
})

it('needs no retest while the table can be inspected', async () => {
  const memory = await openMemory()
  const basis = { people: { version: 'v1' } }
  await agent(memory).fails(sql(AGE), 'no such column: age', { basis })
  for (let time = 0; time < 8; time++)
    expect((await memory.check(agent(memory).call(sql(AGE)), { inspect: async () => basis })).action).toBe('hold')
})

it('is not brought on for others by a source below the gate', async () => {
  const memory = await openMemory()
  await agent(memory).fails(sql(AGE), 'no such column: age')
  let marks = ''
  for (let time = 0; time < 8; time++) marks += (await agent(memory, { source: 'stranger' }).check(sql(AGE))).action[0]
  expect(marks).toBe('hhhhhphh')
  expect(await agent(memory).isHeld(sql(AGE))).toBe(true)
})

it('is not needed after DDL that names no table', async () => {
  const memory = await openMemory()
  const insert = sql("INSERT INTO people (mood) VALUES ('calm')")
  await agent(memory).fails(insert, 'invalid input value for enum mood: "calm"', { code: '22P02' })
  expect(await agent(memory).isHeld(insert)).toBe(true)
  await agent(memory).works(sql("ALTER TYPE feeling ADD VALUE 'calm'"))
  expect(await agent(memory).isHeld(insert)).toBe(false)
})
