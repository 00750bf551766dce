import { statSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { scratch } from '../../test/support/memory.js'
import { filesUnder } from '../../test/support/remote.js'
import { StoreError } from '../events/errors.js'
import { nextStamp, Spool } from './spool.js'

const LIMITS = { reports: 4, bytes: 200, ageMs: 3_600_000 }
const label = (stamp = nextStamp()) => ({ stamp, token: 'a', scope: 'b', delivery: 'c' })

it('keeps the newest reports that fit, and counts each that it drops', () => {
  const property = fc.property(fc.array(fc.nat(120), { maxLength: 10 }), (sizes) => {
    const spool = new Spool(scratch(), LIMITS)
    const reports = sizes.map((size, at) => ({ at, text: 'x'.repeat(size) }))
    for (const report of reports) spool.add(label(), JSON.stringify(report))
    const fits = (some: object[]) =>
      some.length <= LIMITS.reports && some.map((each) => JSON.stringify(each)).join('').length <= LIMITS.bytes
    const dropped = [...reports, {}].findIndex((_report, at) => fits(reports.slice(at)))
    expect(spool.list().map((each) => spool.read(each))).toEqual(reports.slice(dropped))
    expect(spool.dropped()).toEqual({ full: dropped, old: 0, refused: 0 })
  })
  fc.assert(property, { seed: 7, numRuns: 15 })
})

it('is private, and clears away what is old, damaged or was left half written', () => {
  const folder = join(scratch(), 'spool')
  const spool = new Spool(folder, LIMITS)
  spool.add(label(nextStamp() - 2000 * LIMITS.ageMs), '{}')
  spool.add(label(), '{"cut')
  expect([folder, ...filesUnder(folder)].map((path) => statSync(path).mode & 0o077)).toEqual([0, 0, 0])
  writeFileSync(join(folder, 'killed.tmp'), '{')
  utimesSync(join(folder, 'killed.tmp'), 0, 0)
  expect(spool.list().map((each) => spool.read(each))).toEqual([undefined])
  expect(spool.dropped()).toEqual({ full: 0, old: 1, refused: 1 })
  spool.forgetDrops()
  expect(filesUnder(folder)).toEqual([])
})

it('says that an outcome is lost when it cannot be written', () => {
  const file = join(scratch(), 'file')
  writeFileSync(file, '')
  expect(() => new Spool(file).add(label(), '{}')).toThrow(StoreError)
})
