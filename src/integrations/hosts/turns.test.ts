// Written rules over a whole turn, in each host's own protocol. The hook runs in this process, to save its starts.
import { appendFileSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { bash, hookUser } from '../../../test/support/hooks.js'
import { claude, codex, jsonl } from '../../../test/support/logs.js'
import { clientHome } from '../../../test/support/remote.js'
import { runHook } from './hook/index.js'

const RULES = `
[[rules]]
quote = "Always run the generator after you change the schema, or the types go stale."
bindings = [{ when = "finish", after = { change = "*.graphql" }, passed = "make generate" }]

[[rules]]
quote = "Say which pages you changed."
bindings = [{ when = "finish", after = { change = "*.md" }, remind = true }]

[[rules]]
quote = "Commit only when asked, and never run the generator on your own."
bindings = [{ when = ["git commit", "make generate"], asked = true }]
`
const REASON = expect.stringMatching(/^Hardwon held the end of this turn: .*`make generate` has not succeeded/)
const REMINDER = expect.stringMatching(/^Hardwon held the end of this turn: .*Say which pages/)
const block = (reason) => ({ decision: 'block', reason })
const ANTHROPIC_STYLE = {
  prompt: 'UserPromptSubmit',
  before: 'PreToolUse',
  after: 'PostToolUse',
  stop: 'Stop',
  continued: { stop_hook_active: true },
  reply: (last_assistant_message) => ['Stop', { last_assistant_message }],
  compaction: ['SessionStart', { source: 'compact' }],
  hold: block,
  remind: block,
}
const HOSTS = {
  'claude-code': {
    ...ANTHROPIC_STYLE,
    remind: (additionalContext) => ({ hookSpecificOutput: { hookEventName: 'Stop', additionalContext } }),
  },
  codex: ANTHROPIC_STYLE,
  gemini: {
    ...ANTHROPIC_STYLE,
    ...{ prompt: 'BeforeAgent', before: 'BeforeTool', after: 'AfterTool', stop: 'AfterAgent' },
    reply: (prompt_response) => ['AfterAgent', { prompt_response }],
    compaction: ['PreCompress', { trigger: 'manual' }],
  },
  cursor: {
    ...{ prompt: 'beforeSubmitPrompt', before: 'preToolUse', after: 'postToolUse', stop: 'stop' },
    continued: { loop_count: 1 },
    reply: (text) => ['afterAgentResponse', { text }],
    compaction: ['preCompact', {}],
    hold: (followup_message) => ({ followup_message }),
    remind: (followup_message) => ({ followup_message }),
  },
}

function sessionIn(host: keyof typeof HOSTS) {
  clientHome()
  const user = hookUser()
  user.write('my project/.git/objects/none', '')
  user.write('my project/.hardwon/rules.toml', RULES)
  const events = HOSTS[host]
  const fail = (error) => expect.unreachable(String(error))
  const send = async (name, fields = {}) =>
    (await runHook({ host, store: user.store }, user.event(name, fields), fail)).answer
  return {
    ...user,
    send,
    say: (prompt, fields = {}) => send(events.prompt, { prompt, ...fields }),
    ran: (command) => send(events.after, { ...bash(command), tool_response: { stdout: '', llmContent: '' } }),
    isHeld: async (command) => (await send(events.before, bash(command))) !== undefined,
    stop: (fields = {}) => send(events.stop, { status: 'completed', loop_count: 0, ...fields }),
    async said() {
      const said = []
      for await (const line of (await user.memory()).export()) said.push(JSON.parse(line).body)
      return said.flatMap((body) => (body?.role === 'user' ? body.text : []))
    },
  }
}

describe.each(Object.entries(HOSTS))('%s', (host, events) => {
  it("holds the end of a turn once, and does not take its own reason for the user's", async () => {
    const { say, ran, stop, isHeld, said } = sessionIn(host)
    await say('go on')
    expect(await stop()).toBeUndefined()
    await ran('echo a >> schema.graphql')
    const held = await stop()
    expect(held).toEqual(events.hold(REASON))
    await say(held.reason ?? held.followup_message)
    expect(await isHeld('make generate')).toBe(true)
    expect(await stop()).toBeUndefined()

    await say('go on')
    await ran('echo b >> schema.graphql')
    expect(await stop(events.continued)).toBeUndefined()
    await say('go on')
    await ran('echo c >> schema.graphql')
    expect(await stop()).toEqual(events.hold(REASON))
    expect(await said()).toEqual(['go on', 'go on', 'go on'])
  })

  it('reminds once, and again after a compaction', async () => {
    const { say, ran, stop, send } = sessionIn(host)
    const turn = async () => {
      await say('go on')
      await ran('echo a >> manual.md')
      return stop()
    }
    expect([await turn(), await turn()]).toEqual([events.remind(REMINDER), undefined])
    await send(...events.compaction)
    expect(await turn()).toEqual(events.remind(REMINDER))
  })

  it('knows what the latest message asks for, and the question that it answers', async () => {
    const { say, send, isHeld } = sessionIn(host)
    const held = []
    for (const prompt of ['commit', 'fix it', 'commit', '/commit', 'yes']) {
      await send(...events.reply(prompt === 'yes' ? 'Shall I commit?' : 'Done.'))
      await say(prompt)
      held.push(await isHeld(`git commit -m ${held.length}`))
    }
    expect(held).toEqual([false, true, false, false, false])
  })
})

describe('with a transcript', () => {
  const now = (cwd: string) => ({ cwd, timestamp: new Date().toISOString() })

  it('has the prompt before the transcript does, and counts it once', async () => {
    const { say, stop, write, project, isHeld, said } = sessionIn('claude-code')
    const transcript_path = write('log.jsonl', '')
    const log = (...records) => appendFileSync(transcript_path, jsonl(records))
    await say('/commit the parser', { transcript_path })
    const command = '<command-message>commit</command-message>\n<command-name>/commit</command-name>\n'
    log(claude.user(`${command}<command-args>the parser</command-args>`, now(project)))
    log(claude.user("Don't commit.", { cwd: project }))
    await stop({ transcript_path })
    await say('<task-notification>Done</task-notification>', { transcript_path })
    await say('Check the build.', { source: 'schedule_wakeup' })
    await say('Review it.', { agent_id: 'helper' })
    expect(await isHeld('git commit')).toBe(false)
    log(claude.user('Thanks.', now(project)))
    await say('Thanks.', { transcript_path })
    expect(await said()).toEqual(['/commit the parser', "Don't commit.", 'Thanks.'])
  })

  it('holds no end but the main agent’s, and no pause', async () => {
    const { ran, send, stop } = sessionIn('claude-code')
    await ran('echo a >> schema.graphql')
    expect(await send('SubagentStop', { agent_id: 'helper' })).toBeUndefined()
    expect(await send('SessionEnd')).toBeUndefined()
    expect(await stop({ background_tasks: [{ id: 'b1', type: 'shell', status: 'running' }] })).toBeUndefined()
    const running = (command) => stop({ background_tasks: [{ id: 'b2', type: 'shell', command }] })
    expect(await running('cd server && make check 2>/dev/null')).toBeUndefined()
    expect(await running('npm run dev')).toEqual(block(REASON))
  })

  it.each([
    ['<task-id>b1</task-id><summary>"x" completed (exit code 0)</summary>', false],
    ['<task-id>b1</task-id><summary>"x" failed with exit code 2</summary>', true],
    ['<task_id>b1</task_id>\n<exit_code>2</exit_code>', true],
    ['<task_id>b1</task_id>\n<task_id>b2</task_id><exit_code>2</exit_code>', false],
  ])('learns how a step ended in the background: %j', async (prompt, hasFailed) => {
    const { ran, send, stop, write, project } = sessionIn('claude-code')
    await ran('echo a >> schema.graphql')
    const toolUseResult = { stdout: '', backgroundTaskId: 'b1' }
    await send('PostToolUse', { ...bash('make generate'), tool_use_id: 'gen', tool_response: toolUseResult })
    const started = claude.result('gen', 'Running.', false, { ...now(project), toolUseResult })
    const transcript_path = write('log.jsonl', jsonl([claude.call('gen', 'make generate', now(project)), started]))
    await stop({ transcript_path, background_tasks: [{ command: 'make generate' }] })
    const attachment = { type: 'queued_command', commandMode: 'task-notification', prompt }
    appendFileSync(transcript_path, jsonl([{ type: 'attachment', sessionId: 's1', attachment }]))
    const failed = block(expect.stringContaining('failed when it last ran'))
    expect(await stop({ transcript_path })).toEqual(hasFailed ? failed : undefined)
  })

  it('follows a `cd` upwards once', async () => {
    const { send, stop, write, project } = sessionIn('claude-code')
    const command = 'cd .. && echo a >> schema.graphql'
    const transcript_path = write('log.jsonl', jsonl([claude.call('up', command, now(`${project}/web`))]))
    await send('PostToolUse', { ...bash(command), tool_use_id: 'up', tool_response: { stdout: '' }, transcript_path })
    expect(await stop()).toEqual(block(REASON))
  })

  it('judges the end by an outcome that only the transcript has', async () => {
    const { ran, stop, write, project } = sessionIn('codex')
    await ran('echo a >> schema.graphql')
    const { payload, ...executed } = codex.executed('c1', 'make generate', 2, '')
    const failed = { ...executed, ...now(project), payload: { ...payload, item: { ...payload.item, cwd: project } } }
    const transcript_path = write('log.jsonl', jsonl([codex.header({ cwd: project }), failed]))
    expect(await stop({ transcript_path })).toEqual(block(expect.stringContaining('failed when it last ran')))
  })
})

it('`hardwon check` asks about the end of a turn, and about another branch', async () => {
  const { ran, run, json, write } = sessionIn('codex')
  write(
    'my project/.hardwon/rules.toml',
    `${RULES}[[rules]]\nquote = "No."\nbindings = [{ when = { run = "make", branch = "main" } }]`,
  )
  await ran('echo a >> schema.graphql')
  const [ended, here, elsewhere, bare] = await Promise.all([
    json('check', '--finish', '--session', 's1'),
    json('check', 'make'),
    json('check', '--branch', 'other', 'make'),
    run(['check', '--finish']),
  ])
  expect([ended.message, here.action, elsewhere.action, bare.code]).toEqual([REASON, 'hold', 'pass', 2])
})

it.each([
  ['gemini', 'PreCompress', { trigger: 'auto' }],
  ['cursor', 'stop', { status: 'aborted', loop_count: 0 }],
])('%s: %s is ignored with %j', async (host, name, fields) => {
  const { event, store } = hookUser()
  expect(await runHook({ host, store }, event(name, fields), () => {})).toEqual({ path: 'ignored' })
})
