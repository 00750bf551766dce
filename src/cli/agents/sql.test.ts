import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { cliUser } from '../../../test/support/cli.js'
import { sqliteWith } from '../../../test/support/gateway.js'

const PEOPLE = `CREATE TABLE people (id, name);
  INSERT INTO people VALUES (1000, 'Ada'), (2, NULL), (3, 'two' || char(10, 27) || '[2Jlines')`

describe('hardwon sql', () => {
  it('prints rows as a table that a terminal does not obey, and says when it is cut', async () => {
    const [{ run }, { url }] = [cliUser(), sqliteWith(PEOPLE)]
    const { code, stdout } = await run(['sql', url, 'SELECT * FROM people'])
    expect([code, ...stdout.split('\n').slice(0, 4)]).toEqual([
      0,
      'id    name',
      '1000  Ada',
      '2     NULL',
      '3     "two\\n\\u001b[2Jlines"',
    ])
    expect((await run(['sql', url, 'SELECT * FROM people', '--max-rows', '1'])).stdout).toContain('first 1 of 3 rows')
  })

  it.each([[[]], [['--session', 'one']]])('holds a known failure once, then runs its repeat (%j)', async (flags) => {
    const [{ run }, { url }] = [cliUser(), sqliteWith(PEOPLE)]
    const seen = []
    for (const _ of [1, 2, 3]) {
      const { code, stdout } = await run(['sql', url, 'SELECT * FROM persons', '--json', ...flags])
      const { verdict, advice } = JSON.parse(stdout)
      seen.push([code, verdict?.class, advice.action])
    }
    expect(seen).toEqual([
      [1, 'missing', 'pass'],
      [1, undefined, 'hold'],
      [1, 'missing', 'pass'],
    ])
  })

  it('writes only with --write, and binds --params', async () => {
    const [{ json }, { url, database }] = [cliUser(), sqliteWith(PEOPLE)]
    const insert = ['sql', url, 'INSERT INTO people VALUES ($1, $2)', '--params', '[4, "O\'Neil"]']
    expect((await json(insert)).verdict).toEqual({ class: 'permission' })
    expect(await json([...insert, '--write'])).toMatchObject({ rowCount: 1, verdict: { class: 'ok' } })
    expect(database.prepare('SELECT name FROM people WHERE id = 4').all()).toEqual([{ name: "O'Neil" }])
  })

  it('runs the query when the store is broken, and says so', async () => {
    const [{ run, home }, { url }] = [cliUser(), sqliteWith(PEOPLE)]
    writeFileSync(join(home, 'broken.db'), 'this is no database, however long it goes on')
    const { code, stdout, stderr } = await run(['sql', url, 'SELECT 1 AS one', '--store', 'broken.db', '--json'])
    expect([code, JSON.parse(stdout).rows]).toEqual([0, [{ one: 1 }]])
    expect(stderr).toContain('without memory')
  })

  it('exits with 2 for a URL or parameters that it cannot use', async () => {
    const { run } = cliUser()
    expect(await run(['sql', 'app.db', 'SELECT 1'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('sqlite:'),
    })
    expect((await run(['sql', 'sqlite:app.db', 'SELECT 1', '--params', '[1'])).code).toBe(2)
  })
})
