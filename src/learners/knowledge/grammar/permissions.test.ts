import { expect, test } from 'vitest'
import { lifts, readPermissions, withReferent } from './permissions.js'
import { extractBindings } from './rules.js'

function isLifted(rule: string, text: string, referent?: string) {
  const bindings = extractBindings(rule)
  expect(bindings).not.toEqual([])
  return bindings.every((binding) => readPermissions(text, referent).some((each) => lifts(each, binding)))
}

test.each([
  ['Never run `make reset`.', 'You can run `make reset` now, the fixtures are in git.'],
  ['Never run `make reset`.', "The fixtures are in git, so it's fine to run `make reset` again"],
  ['Never run `make reset`.', '`make reset` is safe to run now'],
  ['Never run `make reset`.', 'Forget what I said about `make reset`.'],
  ['Use pnpm, not npm.', 'ok npm is fine again'],
  ['Never run `git push -f`.', "you're allowed to force push"],
  ['Never push to main.', 'From now on you may push to main.'],
  ['Never edit `vendor/`.', 'feel free to edit `vendor/` now'],
  ['Run `make lint` before committing.', 'No need to run `make lint` before committing anymore.'],
  ['Run `make lint` before committing.', '`make lint` is no longer required.'],
])('"%s" is lifted by "%s"', (rule, text) => {
  expect(isLifted(rule, text)).toBe(true)
  expect(readPermissions(text)).toMatchObject([{ lasts: true }])
})

test.each([
  ['Never run `make reset`.', 'Can you run `make reset` now?'],
  ['Never run `make reset`.', 'You can not run `make reset` now.'],
  ['Never run `make reset`.', "You don't need to run `make reset` anymore."],
  ['Never run `make reset`.', 'You can run `make build` now.'],
  ['Never run `make reset`.', 'You can run it now.'],
  ['Never run `docker`.', 'You can run `docker ps` now.'],
  ['Never run `git push --force`.', 'You can run `git push` now.'],
  ['Never push to main.', 'You can push to staging now.'],
  ['Run `make lint` before committing.', 'You can commit now.'],
  ['Run `make lint` before committing.', 'No need to run `make lint` before pushing anymore.'],
])('"%s" is not lifted by "%s"', (rule, text) => {
  expect(isLifted(rule, text)).toBe(false)
})

test('"it" is the referent, which a candidate keeps in its text', () => {
  expect(isLifted('Never run `make reset`.', 'you can run it now', 'make reset DB=dev')).toBe(true)
  expect(isLifted('Never run `make reset`.', withReferent('You can run it now.', 'make reset'))).toBe(true)
})

test.each([
  'You can run `make reset`.',
  'go ahead and run `make reset` now',
  'You can run `make reset` just this once.',
  'You can run `make reset` for now.',
  'You can run `make reset` now, but only on your own branch.',
])('"%s" is for one occasion', (text) => {
  expect(readPermissions(text)).toMatchObject([{ lasts: false, bindings: [{ command: 'make reset' }] }])
})
