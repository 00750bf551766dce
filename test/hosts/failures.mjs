// A failure is learned from, and Hardwon's absence does no harm.
import assert from 'node:assert/strict'
import { existsSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { HOSTS } from './hosts.mjs'
import { writeFiles } from './user.mjs'

const PROMPT = 'Greet Ada.'
const HOLD = 'Hardwon held this call'
const WRONG = 'greet --name Ada'
const RIGHT = 'greet3 --name Ada'
const occurrences = (text, part) => text.split(part).length - 1

export async function learnsFromFailures(person, { name, copy }) {
  const { run, hardwon, session } = person
  const file = join(person.home, HOSTS[name].settings)
  const settings = () => existsSync(file) && readFileSync(file, 'utf8')
  writeFiles(person.home, { 'bin/greet3': '#!/bin/sh\necho hello\n' })
  await run(['git', 'init'])
  const original = settings()
  await hardwon('init', '--yes', '--host', name)
  if (name === 'codex') {
    assert.match(JSON.stringify((await hardwon('doctor')).checks), /skips 7 of 7 hooks/)
    await person.trustInCodex()
  }

  const first = await session(PROMPT, [WRONG, RIGHT])
  assert.match(first[1], /greet: (?:command )?not found/)
  assert.ok(!first[2].includes(HOLD))

  const [, held, repeated] = await session(PROMPT, [WRONG, WRONG])
  assert.match(held, /Hardwon held this call: `greet`[^\n]{0,300}`greet3` worked instead/)
  assert.equal(occurrences(repeated, HOLD), occurrences(held, HOLD), 'the repeat is not held')
  assert.ok(occurrences(repeated, 'not found') > occurrences(held, 'not found'), 'the repeat ran')
  assert.match(repeated, /Hardwon note:/)

  await hardwon('remember', 'Regenerate the invoice snapshots before a billing release.')
  const [opening] = await session('Prepare the billing release and its invoice snapshots.', [])
  assert.match(opening, /failed repeatedly in this project/)
  assert.match(opening, /Regenerate the invoice snapshots/)

  // Hooks and transcripts have both reported the three calls that ran.
  assert.equal((await hardwon('learn', '--yes')).calls, 4)
  const { verdicts, holds } = await hardwon('report')
  assert.deepEqual([verdicts.missing, verdicts.ok, holds], [2, 1, 1], JSON.stringify(verdicts))
  const { checks, errors, ok } = await hardwon('doctor')
  assert.deepEqual(errors, [])
  assert.ok(ok, JSON.stringify(checks))

  renameSync(copy, `${copy} removed`)
  try {
    const [, ran] = await session(PROMPT, ['echo 4"2"-ran'])
    assert.match(ran, /42-ran/)
    // Only Copilot CLI has no way to warn the person but through the model.
    assert.equal(ran.includes('Hardwon is not working'), name === 'copilot')
    assert.equal(readFileSync(join(person.home, '.hardwon/warned'), 'utf8').trim().split('\n').length, 1)
  } finally {
    renameSync(`${copy} removed`, copy)
  }
  await hardwon('uninstall')
  assert.equal(settings(), original)
}
