// A correction through each host's own protocol. The hook runs in this process, to save its starts.
import { appendFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { bash, hookUser } from '../../../test/support/hooks.js'
import { lock } from '../../../test/support/locks.js'
import { claude, jsonl } from '../../../test/support/logs.js'
import { clientHome } from '../../../test/support/remote.js'
import { runHook } from './hook/index.js'

const PNPM = 'No, use pnpm, not npm'
const NOTICE = expect.stringMatching(
  /^Hardwon will enforce "No, use pnpm, not npm" for this session\. To keep it: hardwon review promote [\da-f]{12}$/,
)
const REFUSAL = `The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n${PNPM}`

function sessionIn(host: string) {
  clientHome()
  const user = hookUser()
  const fail = (error) => expect.unreachable(String(error))
  const send = async (name, fields = {}) =>
    (await runHook({ host, store: user.store }, user.event(name, fields), fail)).answer
  return { ...user, send }
}

test.each([
  ['claude-code', 'UserPromptSubmit', 'PreToolUse', 'systemMessage'],
  ['codex', 'UserPromptSubmit', 'PreToolUse', 'systemMessage'],
  ['gemini', 'BeforeAgent', 'BeforeTool', 'systemMessage'],
  ['opencode', 'prompt', 'before', 'warning'],
])('%s tells the person at the prompt, once a session', async (host, prompt, before, field) => {
  const { send } = sessionIn(host)
  expect(await send(prompt, { prompt: PNPM })).toEqual({ [field]: NOTICE })
  expect(await send(prompt, { prompt: PNPM })).toBeUndefined()
  const held = JSON.stringify(await send(before, bash('npm ci')))
  expect(held).toMatch(/^(?!.*To keep it).*said in this session/)
  expect(await send(prompt, { prompt: PNPM, session_id: 's2' })).toEqual({ [field]: NOTICE })
})

test.each([
  ['claude-code', { agent_id: 'helper' }],
  ['claude-code', { source: 'system' }],
  ['codex', { agent_id: 'helper' }],
])("in %s, a prompt with %o is not the person's", async (host, fields) => {
  const { send } = sessionIn(host)
  await send('UserPromptSubmit', { prompt: PNPM, ...fields })
  expect(await send('PreToolUse', bash('npm ci'))).toBeUndefined()
})

test('Cursor, which shows nothing at a prompt, tells the person with the first hold', async () => {
  const { send } = sessionIn('cursor')
  expect(await send('beforeSubmitPrompt', { prompt: PNPM })).toBeUndefined()
  const { agent_message, user_message } = await send('preToolUse', bash('npm ci', '1', 'Shell'))
  expect(user_message.split('\n')).toEqual([agent_message, NOTICE])
  expect((await send('preToolUse', bash('npm test', '2', 'Shell'))).user_message).not.toContain('To keep it')
})

test('in a locked store a correction holds and can be lifted, and a new one waits for the lock', async () => {
  const { send, store } = sessionIn('codex')
  const holds = async (command) => (await send('PreToolUse', bash(command))) !== undefined
  await send('UserPromptSubmit', { prompt: 'never use sudo' })
  const unlock = await lock(store)
  expect(await holds('sudo ls')).toBe(true)
  expect(await send('UserPromptSubmit', { prompt: 'you can use sudo now' })).toBeUndefined()
  expect(await holds('sudo pwd')).toBe(false)
  expect(await send('UserPromptSubmit', { prompt: PNPM })).toBeUndefined()
  unlock()
  expect(await send('Stop', { last_assistant_message: 'Done.' })).toEqual({ systemMessage: NOTICE })
  expect(await holds('npm ci')).toBe(true)
})

test('the line is text, whatever was typed', async () => {
  const { systemMessage } = await sessionIn('codex').send('UserPromptSubmit', {
    prompt: `Never use npm, because it \u001b[2Jbreaks ${'the whole '.repeat(12)}build.`,
  })
  expect(systemMessage).toMatch(/^Hardwon will enforce "Never use npm, [ -~]{1,70}…" for this session/)
})

test("Claude Code's refusal holds before the next call, and output that quotes one does not", async () => {
  const { send, write, project } = sessionIn('claude-code')
  const transcript_path = write('log.jsonl', '')
  const ends = (id, isError) => {
    const where = { sessionId: 's1', cwd: project, timestamp: new Date().toISOString() }
    appendFileSync(
      transcript_path,
      jsonl([claude.call(id, 'cat notes', where), claude.result(id, REFUSAL, isError, where)]),
    )
    return send('PostToolBatch', {
      transcript_path,
      tool_calls: [{ ...bash('cat notes', id), tool_response: REFUSAL }],
    })
  }
  expect([await ends('quoted', false), await send('PreToolUse', bash('npm ci'))]).toEqual([undefined, undefined])
  expect(await ends('refused', true)).toEqual({ systemMessage: NOTICE })
  expect(JSON.stringify(await send('PreToolUse', bash('npm ci')))).toContain('said in this session')
})

test("OpenCode's refusal holds too", async () => {
  const { send } = sessionIn('opencode')
  const output = `The user rejected permission to use this specific tool call with the following feedback: ${PNPM}`
  expect(await send('after', { ...bash('npm ci', '1', 'bash'), output, is_error: true })).toEqual({ warning: NOTICE })
  expect((await send('before', bash('npm test', '2', 'bash'))).hold).toContain('said in this session')
})
