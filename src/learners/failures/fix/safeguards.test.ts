import { expect, it } from 'vitest'
import { removedSafeguard } from './safeguards.js'

const risk = (before, after) => removedSafeguard(before.split(' '), after.split(' '))

it.each([
  ['grep --nocase x', 'grep --ignore-case x'],
  ['grep x --nocase', 'grep x --ignore-case'],
  ['git apply a.patch', 'git apply --ignore-whitespace a.patch'],
  ['git diff', 'git diff --ignore-submodules'],
  ['tail --live log', 'tail -f log'],
])('%j to %j removes no safeguard', (before, after) => {
  expect(risk(before, after)).toBeUndefined()
})

it.each([
  ['npm install', 'npm install --ignore-engines', 'adds --ignore-engines'],
  ['cat secrets', 'sudo cat secrets', 'adds sudo'],
  ['ls -l rm build', 'ls -l rm -rf build', 'adds -rf'],
  ['docker compose down', 'docker compose down -v', 'deletes volumes'],
  ['docker rm db', 'docker rm -f db', 'adds -f'],
  ['git branch -d old', 'git branch -D old', 'adds -D'],
])('%j to %j removes one', (before, after, expected) => {
  expect(risk(before, after)).toBe(expected)
})
