import { expect, it } from 'vitest'
import { bash, hookUser, NOT_FOUND } from '../../../test/support/hooks.js'
import { jsonl } from '../../../test/support/logs.js'

const timestamp = new Date().toISOString()
const ended = (text: string) => ({ timestamp, tool_result: { result_type: 'success', text_result_for_llm: text } })
const FAILED = `${NOT_FOUND}\n<shellId: 1 completed with exit code 127>`
const LOG = '.copilot/session-state/s1/events.jsonl'
const event = (type: string, data: object, more = {}) => ({
  type,
  data,
  id: `${Math.random()}`,
  parentId: 'a',
  timestamp,
  ...more,
})
const call = (id: string, toolName: string, input: object, end: object, more = {}) => [
  event('tool.execution_start', { toolCallId: id, toolName, arguments: input }, more),
  event('tool.execution_complete', { toolCallId: id, ...end }, more),
]
const said = async ({ events }) => (await events()).flatMap(({ body }) => (body?.role === 'user' ? body.text : []))

it.each(['copilot', 'claude-code'])('takes a failed command for a failure, through the hooks of %s', async (host) => {
  const { hook, teach, verdicts } = hookUser()
  await teach()
  const denial = { permissionDecision: 'deny', permissionDecisionReason: expect.stringContaining('`frob3` worked') }
  expect(await hook(host, 'PreToolUse', { ...bash('frob'), timestamp })).toEqual(denial)
  expect(await hook(host, 'PreToolUse', { ...bash('frob'), timestamp })).toEqual({})
  expect(await hook(host, 'PostToolUse', { ...bash('frob'), ...ended(FAILED) })).toEqual({
    additionalContext: expect.stringMatching(/^Hardwon note:/),
  })
  expect(await verdicts()).toEqual({ missing: 2, ok: 1 })
})

it("leaves a call to its own hooks where it has them as well as Claude Code's", async () => {
  const { hook, run, verdicts } = hookUser()
  await run(['init', '--yes', '--project', '--host', 'copilot,claude-code'])
  for (const host of ['claude-code', 'copilot']) await hook(host, 'PostToolUse', { ...bash('frob'), ...ended(FAILED) })
  expect(await verdicts()).toEqual({ missing: 1 })
})

it('counts once what its hooks and its log both report, and learns how a background command ended', async () => {
  const user = hookUser()
  const { hook, write, json, project, verdicts } = user
  const subagent = { session_id: 'sub', agent_id: 'sub', parent_agent_id: 's1', timestamp }
  const path = `${project}/absent.txt`
  const started = '<command started in background with shellId: bg>'
  await hook('copilot', 'PostToolUse', { ...bash('frob'), ...ended(started) })
  await hook('copilot', 'UserPromptSubmit', { ...subagent, prompt: 'Look around.' })
  await hook('copilot', 'PostToolUseFailure', {
    ...subagent,
    tool_name: 'Read',
    tool_input: { path },
    error: 'Path does not exist',
  })
  expect(await verdicts()).toEqual({ declined: 1, missing: 1 })

  const guided = `${FAILED.replace(': 1 c', ': bg c')}\n\nTool "read_bash" succeeded. Additional guidance from postToolUse hooks:\nMind.`
  const refused = { message: 'The user rejected this tool call. User feedback: Not yet.', code: 'rejected' }
  write('.copilot/session-state/s1/workspace.yaml', '')
  write('.copilot/session-state/s1/files/notes.json', '{"role":"user","text":"Not a log."}')
  write(
    LOG,
    jsonl([
      event('session.start', { sessionId: 's1', context: { cwd: project, branch: 'main' } }),
      event('user.message', { content: 'Tidy up.' }),
      event('user.message', { content: 'The skill says so.', source: 'skill-pdf' }),
      ...call('c1', 'bash', { command: 'frob' }, { success: true, result: { content: started } }),
      ...call(
        'c2',
        'read_bash',
        { shellId: 'bg' },
        { success: true, shellExecution: { exitCode: 127 }, result: { content: guided } },
      ),
      event('user.message', { content: 'Look around.', source: 'agent-s1' }, { agentId: 'sub' }),
      ...call(
        'c3',
        'view',
        { path },
        { success: false, error: { message: 'Path does not exist', code: 'failure' } },
        { agentId: 'sub' },
      ),
      ...call('c4', 'bash', { command: 'git push' }, { success: false, error: refused }),
    ]),
  )
  expect(await json('learn', '--yes')).toMatchObject({ calls: 4, files: 1, skipped: 0, ignoredFiles: [] })
  expect(await verdicts()).toEqual({ missing: 2, ok: 1, declined: 1 })
  expect(await said(user)).toEqual(['Tidy up.', 'Not yet.'])
})

it("does not take another hook's reason for the user's words, though its log lags", async () => {
  const user = hookUser()
  const reason = 'Always run the tests first.'
  const opening = event('session.start', { sessionId: 's1', context: { cwd: user.project } })
  const log = [
    opening,
    event('hook.end', { hookType: 'agentStop', output: { decision: 'block', reason } }),
    event('hook.start', { hookType: 'userPromptSubmitted' }),
  ]
  user.write(LOG, jsonl([opening]))
  const answered = user.hook('copilot', 'UserPromptSubmit', { prompt: reason, timestamp })
  setTimeout(() => user.write(LOG, jsonl(log)), 100)
  await answered
  user.write(LOG, jsonl([...log, event('user.message', { content: reason })]))
  await user.hook('copilot', 'UserPromptSubmit', { prompt: 'Thanks.', timestamp })
  expect(await said(user)).toEqual(['Thanks.'])
})
