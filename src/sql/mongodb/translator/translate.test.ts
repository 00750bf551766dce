import { describe, expect, it } from 'vitest'
import { Refusal, translate } from './index.js'

describe('translate', () => {
  it('names the collection and says whether the statement writes', async () => {
    expect(await translate('SELECT a FROM "Orders" o WHERE o.a = $1', [1])).toMatchObject({
      collection: 'Orders',
      writes: false,
    })
    for (const sql of ['INSERT INTO t (a) VALUES (1)', 'UPDATE t SET a = 1', 'DELETE FROM t;']) {
      expect(await translate(sql)).toMatchObject({ collection: 't', writes: true })
    }
  })

  it.each([
    ['JOIN', 'SELECT * FROM a JOIN b ON a.x = b.x'],
    ['JOIN', 'SELECT * FROM a, b'],
    ['JOIN', 'UPDATE a SET x = 1 FROM b'],
    ['JOIN', 'DELETE FROM a USING b'],
    ['subquery', 'SELECT * FROM a WHERE x IN (SELECT x FROM b)'],
    ['subquery', 'SELECT * FROM (SELECT 1) s'],
    ['WITH', 'WITH gone AS (DELETE FROM a RETURNING x) SELECT * FROM gone'],
    ['UNION', 'SELECT x FROM a UNION SELECT x FROM b'],
    ['SELECT INTO', 'SELECT x INTO b FROM a'],
    ['DISTINCT ON', 'SELECT DISTINCT ON (x) x FROM a'],
    ['WITH TIES', 'SELECT x FROM a ORDER BY x FETCH FIRST 1 ROW WITH TIES'],
    ['window function', 'SELECT sum(x) OVER () FROM a'],
    ['grouping set', 'SELECT x FROM a GROUP BY ROLLUP (x)'],
    ['row lock', 'SELECT x FROM a FOR UPDATE'],
    ['COLLATE', 'SELECT x FROM a ORDER BY x COLLATE "en_US"'],
    ['type modifier', 'SELECT x::varchar(2) FROM a'],
    ['cast', "SELECT timestamp '2024-01-01 10:00+02' FROM a"],
    ['function', 'SELECT constructor(x) FROM a'],
    ['operator', "SELECT x FROM a WHERE x ~ 'y'"],
    ['BETWEEN SYMMETRIC', 'SELECT x FROM a WHERE x BETWEEN SYMMETRIC 2 AND 1'],
    ['computed LIKE pattern', 'SELECT x FROM a WHERE x LIKE y'],
    ['duplicate column name', 'SELECT sum(x), sum(y) FROM a ORDER BY sum'],
    ['position after *', 'SELECT * FROM a ORDER BY 2'],
    ['nested field', 'SELECT address.city FROM a'],
    ['field name', 'SELECT "address.city" FROM a'],
    ['field name', 'SELECT x FROM a WHERE "$where" = 1'],
    ['field name', 'UPDATE a SET "$set" = 1'],
    ['field name', 'INSERT INTO a ("__proto__") VALUES (1)'],
    ['collection name', 'SELECT x FROM "system.users"'],
    ['ON CONFLICT', 'INSERT INTO a (x) VALUES (1) ON CONFLICT DO NOTHING'],
    ['RETURNING', 'DELETE FROM a RETURNING x'],
    ['INSERT ... SELECT', 'INSERT INTO a (x) SELECT x FROM b'],
    ['UPDATE of _id', 'UPDATE a SET _id = 1'],
    ['DROP', 'DROP TABLE a'],
    ['invalid text', 'DELETE FROM a\0 WHERE x = 1'],
    ['XmlExpr', 'SELECT xmlconcat(x, y) FROM a'],
    ['limitCount', 'INSERT INTO a (x) VALUES (1), (2) LIMIT 1'],
  ])('refuses %s by name, in one line: %j', async (construct, sql) => {
    const error = await translate(sql).catch((thrown) => thrown)
    expect(error).toBeInstanceOf(Refusal)
    expect(error.construct).toBe(construct)
    expect(error.message).not.toContain('\n')
  })

  it.each([[{ $ne: null }], [[1]], [/a/], [Number.NaN]])('refuses the parameter %o', async (value) => {
    await expect(translate('SELECT x FROM a WHERE x = $1', [value])).rejects.toMatchObject({
      construct: 'parameter type',
    })
  })

  it.each([
    ['42601', 'SELEC 1', []],
    ['42601', ' -- nothing', []],
    ['42601', 'SELECT x FROM a; DELETE FROM a', []],
    ['42601', 'INSERT INTO a (x) VALUES (1, 2)', []],
    ['42P02', 'SELECT $2 FROM a', [1]],
    ['08P01', 'SELECT x FROM a', [1]],
    ['42P10', 'SELECT x FROM a ORDER BY 2', []],
    ['2201W', 'SELECT x FROM a LIMIT $1', [-1]],
  ])("gives PostgreSQL's code %s for %j", async (code, sql, params) => {
    await expect(translate(sql, params)).rejects.toMatchObject({ name: 'QueryError', code })
  })

  it.each([
    ['long', `SELECT '${'a'.repeat(200_000)}' FROM a`],
    ['deep', `SELECT ${'1 + '.repeat(50)}1 FROM a`],
    ['too deep to parse', `SELECT ${'1+'.repeat(90_000)}1 FROM a`],
    ['a run of signs', `SELECT ${'/*'.repeat(129)} FROM a`],
    ['wide', `SELECT x FROM a WHERE x IN (${'1,'.repeat(10_000)}1)`],
    ['doubling at each level', `SELECT ${'('.repeat(30)}x${' BETWEEN x AND x)'.repeat(30)} FROM a`],
    ['named past the length that the parser keeps', `SELECT ${'x'.repeat(70)} FROM a`],
  ])('refuses a statement that is %s', async (_, sql) => {
    await expect(translate(sql)).rejects.toMatchObject({ construct: 'oversized statement' })
  })
})
