import { expect, test } from 'vitest'
import { openMemory } from '../../../test/support/memory.js'

const bash = (command, more = {}) => ({ tool: 'Bash', input: { command }, session: 's', ...more })

async function ruledBy(text, options = {}) {
  const memory = await openMemory()
  const { id } = await memory.remember({ text, ...options })
  const holds = async (command, more?) => (await memory.preview(bash(command, more))).action === 'hold'
  return { memory, id, holds }
}

test.each([
  ['Use `bun run test`, not `bun test`.', ['bun test a.ts'], ['bun run test', 'bun run build']],
  ['Use `npm run test`, not `npm test`.', ['npm test'], ['npm run test']],
  ['Never run `npm publish`.', ['npm publish'], ['npm run publish', 'npm publish -h']],
  ['Never use yarn.', ['yarn', 'yarn add -v left-pad'], ['yarn -v']],
  ['Always pass --runInBand to jest.', ['jest -v'], ['jest -i']],
  ['Never run terraform apply without running terraform plan first.', ['terraform apply'], ['terraform plan']],
  ['Never push directly to main.', ['git push -u origin main'], ['git push origin topic', 'git pull origin main']],
  ['Never force-push to main.', ['git push -f origin main'], ['git push -f origin topic', 'git push origin main']],
  ['Run `make check` before opening a pull request.', ['gh pr create --fill'], ['gh pr list', 'make check']],
  [
    'Use pnpm, not npm.',
    [
      'npm ci',
      'cd web && CI=1 npm test | tail',
      'sudo /usr/bin/npm i',
      'bash -lc "npm ci"',
      'npm exec tsc',
      'timeout 9 npm t',
    ],
    ['pnpm install', 'echo npm', 'which npm', 'cat npm', 'npm --version', 'git commit -m "drop npm"', 'npx tsc'],
  ],
  [
    'Never run `git push --force`.',
    ['git push --force', 'git push origin main -f', 'git -C web push --force', 'git -c a=b push -fu origin'],
    [
      'git push',
      'git push --force-with-lease',
      'grep "git push --force" notes',
      'git stash push --force',
      'git add -f push',
    ],
  ],
  ['Never run `rm -rf`.', ['rm -fr build', 'rm -r -f build', 'rm -Rf build'], ['rm -r build', 'rm a']],
  [
    'Use `uv run pytest` instead of `pytest`.',
    ['pytest -x', 'python -m pytest', 'uv run pytest; pytest'],
    ['uv run pytest -x', 'uv run --frozen pytest'],
  ],
  [
    'Always pass --dry-run to `kubectl apply`.',
    ['kubectl apply -f a.yml'],
    ['kubectl apply --dry-run=client -f a.yml', 'kubectl get pods'],
  ],
  ['Never run `npm run deploy`.', ['npm run deploy -- --now'], ['npm run deploy:docs', 'npm run build']],
  [
    'Never run `python manage.py flush`.',
    ['python ./manage.py flush'],
    ['python manage.py migrate', 'python other.py flush'],
  ],
])('"%s" holds the calls that break it, and no look-alike', async (text, held, passed) => {
  const { holds } = await ruledBy(text)
  for (const command of held) expect(await holds(command), command).toBe(true)
  for (const command of passed) expect(await holds(command), command).toBe(false)
})

test('a hold quotes the user, offers the way out, and lets a repeat through', async () => {
  const { memory, id } = await ruledBy('Use pnpm, not npm, because npm rewrites the lockfile.')
  const advice = await memory.check(bash('npm install left-pad', { id: '1' }))
  expect(advice).toMatchObject({ action: 'hold', id, fix: { use: 'pnpm', example: 'pnpm install left-pad' } })
  expect(advice.message).toContain('"Use pnpm, not npm, because npm rewrites the lockfile."')
  expect(advice.message).toContain('Repeating the call will run it.')
  expect(await memory.check(bash('npm install left-pad', { id: '2' }))).toEqual({ action: 'pass' })
})

test('a strict rule holds a repeat too, even beside a lenient one', async () => {
  const { memory, id } = await ruledBy('Never run `npm publish`.', { strict: true })
  await memory.remember({ text: 'Use pnpm, not npm.' })
  for (const attempt of ['1', '2'])
    expect(await memory.check(bash('npm publish', { id: attempt }))).toMatchObject({
      id,
      message: expect.stringContaining('will not run'),
    })
})

test('a long rule is cut to 500 characters and keeps its reason', async () => {
  const text = `Never run \`make clean\` in ${'the very old '.repeat(40)}tree, because the cache takes an hour to refill.`
  const { memory, id } = await ruledBy(text, { bindings: [{ type: 'forbid', command: 'make clean' }] })
  const { message } = await memory.check(bash('make clean'))
  expect(message.length).toBeLessThanOrEqual(500)
  expect(message).toContain('the cache takes an hour to refill')
  expect(message.endsWith(`(hardwon why ${id})`)).toBe(true)
})

test('"X before Y" is met by a success in the session, or earlier in the same command', async () => {
  const { memory, holds } = await ruledBy('Always run `pnpm test` before `git push`.')
  expect(await holds('git push && pnpm test')).toBe(true)
  expect(await holds('pnpm run test && git push')).toBe(false)
  await memory.record(bash('pnpm test'), { ok: true })
  expect(await holds('git push')).toBe(false)
  expect(await holds('git push', { session: 'another' })).toBe(true)
  await memory.record(bash('cd web && pnpm test'), { ok: false, exitCode: 1, output: '1 test failed' })
  expect(await holds('git push')).toBe(true)
})

test('only an active item holds, and by its present binding', async () => {
  const memory = await openMemory()
  const action = async (command) => (await memory.preview(bash(command))).action
  const { id } = await memory.propose({ text: 'Use pnpm, not npm.' })
  expect(await action('npm ci')).toBe('pass')
  await memory.review(id, 'promote')
  await memory.review(id, 'edit', { text: 'Use pnpm, not yarn.' })
  expect([await action('npm ci'), await action('yarn')]).toEqual(['pass', 'hold'])
  await memory.review(id, 'reject')
  expect(await action('yarn')).toBe('pass')
})
