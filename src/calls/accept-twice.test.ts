import fc from 'fast-check'
import { expect, it } from 'vitest'
import { acceptVersions } from '../events/intake.js'
import { acceptCall } from './accept.js'

it('changes nothing of what a remote client has accepted already', () => {
  const accept = (input: unknown) =>
    acceptCall({ tool: 't', input, session: 's' }, () => ({ scope: 's' }), 'local').call.input
  const property = fc.property(fc.lorem(), fc.nat(3000), fc.integer({ min: 195, max: 205 }), (words, times, count) => {
    const [text, list] = [`${words} `.repeat(times), Array.from({ length: count }, (_, at) => at)]
    const once = accept({ command: text, content: text, list, fields: { ...list } })
    expect(accept(once)).toEqual(once)
    const basis = acceptVersions({ table: { version: words } })
    expect(acceptVersions(basis)).toEqual(basis)
  })
  fc.assert(property, { seed: 7, numRuns: 30 })
})
