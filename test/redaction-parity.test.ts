// The Python client has a port of the redactor. Its patterns are written from here, and its answers must be the same.
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { CLIENT, findPython, MISSING } from '../scripts/python.mjs'
import { acceptName } from '../src/events/intake.js'
import * as commands from '../src/events/redaction/commands.js'
import * as names from '../src/events/redaction/names.js'
import * as prose from '../src/events/redaction/prose.js'
import * as redaction from '../src/events/redaction/redact.js'
import * as secrets from '../src/events/redaction/secrets.js'
import * as settings from '../src/events/redaction/settings.js'
import { AWKWARD, body, edge, ORDINARY, PASSWORD, PLACES, SENTENCES, TOKENS } from './support/secrets.js'
import { shouldRun } from './support/server.js'

const PACKAGE = join(CLIENT, 'src/hardwon')
const python = findPython()

const KEY = [edge('BEGIN'), body(64), body(64), 'aB3=', edge('END')]
const VECTORS = [
  ...[...PLACES, ...SENTENCES].map((place) => place.replaceAll('§', PASSWORD)),
  ...AWKWARD.map(([place, secret]) => place.replaceAll('§', () => secret)),
  ...ORDINARY,
  ...TOKENS.map((token) => `\u001b[32m${token} x%3D${token}`),
  ...['\n', '\\n', ' '].flatMap((end) => [KEY, KEY.slice(0, 3), KEY.slice(1)].map((lines) => lines.join(end))),
]
/** Where the two engines would differ if a pattern were taken as it is. */
const ODD = [...'\n\r\t\u00a0\u2028éЖß密٣"\'`\\=:,;.$#@/-(){}[] ', '[redacted]']
const vector = fc.constantFrom(...VECTORS)
const splice = fc
  .tuple(vector, fc.nat(), fc.nat(2), fc.constantFrom(...ODD))
  .map(([text, at, cut, odd]) => text.slice(0, at % text.length) + odd + text.slice((at % text.length) + cut))
const jumble = fc
  .array(fc.constantFrom(...ODD, ...VECTORS.flatMap((text) => text.split(/(?<=[ =:])/))), { maxLength: 12 })
  .map((pieces) => pieces.join(''))
const text = fc.oneof(
  splice,
  jumble,
  fc.array(splice, { maxLength: 3 }).map((lines) => lines.join(' ')),
)
const field = fc.constantFrom(
  'password',
  'name',
  'value',
  'token',
  'key',
  'pin',
  'type',
  'DB_PW',
  'a',
  ...TOKENS.slice(0, 2),
)
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, field, fc.constantFrom(null, true, 4821, PASSWORD)),
    splice.map((command) => command.split(' ')),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(field, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  ),
}))

it('gives Python the patterns of today; `npx vitest run test/redaction-parity.test.ts -u` writes them', async () => {
  const constants = [redaction, commands, names, prose, settings, secrets]
    .flatMap((module) => Object.entries(module))
    .filter(([, exported]) => typeof exported !== 'function')
    .sort(([a], [b]) => (a < b ? -1 : 1))
  const written = (constant: unknown) =>
    JSON.stringify(constant, (_, item) => (item instanceof RegExp ? String(item) : item))
  const lines = constants.map(([name, constant]) => `"${name}": ${written(constant)}`)
  await expect(`{\n${lines.join(',\n')}\n}\n`).toMatchFileSnapshot(join(PACKAGE, '_redaction/patterns.json'))
})

describe.skipIf(!shouldRun(python, MISSING))('the Python redactor', () => {
  function expectSame<Args extends unknown[]>(name: string, ours: (...args: Args) => unknown, cases: Args[]): void {
    const script = `import json, sys; sys.path.append(sys.argv[1]); from _redaction import ${name} as f
print(json.dumps([f(*args) for args in json.load(sys.stdin.buffer)]))`
    const options = { input: JSON.stringify(cases), encoding: 'utf8', maxBuffer: 2 ** 26, timeout: 60_000 } as const
    const answers = JSON.parse(execFileSync(python as string, ['-B', '-W', 'error', '-c', script, PACKAGE], options))
    const differences = cases
      .map((args, index) => ({ args, node: ours(...args), python: answers[index] }))
      .filter((each) => JSON.stringify(each.node) !== JSON.stringify(each.python))
    expect(differences.slice(0, 5)).toEqual([])
  }
  const sample = <T>(arbitrary: fc.Arbitrary<T>, numRuns: number): T[] => fc.sample(arbitrary, { seed: 7, numRuns })

  it('gives the same text, also where that is encoded as JSON or mangled', () => {
    const texts = [...VECTORS, ...VECTORS.map((each) => JSON.stringify(`a\n${each}`)), ...sample(text, 4000)]
    expectSame(
      'redact',
      redaction.redact,
      texts.map((each): [string] => [each]),
    )
  })

  it('gives the same data', () => {
    expectSame('redact_value', redaction.redactValue, sample(fc.tuple(value), 600))
  })

  it('removes the same secrets from an output', () => {
    const output = text.map((each) => `${each} ${PASSWORD} swordfish 4821`)
    expectSame('without_secrets_of', redaction.withoutSecretsOf, sample(fc.tuple(value, output), 300))
  })

  it('gives a name the same hash', () => {
    expectSame(
      'redact_name',
      (name) => acceptName(name, 'session'),
      VECTORS.map((each): [string] => [each]),
    )
  })
})
