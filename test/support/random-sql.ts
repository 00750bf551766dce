// Seeded rows and statements for the differential test of the SQL-to-MongoDB translator.
import fc from 'fast-check'

export const COLUMNS =
  '_id int PRIMARY KEY, i int, j int, big bigint, d float8, n numeric, s text, late text, f bool, at timestamptz'

const TEXTS = ['', ' a ', 'a', 'A', 'ab', 'aB', 'b', '$s', '$$ROOT', 'a.c', 'a%', 'a_', 'a\nb', 'a\n', "o'k", 'a\\b']
const MORE_TEXTS = ['(a', '[a]', '10', '9', 'null', 'ß', '日本', '😀', '\uffee']
const PATTERNS = [
  '%',
  '',
  '_',
  'a%',
  '%b',
  '%a%b%',
  'a_',
  'a.c',
  'a\\%',
  'a\\_',
  '$%',
  '(%',
  '[a]',
  '_%_',
  'A%',
  '%\\\\%',
]
const INSTANTS = ['1969-12-31T23:59:59.999Z', '2024-01-01', '2024-02-29T12:30:00+02:00', '2024-03-01 00:00:00Z']
const WHOLE = [0, 1, 2, 3, -1, -7, 10, 99]
/** Sums of these doubles are exact in any order. */
const DOUBLES = [0, 0.5, 1.5, 2.5, -2.5, 0.25, 7, 1000]
const DECIMALS = ['0', '0.1', '1.50', '2.5', '-2.5', '0.005', '19.99', '12345.678']
const BIG = ['0', '3', '-5', '9007199254740993', '9007199254740992', '4000000000']

type Kind = 'whole' | 'number' | 'text' | 'bool' | 'time'
const KINDS: Kind[] = ['whole', 'number', 'text', 'bool', 'time']
const FIELDS = {
  whole: ['i', 'j', 'big', '_id'],
  number: ['d', 'n', 'i'],
  text: ['s', 'late'],
  bool: ['f'],
  time: ['at'],
}
const COMPARISONS = ['=', '<>', '<', '<=', '>', '>=']

