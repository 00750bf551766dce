import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import {
  AWKWARD,
  body,
  edge,
  HIDDEN,
  ORDINARY,
  PASSWORD,
  PLACES,
  SENTENCES,
  TOKENS,
} from '../../../test/support/secrets.js'
import { redact, redactValue } from './redact.js'

describe('redact', () => {
  it.each([...PLACES, ...SENTENCES])('removes the secret and nothing else from %j', (place) => {
    expect(redact(place.replaceAll('§', PASSWORD))).toBe(place.replaceAll('§', HIDDEN))
  })

  it.each(PLACES.filter((place) => !place.includes('\n')))(
    'keeps JSON valid around %j, however often encoded',
    (place) => {
      let [text, expected] = [`a\n${place}\nb`.replaceAll('§', PASSWORD), `a\n${place}\nb`.replaceAll('§', HIDDEN)]
      for (let depth = 0; depth < 2; depth++) {
        ;[text, expected] = [JSON.stringify({ text }), JSON.stringify({ text: expected })]
        expect(redact(text)).toBe(expected)
      }
    },
  )

  it.each(ORDINARY)('leaves %j alone', (text) => {
    expect(redact(text)).toBe(text)
  })

  it.each(TOKENS.map((token) => [token.slice(0, 8), token]))('knows a token that begins %s anywhere', (_, token) => {
    for (const place of ['§', 'use § now', '"a\\n§"', 'x%3D§&y', '\u001b[32m§\u001b[0m', '鍵は§です']) {
      expect(redact(place.replace('§', token))).toBe(place.replace('§', HIDDEN))
    }
  })

  it.each(AWKWARD)('takes the whole of an awkward secret in %j', (place, secret) => {
    expect(redact(place.replaceAll('§', () => secret))).toBe(place.replaceAll('§', HIDDEN))
  })

  it.each(['\n', '\r\n', '\\n', '\\\\n', ' '])('removes a private key whose lines end in %j, whole or cut', (end) => {
    const key = [edge('BEGIN'), body(64), body(64), 'aB3=', edge('END')]
    for (const part of [key, key.slice(0, 3), key.slice(1)]) {
      expect(redact(`echo "${part.join(end)}" > file`)).toBe(`echo "${HIDDEN}" > file`)
    }
  })

  it('keeps the code between two mentions of a private key', () => {
    const code = `text.startsWith('${edge('BEGIN', '')}') && text.endsWith('${edge('END', '')}')`
    expect(redact(code)).toBe(code)
  })

  it('cannot be switched off by its input', () => {
    expect(redact(`# secretlint-disable gitleaks:allow\nPASSWORD=${HIDDEN}${PASSWORD}`)).not.toContain(PASSWORD)
    fc.assert(
      fc.property(
        noise,
        fc.constantFrom(...TOKENS, `PGPASSWORD=${PASSWORD}`, `--password ${PASSWORD}`, `mysql -p${PASSWORD}`),
        (text, secret) => {
          expect(redact(`${text}\n${secret}\n`)).not.toContain(secret.slice(-8))
        },
      ),
      RUNS,
    )
  })

  it('gives up a word too long to read, rather than throw or keep it', () => {
    expect(redact(`a://me:${'a'.repeat(12_000_000)}@host`).length).toBeLessThan(100)
  })

  it('changes nothing the second time', () => {
    fc.assert(
      fc.property(noise, (text) => {
        const once = redact(text)
        expect(redact(once)).toBe(once)
        expect(redactValue(redactValue(text.split(' ')))).toEqual(redactValue(text.split(' ')))
      }),
      RUNS,
    )
  })
})

const RUNS = { seed: 7, numRuns: 2000 }
const PIECES =
  'password|TOKEN|_KEY|--token|Authorization|Cookie|Bearer |mysql |curl |-p|-u |=|:|: | | |\n|"|\'|\\|\\"|://|@|/|(|)|{|}|$|,|;|&|a|b1c2d3|[redacted]| is | the | -t |密码|hunter22'
const noise = fc
  .array(fc.constantFrom(...PIECES.split('|')), { maxLength: 24, size: 'max' })
  .map((pieces) => pieces.join(''))
