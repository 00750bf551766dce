import { expect, it } from 'vitest'
import { hookUser, NOT_FOUND } from '../../../../test/support/hooks.js'
import { Database } from '../../../store/sqlite/driver.js'

const RULES = '[[rules]]\nquote = "Test what you change."\nbindings = [{ when = "finish", passed = "make test" }]\n'
const TIMED_OUT =
  'a\n\n\n<shell_metadata>\nshell tool terminated command after exceeding timeout 300 ms.\n</shell_metadata>'
const UNAVAILABLE = { tool: 'lint', error: "Model tried to call unavailable tool 'lint'. Available tools: bash, edit." }
const NO_MATCH = 'Could not find oldString in the file. It must match exactly, including whitespace.'

/** Runs a script against the installed plugin, and returns what it returns. `child` is a subagent's session. */
async function withPlugin({ read, write, shell, project }, script: string) {
  write('my project/plugin.mjs', read('.config/opencode/plugins/hardwon.js') ?? read('my project/plugin.mjs'))
  write(
    'my project/host.mjs',
    `const [plugin, ...others] = Object.values(await import('./plugin.mjs'))
    if (others.length > 0) throw new Error('Every export is taken for a plugin.')
    const sent = []
    const get = async ({ path }) => ({ data: { parentID: path.id === 'child' ? 's' : undefined } })
    const client = { session: { get, promptAsync: async ({ body }) => sent.push(body) } }
    const hooks = await plugin({ directory: ${JSON.stringify(project)}, client })
    const emit = (type, properties) => hooks.event({ event: { type, properties } })
    const use = (callID, tool = 'bash', args = { command: 'frob' }) => ({ tool, sessionID: 's', callID, args })
    const before = (call) => hooks['tool.execute.before'](call, call).then(() => 'ran', (error) => error.message)
    const after = async (call, result) => (await hooks['tool.execute.after'](call, result), result.output)
    const say = async (sessionID, text) => {
      const parts = [{ id: 'prt_1', type: 'text', text }]
      await hooks['chat.message']({ sessionID }, { message: { agent: 'plan' }, parts })
      return parts
    }
    console.log(JSON.stringify(await (async () => { ${script} })()))`,
  )
  const { stdout, stderr } = await shell('node host.mjs')
  expect(stderr).toBe('')
  return JSON.parse(stdout)
}

const turnsOf = async ({ events }) =>
  (await events()).flatMap(({ type, body }) =>
    type === 'turn' || type === 'compaction' ? [[body.session, body.text]] : [],
  )

it('holds once, notes a failure, adds no second system message, and survives without Hardwon', async () => {
  const user = hookUser()
  await user.teach(2)
  await (await user.memory()).remember({ text: 'Regenerate the invoice snapshots before a billing release.' })
  await user.run(['init', '--yes', '--host', 'opencode'])
  const script = `
    const system = ['You are an agent.']
    await hooks['experimental.text.complete']({ sessionID: 's' }, { text: 'Shall I?' })
    const parts = await say('s', 'Do the billing release and its invoice snapshots.')
    await say('child', 'Look around')
    await emit('session.compacted', { sessionID: 's' })
    await hooks['experimental.chat.system.transform']({ sessionID: 's' }, { system })
    const answers = [await before(use('1')), await before(use('2'))]
    const output = await after(use('2'), { output: ${JSON.stringify(NOT_FOUND)}, metadata: { exit: 127 } })
    return { answers, output, system, added: parts.slice(1) }`
  expect(await withPlugin(user, script)).toEqual({
    answers: [expect.stringMatching(/^Hardwon held this call: `frob`.*`frob3` worked instead/), 'ran'],
    output: expect.stringMatching(/not found\n\nHardwon note:/),
    system: [expect.stringMatching(/^You are an agent.\n\n<hardwon>.*frob3/s)],
    added: [{ id: 'prt_1h', type: 'text', synthetic: true, text: expect.stringContaining('Regenerate') }],
  })
  expect(await turnsOf(user)).toEqual([
    ['s', 'Shall I?'],
    ['s', 'Do the billing release and its invoice snapshots.'],
    ['s', undefined],
  ])
  await user.run(['uninstall'])
  expect(await withPlugin(user, script)).toMatchObject({ answers: ['ran', 'ran'], system: ['You are an agent.'] })
})

it('makes a turn go on once, with its own agent, and never after an interruption', async () => {
  const user = hookUser()
  user.write('my project/.hardwon/rules.toml', RULES)
  await user.run(['init', '--yes', '--host', 'opencode'])
  const script = `
    const end = async (info) => {
      await emit('message.updated', { info: { id: 'm', sessionID: 's', role: 'assistant', ...info } })
      await emit('session.idle', { sessionID: 's' })
      return sent.length
    }
    await say('s', 'Add a file.')
    await after(use('1', 'bash', { command: 'echo 1 > a.js' }), { output: '', metadata: { exit: 0 } })
    const counts = [await end({ error: { name: 'MessageAbortedError' } }), await end({ finish: 'stop' })]
    await say('s', sent[0].parts[0].text)
    return [...counts, await end({ finish: 'stop' }), sent[0]]`
  const parts = [{ type: 'text', text: expect.stringContaining('Test what you change.') }]
  expect(await withPlugin(user, script)).toEqual([0, 1, 1, { agent: 'plan', parts }])
  expect(await turnsOf(user)).toEqual([['s', 'Add a file.']])
})

