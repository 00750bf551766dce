import { describe, expect, it } from 'vitest'
import { redactValue } from './redact.js'

const HIDDEN = '[redacted]'
const PASSWORD = ['hunter', '2', 'Xy'].join('')
const TOKENS = ['ghp', 'npm', 'hf'].map((prefix) => `${prefix}_${'aB3'.repeat(12)}`)

describe('redactValue', () => {
  const fill = (value: unknown, secret: string) => JSON.parse(JSON.stringify(value).replaceAll('§', secret))

  it.each([
    { password: '§', user: 'me', nested: [{ apiKey: '§', client_secret: '§' }] },
    { headers: { Authorization: '§', 'X-Api-Key': ['§'], Cookie: '§', Accept: 'a' } },
    { env: { STRIPE_KEY: '§', PWD: '/app', GITHUB_TOKEN: '$GITHUB_TOKEN' } },
    {
      env: [
        { name: 'X_TOKEN', value: '§' },
        { Name: 'PORT', Value: '80' },
      ],
    },
    { secret: { type: 'string', current: '§' }, token: '§' },
    { headers: [['X-Api-Key', '§']] },
    { argv: ['tool', '--password', '§', '--token=§', 'next', '--port', 80] },
    { argv: ['mysql', '-u', 'me', '-p§', 'shop'] },
    { argv: ['curl', '-u', 'me:§', '-H', 'Authorization: Bearer §', 'https://example.com'] },
    { argv: ['bash', '-lc', 'PGPASSWORD=§ psql shop'] },
    { body: '{"password":"§"}' },
  ])('removes the secrets and nothing else from %j', (shape) => {
    const value = fill(shape, PASSWORD)
    expect(redactValue(value)).toEqual(fill(shape, HIDDEN))
    expect(value).toEqual(fill(shape, PASSWORD))
  })

  it('takes a whole argument, a number and a long header', () => {
    expect(redactValue(['--password', "two; 'words'", 'next'])).toEqual(['--password', HIDDEN, 'next'])
    expect(redactValue({ password: 1234, cookie: 'a=1; sid=abc' })).toEqual({ password: HIDDEN, cookie: HIDDEN })
  })

  it('redacts keys that are secrets, and keeps every field', () => {
    const redacted = redactValue(Object.fromEntries(TOKENS.map((token, index) => [token, index]))) as object
    expect(Object.values(redacted)).toEqual(TOKENS.map((_, index) => index))
    expect(Object.keys(redacted).filter((key) => !key.startsWith(HIDDEN))).toEqual([])
  })

  it('leaves ordinary data alone, even a field named __proto__', () => {
    const json =
      '{"max_tokens":9,"key":"Enter","password":null,"argv":["mkdir","-p","a"],"columns":["api_key","name"],"__proto__":{"a":1}}'
    expect(JSON.stringify(redactValue(JSON.parse(json)))).toBe(json)
  })
})
