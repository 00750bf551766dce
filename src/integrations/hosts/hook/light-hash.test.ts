import { createHash as realHash } from 'node:crypto'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { createHash, sha256 } from './light-hash.js'

it("gives Node's SHA-256 for any bytes", () => {
  const agrees = (bytes: Uint8Array) => sha256(bytes).equals(realHash('sha256').update(bytes).digest())
  fc.assert(fc.property(fc.uint8Array({ maxLength: 300, size: 'max' }), agrees), { seed: 1, numRuns: 1000 })
})

it('gives the same digests before and after it hands over to the real module', () => {
  for (const text of ['', 'é日\ud800', 'x'.repeat(20_000), 'short again'])
    expect(createHash('sha256').update(text).digest('hex')).toBe(realHash('sha256').update(text).digest('hex'))
})