/** A session with a subagent, as `opencode export` gives each. */
function sessions(directory: string) {
  const time = { start: Date.now(), created: Date.now() }
  const tool = (callID, name, input, state) => ({
    type: 'tool',
    callID,
    tool: name,
    state: { status: 'completed', input, time, ...state },
  })
  const message = (role, parts, more = {}) => ({ info: { role, time, ...more }, parts })
  const text = (words, more = {}) => ({ type: 'text', text: words, ...more })
  const edit = { filePath: `${directory}/a.txt`, oldString: 'a', newString: 'b' }
  const calls = [
    tool('1', 'bash', { command: 'sleep 9' }, { output: TIMED_OUT, metadata: { exit: null } }),
    tool('2', 'invalid', UNAVAILABLE, { output: 'The arguments provided to the tool are invalid.' }),
    tool('3', 'edit', edit, { status: 'error', error: NO_MATCH }),
    tool('4', 'bash', { command: 'grep -q a b' }, { output: '(no output)', metadata: { exit: 1 } }),
    tool('5', 'bash', { command: 'make' }, { status: 'running' }),
  ]
  return [
    {
      info: { id: 's', directory },
      messages: [
        message('user', [text('Tidy up.'), text('Called the Read tool.', { synthetic: true })]),
        message('assistant', calls),
        message('assistant', [text('So far the user has asked…')], { summary: true }),
      ],
    },
    {
      info: { id: 'child', parentID: 's', directory },
      messages: [
        message('user', [text('Never use npm.')]),
        message('assistant', [tool('6', 'bash', { command: 'frob' }, { output: NOT_FOUND, metadata: { exit: 127 } })]),
      ],
    },
  ]
}

function save(file: string, saved: ReturnType<typeof sessions>, changedAt: number) {
  const database = new Database(file).exec(`
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS session (id, parent_id, directory, time_created);
    CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, data);
    CREATE TABLE IF NOT EXISTS part (id, message_id, session_id, time_updated, data)`)
  const insert = (table, ...values) =>
    database.prepare(`INSERT INTO ${table} VALUES (${values.map(() => '?')})`).all(...values)
  for (const { info, messages } of saved) {
    insert('session', info.id, info.parentID, info.directory, changedAt)
    for (const [at, message] of messages.entries()) {
      insert('message', info.id + at, info.id, at, JSON.stringify(message.info))
      for (const [order, part] of message.parts.entries())
        insert('part', order, info.id + at, info.id, changedAt, JSON.stringify(part))
    }
  }
  database.close()
}

it('reads timeouts, the invalid tool and edit errors alike from its plugin, its database and an export', async () => {
  const user = hookUser()
  const { write, json, project, verdicts } = user
  await user.run(['init', '--yes', '--host', 'opencode'])
  const [main, child] = sessions(project)
  await withPlugin(
    user,
    `for (const { callID, tool, state } of ${JSON.stringify(main.messages[1].parts)}) {
      if (state.status === 'completed') await after(use(callID, tool, state.input), state)
      else await emit('message.part.updated', { part: { ...use(callID, tool), type: 'tool', state } })
    }
    return null`,
  )
  expect(await verdicts()).toEqual({ timeout: 1, missing: 2, ok: 1 })

  write('.local/share/opencode/auth.json', '{"role":"user","text":"A key."}')
  const file = write('.local/share/opencode/opencode.db', '')
  save(file, [main], 1)
  expect(await json('learn', '--yes')).toMatchObject({ calls: 4, newCalls: 0, files: 1, ignoredFiles: [] })
  save(file, [child], 2)
  expect(await json('learn', file)).toMatchObject({ calls: 5, newCalls: 1, skipped: 0 })
  const exports = [main, child].map((each) => write(`${each.info.id}.json`, JSON.stringify(each, null, 2)))
  expect(await json('learn', ...exports)).toMatchObject({ calls: 5, newCalls: 0 })
  expect(await verdicts()).toEqual({ timeout: 1, missing: 3, ok: 1 })
  expect(await turnsOf(user)).toEqual([['s', 'Tidy up.']])
})

it('names the cause for a database that is not its own', async () => {
  const { write, run } = hookUser()
  const file = write('other.db', '')
  new Database(file).exec('CREATE TABLE a (b)').close()
  expect((await run(['learn', file])).stderr).toMatch(/cannot be read as OpenCode's database \(no such table: part\)/)
})
