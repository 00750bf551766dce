import fc from 'fast-check'

/** One of some sound texts, with a few stretches cut out, doubled or replaced by `pieces`. */
export function mangled(samples: string[], pieces: string[]) {
  const edit = fc.record({ at: fc.nat(9999), cut: fc.nat(8), put: fc.option(fc.constantFrom(...pieces)) })
  return fc.tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 4 })).map(([sample, edits]) =>
    edits.reduce((text, { at, cut, put }) => {
      const start = (at * 7919) % (text.length + 1)
      return text.slice(0, start) + (put ?? text.slice(start, start + cut).repeat(2)) + text.slice(start + cut)
    }, sample),
  )
}

/** Values that code which trusts a field's type trips over. */
const ODD_VALUES = [null, 7, -1e300, '', true, [], [null], [[]], {}, { toString: 1 }, [{ toString: 1 }], '__proto__']

/** One of some lists of records, as JSON lines, with one value anywhere in it replaced by an odd one. */
export function withOddValue(samples: unknown[][]) {
  return fc
    .tuple(fc.constantFrom(...samples), fc.nat(999), fc.constantFrom(...ODD_VALUES))
    .map(([records, at, odd]) => {
      let values = 0
      const replacing = (target: number) => {
        values = 0
        return records.map((record) => JSON.stringify(record, (_, value) => (values++ === target ? odd : value)))
      }
      replacing(-1)
      return replacing(at % values).join('\n')
    })
}

export const JSON_PIECES = [...'{}[]",:\\\n\r\0\ufeff\ud800', '', 'null', '/*', '```\n', '\\u00', '"__proto__":']

/** How many times longer than usual the fuzzing runs. */
const SCALE = Number(process.env.HARDWON_FUZZ_SCALE ?? 1)

/** Fails if `read` throws anything but one of the `refusals`. Returns the share of inputs that it did not refuse. */
export async function fuzz<Input>(
  inputs: fc.Arbitrary<Input>,
  read: (input: Input) => unknown,
  { runs = 300, refusals = ['InputError'] } = {},
) {
  let answered = 0
  const property = fc.asyncProperty(inputs, async (input) => {
    try {
      await read(input)
      answered++
    } catch (error) {
      if (!(error instanceof Error && refusals.includes(error.name))) throw error
    }
  })
  await fc.assert(property, { seed: 1, numRuns: runs * SCALE })
  return answered / (runs * SCALE)
}
