import { expect, it } from 'vitest'
import { hookUser, NOT_FOUND } from '../../../../test/support/hooks.js'
import { jsonl } from '../../../../test/support/logs.js'

const RULES = '[[rules]]\nquote = "Test what you change."\nbindings = [{ when = "finish", passed = "make test" }]\n'
const FAILED = `${NOT_FOUND}\n\n\nCommand exited with code 127`

it('has an extension that briefs, holds once, notes a failure, and makes a turn go on once', async () => {
  const { teach, run, read, write, shell, project } = hookUser()
  await teach(2)
  write('my project/.hardwon/rules.toml', RULES)
  await run(['remember', 'The staging database is called heron.'])
  await run(['init', '--yes', '--host', 'pi'])
  write('my project/extension.mjs', read('.pi/agent/extensions/hardwon.js') ?? '')
  write(
    'my project/host.mjs',
    `const [handlers, steered] = [{}, []]
    ;(await import('./extension.mjs')).default({ on: (name, handler) => (handlers[name] = handler), sendMessage: (message) => steered.push(message) })
    const sessionManager = { getSessionId: () => 's', getSessionFile() {}, getEntries: () => [] }
    const emit = async (name, event = {}) => (await handlers[name](event, { cwd: ${JSON.stringify(project)}, sessionManager })) ?? null
    const use = (toolCallId, command) => ({ toolName: 'bash', toolCallId, input: { command } })
    const settle = (outcome) => emit('agent_before_settle', { outcome, entries: [] })
    await emit('session_start')
    await emit('input', { text: 'Add a file.', source: 'interactive' })
    const opening = await emit('before_agent_start')
    await emit('input', { text: 'Use the staging database.', source: 'interactive', streamingBehavior: 'steer' })
    const calls = [await emit('tool_call', use('1', 'frob')), await emit('tool_call', use('2', 'frob'))]
    const failed = await emit('tool_result', { ...use('2', 'frob'), content: [{ type: 'text', text: ${JSON.stringify(FAILED)} }], isError: true })
    await emit('tool_result', { ...use('3', 'echo 1 > a.js'), content: [], isError: false })
    const ends = [await settle('error'), await settle('completed'), await settle('completed')]
    console.log(JSON.stringify({ opening, calls, failed, steered, ends }))`,
  )
  const reason = { type: 'custom_message', content: expect.stringContaining('Test what you change.') }
  expect(JSON.parse((await shell('node host.mjs')).stdout)).toMatchObject({
    opening: { message: { content: expect.stringContaining('frob3'), display: false } },
    calls: [{ block: true, reason: expect.stringMatching(/^Hardwon held this call/) }, null],
    failed: { content: [{ text: FAILED }, { text: expect.stringMatching(/^Hardwon note:/) }] },
    steered: [{ content: expect.stringContaining('heron') }],
    ends: [null, { continue: true, entries: [reason] }, null],
  })
})

it("reads every branch of a session, a fork's copies once, and neither a block nor the person's own command", async () => {
  const { write, json, project, verdicts, run } = hookUser()
  const timestamp = new Date().toISOString()
  let serial = 0
  const entry = (message: object) => ({ type: 'message', id: `e${++serial}`, parentId: 'e1', timestamp, message })
  const call = (name: string, input: object, text: string, isError = true) => {
    const id = `toolu_${String(++serial).padStart(24, '0')}`
    return [
      entry({ role: 'assistant', content: [{ type: 'toolCall', id, name, arguments: input }] }),
      entry({ role: 'toolResult', toolCallId: id, toolName: name, content: [{ type: 'text', text }], isError }),
    ]
  }
  const entries = [
    { type: 'model_change', id: 'm', parentId: null, timestamp },
    entry({
      role: 'user',
      content: [{ type: 'text', text: '<file name="/app/a.md">\nNever use yarn.\n</file>\nTidy up.' }],
    }),
    ...call('bash', { command: 'frob' }, FAILED),
    ...call('bash', { command: 'grep -q a b' }, '(no output)\n\nCommand exited with code 1'),
    ...call('bash', { command: 'sleep 9' }, 'Command timed out after 1 seconds'),
    ...call('bash', { command: 'rm -r a' }, 'No such thing here, please.'),
    ...call('edit', { path: 'a.txt', edits: [] }, 'Could not find the exact text in a.txt. The old text must match.'),
    ...call('read', { path: 'a.txt' }, 'one', false),
    entry({ role: 'bashExecution', command: 'oops', output: 'oops: not found', exitCode: 127 }),
    entry({ role: 'custom', customType: 'other', content: 'Never use npm.' }),
  ]
  for (const id of ['s1', 'fork'])
    write(
      `.pi/agent/sessions/--app--/${id}.jsonl`,
      jsonl([{ type: 'session', version: 3, id, timestamp, cwd: project }, ...entries]),
    )
  expect(await json('learn', '--yes')).toMatchObject({ calls: 6, files: 2, skipped: 0 })
  expect(await verdicts()).toEqual({ missing: 2, ok: 2, timeout: 1, declined: 1 })
  expect((await run(['export'])).stdout.match(/Tidy up|Never use/g)).toEqual(['Tidy up'])
})
