// The wait that Claude Code's installed hooks add to a call, over a session's mix of events, as a multiple of `node -e 0`.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { copyOfStore, sizesFor } from './fixtures.mjs'
import { checkoutIn, requireNoErrors, starter } from './hook.mjs'
import { BIN, count, duration, inScratchFolder, median } from './support.mjs'

const FILES = 30
const SOURCE = 'export const a = 1\n'.repeat(300)
const worked = { event: 'PostToolUse', tool_response: { stdout: '12 tests passed' } }
const read = { event: 'PostToolUse', tool_response: { file: { content: SOURCE } } }
const file = (cwd, n) => ({ file_path: `${cwd}/src/part${n % FILES}.ts` })
const edit = (cwd, n) => ({ ...file(cwd, n), old_string: 'a = 1', new_string: `a = ${n}` })
/** Of 100 calls, rounded from the 60,338 of the five coding projects that README.md credits. */
const MIX = [
  [29, 'Bash', (_cwd, n) => ({ command: `npm test -- part${n} 2>&1 | tail -5` }), worked],
  [2, 'Bash', (_cwd, n) => ({ command: `frob${n} --all` }), { event: 'PostToolUseFailure', error: 'Exit code 127' }],
  [27, 'Read', file, read],
  [19, 'Edit', edit, worked],
  [1, 'Edit', edit, { rejection: '<tool_use_error>String to replace not found in file.</tool_use_error>' }],
  [11, 'Grep', (cwd, n) => ({ pattern: `name${n}`, path: `${cwd}/src` }), worked],
  [6, 'Agent', (_cwd, n) => ({ description: `Look at part ${n}`, prompt: 'Say what it does.' }), worked],
  [5, 'TaskUpdate', (_cwd, n) => ({ taskId: `${n}`, status: 'completed' }), worked],
]
/** In those projects 3% of calls began within 0.3 s of the one before, and a turn had 17 calls. */
const [AT_ONCE_EVERY, CALLS_A_TURN] = [30, 17]
const READ_RULE = '[[rules]]\nquote = "Never read .env files."\nbindings = [{ when = { read = ".env*" } }]\n'
/** It has no factor in common with 100, and so spreads each kind of call over the session. */
const STRIDE = 37

export const fixtures = ({ quick }) => [`events:${sizesFor(quick).events.at(-1)}`]

export function run({ quick }) {
  return inScratchFolder(async (home) => {
    const size = sizesFor(quick).events.at(-1)
    const store = await copyOfStore('events', size, home)
    starter(home, store)([process.execPath, BIN, 'init', '--yes', '--host', 'claude-code'])
    const host = hostIn(home, store)
    await play(host, 0, 50)
    const calls = quick ? 100 : 300
    const plain = await play(host, 50, calls)
    mkdirSync(join(host.cwd, '.hardwon'))
    writeFileSync(join(host.cwd, '.hardwon/rules.toml'), READ_RULE)
    await host.fire('UserPromptSubmit', { prompt: 'Go on.' })
    const ruled = await play(host, 50 + calls, calls)
    requireNoErrors(home)
    const row = (work, ms, bare, target = '') => ({
      work: `session, ${count(size)} events: ${work}`,
      measured: duration(ms / calls),
      against: `node -e 0, ${duration(bare / calls)}`,
      ratio: ms / bare,
      target,
    })
    return [
      row('the mean wait of a call', plain.inCalls, plain.bare, 'at most 2'),
      row('with its share of prompts and ends of turns', plain.inCalls + plain.inTurns, plain.bare),
      row('the mean wait under a written rule about reads', ruled.inCalls, ruled.bare, 'at most 2'),
    ]
  })
}

/** The total times, in milliseconds. */
async function play({ cwd, time, fire, think, log }, first, calls) {
  const kinds = MIX.flatMap((kind) => Array(kind[0]).fill(kind))
  const [total, bare] = [{ inCalls: 0, inTurns: 0 }, []]
  for (let n = first; n < first + calls; n++) {
    if (n % AT_ONCE_EVERY !== 1) {
      await think()
      bare.push(await time([process.execPath, '-e', '0']))
    }
    if (n % CALLS_A_TURN === 0) {
      total.inTurns += await fire('Stop', { last_assistant_message: `Part ${n} is done.` })
      total.inTurns += await fire('UserPromptSubmit', { prompt: `Now mend the test of part ${n}.` })
    }
    const [, tool_name, inputOf, { event, rejection, ...end }] = kinds[(n * STRIDE) % kinds.length]
    const call = { tool_name, tool_input: inputOf(cwd, n), tool_use_id: `t${n}` }
    if (!rejection) total.inCalls += (await fire('PreToolUse', call)) + (await fire(event, { ...call, ...end }))
    const content = rejection ?? end.error ?? JSON.stringify(end)
    total.inCalls += await fire('PostToolBatch', { tool_calls: [{ ...call, tool_response: content }] })
    log('assistant', { type: 'tool_use', id: call.tool_use_id, name: tool_name, input: call.tool_input })
    log('user', { type: 'tool_result', tool_use_id: call.tool_use_id, content, is_error: event !== 'PostToolUse' })
  }
  await think()
  return { ...total, bare: median(bare) * calls }
}

/** Runs the hooks in the settings as Claude Code does. `fire` gives the time that it waits. */
function hostIn(home, store) {
  const { cwd, env } = checkoutIn(home, store)
  const { hooks } = JSON.parse(readFileSync(join(home, '.claude/settings.json'), 'utf8'))
  mkdirSync(join(cwd, 'src'), { recursive: true })
  for (let n = 0; n < FILES; n++) writeFileSync(file(cwd, n).file_path, SOURCE)
  const background = []
  const transcript_path = join(home, 'transcript.jsonl')
  const log = (type, block) => {
    const record = { type, sessionId: 'bench', cwd, timestamp: new Date(), message: { content: [block] } }
    appendFileSync(transcript_path, `${JSON.stringify(record)}\n`)
  }
  const time = async ([program, ...args], input = '', isAsync = false) => {
    const started = performance.now()
    const child = spawn(program, args, { cwd, env })
    child.stdin.on('error', () => {}).end(input)
    const ended = Promise.all([text(child.stdout), once(child, 'close')])
    if (isAsync) background.push(ended)
    else await ended
    return performance.now() - started
  }
  const fire = async (hook_event_name, fields) => {
    const [
      {
        matcher = '',
        hooks: [hook],
      },
    ] = hooks[hook_event_name]
    if (!new RegExp(matcher).test(fields.tool_name)) return 0
    const input = JSON.stringify({ session_id: 'bench', cwd, transcript_path, hook_event_name, ...fields })
    return time(['/bin/sh', '-c', hook.command], input, hook.async)
  }
  return { cwd, time, fire, log, think: () => Promise.all(background.splice(0)) }
}
