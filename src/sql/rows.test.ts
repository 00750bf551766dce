import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { distinctNames, fromDecimal, parseExactly } from './rows.js'

const SEEDED = { seed: 5, numRuns: 500 }

describe('values in an answer', () => {
  it('keep every digit of an integer', () => {
    fc.assert(
      fc.property(fc.bigInt(-(2n ** 56n), 2n ** 56n), (integer) => BigInt(fromDecimal(String(integer))) === integer),
      SEEDED,
    )
  })

  it('are numbers only where a number is exact', () => {
    const decimals = ['12.50', '-0.001', '1E+3', '0.000', '0.10000000000000000001', '1e-400', 'NaN']
    expect(decimals.map(fromDecimal)).toEqual([12.5, -0.001, 1000, 0, '0.10000000000000000001', '1e-400', 'NaN'])
  })

  it('leave the strings of a JSON document alone', () => {
    const text = fc.array(fc.constantFrom('"', '\\', '9007199254740993', 'a')).map((pieces) => pieces.join(''))
    fc.assert(
      fc.property(fc.array(fc.oneof(text, fc.integer())), (list) => {
        expect(parseExactly(JSON.stringify(list))).toEqual(list)
      }),
      SEEDED,
    )
  })

  it('each have a column name of their own, and the first of a name keeps it', () => {
    fc.assert(
      fc.property(fc.array(fc.constantFrom('id', 'id_2', 'id_3', 'id_2_2', '')), (names) => {
        const distinct = distinctNames(names)
        expect(new Set(distinct).size).toBe(names.length)
        for (const name of names) expect(distinct[names.indexOf(name)]).toBe(name)
      }),
      SEEDED,
    )
  })
})
