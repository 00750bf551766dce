import { expect, test } from 'vitest'
import { InputError } from '../../../events/errors.js'
import { modelSettings } from './settings.js'

const VENDOR_KEYS = { ANTHROPIC_API_KEY: 'anthropic-key', OPENAI_API_KEY: 'openai-key' }

test('the default is Claude Haiku 4.5 with 20 seconds to answer, and an empty variable is unset', () => {
  expect(modelSettings({ env: { ...VENDOR_KEYS, HARDWON_LLM_MODEL: '', HARDWON_LLM_BASE_URL: ' ' } })).toEqual({
    provider: 'anthropic',
    model: 'claude-haiku-4-5',
    baseUrl: 'https://api.anthropic.com/v1',
    apiKey: 'anthropic-key',
    timeoutMs: 20_000,
  })
})

test('options win over variables', () => {
  const env = { HARDWON_LLM_MODEL: 'a', HARDWON_LLM_TIMEOUT_S: '1.5' }
  expect(modelSettings({ env, model: 'b' })).toMatchObject({ model: 'b', timeoutMs: 1500 })
})

test.each(['', '/', '/v1', '/v1/', '/v1/chat/completions'])('a base URL may end in "%s"', (path) => {
  expect(modelSettings({ env: { HARDWON_LLM_BASE_URL: `http://localhost:8080${path}` } })).toMatchObject({
    provider: 'openai-compatible',
    baseUrl: 'http://localhost:8080/v1',
  })
})

test("a vendor's key goes to that vendor alone", () => {
  const keyFor = (baseUrl, provider?) => modelSettings({ env: VENDOR_KEYS, baseUrl, provider }).apiKey
  expect(keyFor('https://api.openai.com/v1')).toBe('openai-key')
  expect(keyFor('https://models.example/v1')).toBeUndefined()
  expect(keyFor('https://models.example/v1', 'anthropic')).toBeUndefined()
})

test.each([
  { HARDWON_LLM_TIMEOUT_S: 'soon' },
  { HARDWON_LLM_TIMEOUT_S: '0' },
  { HARDWON_LLM_TIMEOUT_S: '20000' },
  { HARDWON_LLM_BASE_URL: 'localhost:8080' },
  { HARDWON_LLM_PROVIDER: 'other' },
])('%o is refused by name', (env) => {
  expect(() => modelSettings({ env })).toThrow(InputError)
  expect(() => modelSettings({ env })).toThrow(Object.keys(env)[0])
})
