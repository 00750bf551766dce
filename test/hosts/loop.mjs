// The whole loop on real hosts. run.mjs starts it, in a network namespace and with an empty environment.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { appendFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { HOSTS } from './hosts.mjs'
import { startModel } from './model.mjs'

const [scratch, copy, ...names] = process.argv.slice(2)
const HOLD = 'Hardwon held this call'
const WRONG = 'greet --name Ada'
const RIGHT = 'greet3 --name Ada'
const occurrences = (text, part) => text.split(part).length - 1

function user(name, url) {
  const home = join(scratch, `${name} home`)
  const project = join(home, 'my project')
  const files = {
    ...HOSTS[name].files(url),
    'bin/greet3': '#!/bin/sh\necho hello\n',
    '.profile': 'PATH="$HOME/bin:$PATH"\n',
  }
  mkdirSync(project, { recursive: true })
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, file)), { recursive: true })
    writeFileSync(join(home, file), content, { mode: 0o700 })
  }
  const env = { HOME: home, PATH: `${join(home, 'bin')}:${process.env.PATH}`, ...HOSTS[name].env(url) }
  const run = ([program, ...args]) =>
    new Promise((resolve) => {
      const child = execFile(program, args, { cwd: project, env, timeout: 300_000 }, (error, stdout, stderr) =>
        resolve({ error, stdout, stderr }),
      )
      child.stdin.end()
    })
  const hardwon = async (...args) => {
    const { stdout, stderr } = await run([process.execPath, join(copy, 'dist/cli/bin.cjs'), '--json', ...args])
    assert.ok(stdout, stderr)
    return JSON.parse(stdout)
  }
  return { home, project, env, run, hardwon }
}

/** What a person does under /hooks. */
async function trustInCodex({ home, project, env }) {
  const { listHooks } = await import(pathToFileURL(join(copy, 'dist/integrations/hosts/codex/trust.js')))
  for (const { key, currentHash } of await listHooks({ project, env }))
    appendFileSync(
      join(home, '.codex/config.toml'),
      `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`,
    )
}

for (const name of names) {
  await test(`${name} learns a fix, is held once, and is never hurt`, async (t) => {
    const model = await startModel()
    t.after(model.close)
    const person = user(name, model.url)
    const { run, hardwon } = person
    const settings = () => readFileSync(join(person.home, HOSTS[name].settings), 'utf8')
    const session = async (commands, prompt = 'Greet Ada.') => {
      const requests = model.play(commands)
      const { error, stderr } = await run(HOSTS[name].command(prompt))
      assert.equal(error, null, stderr)
      assert.equal(requests.length, commands.length + 1)
      return requests
    }
    t.diagnostic((await run([HOSTS[name].command()[0], '--version'])).stdout.trim())
    await run(['git', 'init'])
    const original = settings()
    await hardwon('init', '--yes', '--host', name)
    if (name === 'codex') {
      assert.match(JSON.stringify((await hardwon('doctor')).checks), /skips 6 of 6 hooks/)
      await trustInCodex(person)
    }

    const first = await session([WRONG, RIGHT])
    assert.match(first[1], /greet: (?:command )?not found/)
    assert.ok(!first[2].includes(HOLD))

    const [, held, repeated] = await session([WRONG, WRONG])
    assert.match(held, /Hardwon held this call: `greet`[^\n]{0,300}`greet3` worked instead/)
    assert.equal(occurrences(repeated, HOLD), occurrences(held, HOLD), 'the repeat is not held')
    assert.ok(occurrences(repeated, 'not found') > occurrences(held, 'not found'), 'the repeat ran')
    assert.match(repeated, /Hardwon note:/)

    await hardwon('remember', 'Regenerate the invoice snapshots before a billing release.')
    const [opening] = await session([], 'Prepare the billing release and its invoice snapshots.')
    assert.match(opening, /failed repeatedly in this project/)
    assert.match(opening, /Regenerate the invoice snapshots/)

    // Hooks and transcripts have both reported the three calls that ran.
    const { verdicts, holds } = await hardwon('report')
    assert.deepEqual([verdicts.missing, verdicts.ok, holds], [2, 1, 1], JSON.stringify(verdicts))
    const { checks, errors, ok } = await hardwon('doctor')
    assert.deepEqual(errors, [])
    assert.ok(ok, JSON.stringify(checks))

    renameSync(copy, `${copy} removed`)
    try {
      const [, ran] = await session(['echo 4"2"-ran'])
      assert.match(ran, /42-ran/)
      assert.ok(!ran.includes('Hardwon is not working'), 'the warning is for the person, and not for the model')
      assert.equal(readFileSync(join(person.home, '.hardwon/warned'), 'utf8').trim().split('\n').length, 1)
    } finally {
      renameSync(`${copy} removed`, copy)
    }
    await hardwon('uninstall')
    assert.equal(settings(), original)
  })
}
