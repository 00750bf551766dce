// The plugin or extension is installed from a local path, and works alone and beside the hooks of `init`.
import assert from 'node:assert/strict'
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { HOSTS } from './hosts.mjs'
import { writeFiles } from './user.mjs'

const HOLD = /Hardwon held this call: `greet`/
const [WRONG, RIGHT] = ['greet --name Ada', 'greet3 --name Ada']

export async function worksAsPlugin(person, { name, copy }) {
  const { home, env, run, hardwon, session } = person
  const { install, mcpCall } = HOSTS[name].plugin
  writeFiles(home, { 'bin/greet3': '#!/bin/sh\necho hello\n' })
  // The hooks and the MCP server must agree on a store that is not in its usual place.
  env.XDG_DATA_HOME = join(home, 'data')
  await run(['git', 'init'])
  const download = join(home, 'my download')
  cpSync(join(copy, 'plugins'), download, { recursive: true })
  for (const command of install(download)) {
    const { error, stdout, stderr } = await run(command)
    assert.equal(error, null, stdout + stderr)
  }
  if (name === 'codex') {
    assert.equal((await hardwon('doctor')).ok, false, 'its hooks are not trusted yet')
    await person.trustInCodex()
  }

  const [opening] = await session('Greet Ada.', [WRONG, RIGHT])
  assert.match(opening, /hardwon-rules/, 'the model is offered the skill')
  const check = { tool: 'Bash', input: { command: WRONG } }
  const [, asked, held] = await session('Greet Ada.', [mcpCall('check', check), WRONG])
  assert.match(asked, HOLD, "the MCP server answers from the project's scope")
  assert.ok(held.split(HOLD).length > asked.split(HOLD).length)
  const { ok, checks, errors } = await hardwon('doctor')
  assert.deepEqual([ok, errors], [true, []], JSON.stringify(checks))

  // With both, a hook that ran twice would count the call twice, or take the second look for the agent's repeat.
  const before = await hardwon('report')
  await hardwon('init', '--yes', '--no-learn', '--host', name)
  if (name === 'codex') await person.trustInCodex()
  const [first, once, repeated] = await session('Greet Ada.', [WRONG, WRONG])
  assert.equal(first.split('failed repeatedly').length, 1)
  assert.match(once, HOLD)
  assert.equal(repeated.split('Hardwon note:').length, 2)
  const after = await hardwon('report')
  assert.deepEqual([after.holds - before.holds, after.verdicts.missing - before.verdicts.missing], [1, 1])
  assert.deepEqual((await hardwon('doctor')).errors, [])
}