export function randomSql(seed: number) {
  const stream = fc.sample(fc.noBias(fc.infiniteStream(fc.noBias(fc.nat()))), { seed, numRuns: 1 })[0]
  const below = (count: number): number => stream.next().value % count
  const pick = <T>(items: readonly T[]) => items[below(items.length)]
  const oneOf = (...makers: (() => string)[]) => pick(makers)()
  const maybe = (make: () => string) => (below(2) ? make() : '')
  const several = <T>(make: () => T) => Array.from({ length: 1 + below(3) }, make)
  const orNull = <T>(value: T) => (below(4) ? value : null)
  let params: unknown[] = []
  let nextId = 1000

  /** Fractions and the field `late` first appear past the translator's sample, so it has to discover them. */
  const row = (_id: number) => ({
    _id,
    i: orNull(pick(WHOLE)),
    j: orNull(below(4)),
    big: orNull(pick(BIG)),
    d: orNull(pick(_id > 105 ? DOUBLES : WHOLE)),
    n: orNull(pick(DECIMALS)),
    s: orNull(pick([...TEXTS, ...MORE_TEXTS])),
    late: _id > 105 ? orNull(pick(TEXTS)) : null,
    f: orNull(below(2) === 0),
    at: orNull(new Date(pick(INSTANTS))),
  })

  const quote = (text: string) => (below(3) ? `'${text.replaceAll("'", "''")}'` : `$${params.push(text)}`)
  const constant = (kind: Kind): string =>
    ({
      whole: () => `(${pick(below(8) ? WHOLE : BIG)})`,
      number: () => `(${pick([...DECIMALS, ...WHOLE])})`,
      text: () => quote(pick([...TEXTS, ...MORE_TEXTS])),
      bool: () => pick(['true', 'false']),
      time: () => `${quote(pick(INSTANTS))}::timestamptz`,
    })[kind]()
  const item = (kind: Kind) => (below(8) ? constant(kind) : 'NULL')

  const simpleTest = () => {
    const kind = pick(KINDS)
    const field = pick(FIELDS[kind])
    return oneOf(
      () => `${field} ${pick(COMPARISONS)} ${item(kind)}`,
      () => `${item(kind)} ${pick(COMPARISONS)} ${field}`,
      () => `${field} ${maybe(() => 'NOT')} IN (${several(() => item(kind))})`,
      () => `${pick(FIELDS.number)} ${pick(COMPARISONS)} ${quote(String(pick(WHOLE)))}`,
      () => `${pick(FIELDS.text)} LIKE ${quote(pick(PATTERNS))}`,
      () => `${field} IS ${maybe(() => 'NOT')} NULL`,
    )
  }

  function expression(kind: Kind, depth = below(4)): string {
    if (depth === 0) return below(4) ? pick(FIELDS[kind]) : constant(kind)
    const of = (other = kind) => expression(other, below(depth))
    const any = pick(KINDS)
    const not = maybe(() => 'NOT')
    const general = [
      () => `${pick(['COALESCE', 'NULLIF', 'GREATEST', 'LEAST'])}(${of()}, ${below(8) ? of() : 'NULL'})`,
      () => `CASE ${several(() => `WHEN ${of('bool')} THEN ${of()}`).join(' ')} ${maybe(() => `ELSE ${of()}`)} END`,
      () => `CASE ${of(any)} WHEN ${item(any)} THEN ${of()} ELSE ${of()} END`,
    ]
    const own = {
      whole: [
        () => `(${of()} ${pick(['+', '-', '*', '/', '%'])} ${of()})`,
        () => `(${of()} ${pick(['/', '%'])} NULLIF(${of()}, 0))`,
        () => `${pick(['abs', '-'])}(${of()})`,
        () => `length(${of('text')})`,
        () => `(${of('number')})::${pick(['int', 'bigint'])}`,
      ],
      number: [
        () => `(${of()} ${pick(['+', '-', '*'])} ${of(pick(['number', 'whole']))})`,
        () => `(${of()} / NULLIF(${of()}, 0))`,
        () => `${pick(['abs', '-', 'round', 'floor', 'ceil'])}(${of()})`,
        () => `round((${of()})::numeric, ${below(3)})`,
        () => `(${of()})::${pick(['float8', 'numeric'])}`,
      ],
      text: [
        () => `(${of()} || ${of(pick(['text', 'whole', 'bool']))})`,
        () => `${pick(['lower', 'upper', 'trim', 'ltrim', 'rtrim'])}(${of()})`,
      ],
      bool: [
        () => `(${simpleTest()})`,
        () => `(${of(any)} ${pick(COMPARISONS)} ${of(any)})`,
        () => `(${of()} ${pick(['AND', 'OR'])} ${of()} ${maybe(() => `${pick(['AND', 'OR'])} ${of()}`)})`,
        () => `(NOT ${of()})`,
        () => `(${of()} IS ${not} ${pick(['TRUE', 'FALSE', 'UNKNOWN', 'NULL'])})`,
        () => `(${of(any)} IS ${not} DISTINCT FROM ${of(any)})`,
        () => `(${of(any)} ${not} IN (${several(() => (below(3) ? item(any) : of(any)))}))`,
        () => `(${of(any)} ${not} BETWEEN ${of(any)} AND ${of(any)})`,
        () => `(${of('text')} ${not} ${pick(['LIKE', 'ILIKE'])} ${quote(pick(PATTERNS))})`,
      ],
      time: [],
    }[kind]
    return oneOf(...own, ...own, ...general)
  }

  const test = () => (below(2) ? simpleTest() : expression('bool'))
  const where = () => (below(5) ? `WHERE ${several(test).join(pick([' AND ', ' OR ']))}` : '')
  const direction = () => `${pick(['', 'ASC', 'DESC'])} ${pick(['', '', 'NULLS FIRST', 'NULLS LAST'])}`
  const page = () => `${maybe(() => `LIMIT ${below(30)}`)} ${maybe(() => `OFFSET ${below(4)}`)}`
  const named = (columns: string[]) => columns.map((column, index) => (index ? `${column} AS "$c.${index}"` : column))
  const byAll = (columns: string[]) =>
    `ORDER BY ${columns.map((_, index) => `${index && below(2) ? `"$c.${index}"` : index + 1} ${direction()}`)}`
  const summable = () =>
    oneOf(
      () => expression('whole'),
      () => `${pick(['d', 'n'])} ${pick(['+', '*'])} j`,
    )
  const aggregate = () => {
    const distinct = maybe(() => 'DISTINCT')
    const call = oneOf(
      () => 'count(*)',
      () => `count(${distinct} ${expression(pick(KINDS))})`,
      () => `${pick(['sum', 'avg'])}(${distinct} ${summable()})`,
      () => `${pick(['min', 'max'])}(${expression(pick(['whole', 'number', 'text', 'time']))})`,
      () => `${pick(['bool_and', 'bool_or'])}(${expression('bool')})`,
    )
    return below(6) ? call : `${call} FILTER (WHERE ${test()})`
  }
  const ratio = () => `sum(${pick(['i', 'big', 'd', 'n'])}) / NULLIF(count(${pick(['*', 's'])}), 0)`
  const values = () => several(() => expression(pick(KINDS)))

  const read = () =>
    oneOf(
      () => {
        const keys = several(
          () => `${below(2) ? pick(FIELDS[pick(KINDS)]) : `(${expression(pick(KINDS), 1)})`} ${direction()}`,
        )
        const columns = below(6) ? values().map((value, index) => `${value} AS v${index}`) : '*'
        return `SELECT ${columns} FROM t ${where()} ORDER BY ${keys}, _id ${page()}`
      },
      () => {
        const columns = values()
        return `SELECT ${maybe(() => 'DISTINCT')} ${named(columns)} FROM t ${where()} ${byAll(columns)} ${page()}`
      },
      () => {
        const keys = below(3) ? values() : []
        const columns = [...keys, ...several(() => (below(6) ? aggregate() : ratio()))]
        const groups = keys.length ? `GROUP BY ${keys.map((_, index) => index + 1)}` : ''
        const having = maybe(() => `HAVING ${pick(['count(*)', 'sum(j)', 'avg(i)'])} ${pick(COMPARISONS)} ${below(9)}`)
        return `SELECT ${named(columns)} FROM t ${where()} ${groups} ${having} ${byAll(columns)} ${page()}`
      },
    )

  const targets = {
    i: 'whole',
    big: 'whole',
    d: 'number',
    n: 'number',
    s: 'text',
    late: 'text',
    f: 'bool',
    at: 'time',
  } as const
  const write = () => {
    const fields = [...new Set(several(() => pick(Object.keys(targets) as (keyof typeof targets)[])))]
    const value = (kind: Kind) => (below(4) ? item(kind) : `COALESCE(${constant(kind)}, NULL)`)
    const tuple = () => `(${below(8) ? nextId++ : 1}, ${fields.map((field) => value(targets[field]))})`
    return oneOf(
      () => `INSERT INTO t (_id, ${fields}) VALUES ${several(tuple)}`,
      () => `UPDATE t SET ${fields.map((field) => `${field} = ${expression(targets[field])}`)} ${where()}`,
      () => `DELETE FROM t ${where()}`,
    )
  }

  const statement = (make: () => string) => {
    params = []
    return { sql: make(), params }
  }
  return { row, coin: () => below(2) === 0, read: () => statement(read), write: () => statement(write) }
}
