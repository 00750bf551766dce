import { describe, expect, it } from 'vitest'
import { agent, NO_PYTHON, sql } from '../../../../test/support/agent.js'
import { openMemory } from '../../../../test/support/memory.js'

const NO_PYTEST = 'bash: pytest: command not found'

async function fixAfter(failed: string, error: string, ...then: string[]) {
  const memory = await openMemory()
  const session = agent(memory, { cwd: '/app' })
  await session.fails(failed, error)
  for (const command of then) await session.works(command)
  return (await memory.rules())[0]?.fix
}

describe('what merely comes next is no fix', () => {
  it.each([
    ['npm run test', "Error: Cannot find module 'left-pad'", 'npm run lint'],
    ['npm run tests', 'npm error Missing script: "tests"', 'npm run build'],
    ['./sync.sh --all', 'Unable to reach the server', './sync.sh'],
    ['./sync.sh', 'Unable to reach the server', './sync.sh --verbose'],
    ['./wipe.sh', 'Aborted at the prompt', './wipe.sh --yes'],
    ['grep -r total src/routes', 'grep: src/routes: No such file or directory', 'grep -r total src/models'],
  ])('%j: %j, then %j, even twice', async (failed, error, next) => {
    const memory = await openMemory()
    for (const session of [agent(memory, { cwd: '/app' }), agent(memory, { cwd: '/app' })]) {
      await session.fails(failed, error)
      await session.works(next)
    }
    expect((await memory.rules()).map(({ failures, fix }) => [failures, fix])).toEqual([[2, undefined]])
  })

  it('nor is another table, until it has taken the place twice', async () => {
    const session = agent(await openMemory())
    const tryBoth = async () => {
      await session.fails(sql('SELECT count(*) FROM pupils'), 'no such table: pupils')
      await session.works(sql('SELECT count(*) FROM learners'))
      return session.fixFor(sql('SELECT count(*) FROM pupils'))
    }
    expect(await tryBoth()).toBeUndefined()
    expect(await tryBoth()).toMatchObject({ kind: 'replace', use: 'learners' })
  })
})

describe('a fix', () => {
  it.each([
    ['python a.py', NO_PYTHON, ['which python3', 'ls', 'python3 a.py'], { use: 'python3' }],
    ['pytest -q tests', NO_PYTEST, ['python3 -m pytest -q tests'], { use: 'python3 -m pytest' }],
    ['pytest tests', NO_PYTEST, ['uv run pytest tests'], { use: 'uv run pytest' }],
    ['pytest tests', NO_PYTEST, ['source .venv/bin/activate && pytest tests'], { use: 'source .venv/bin/activate' }],
    ['yarn install', 'bash: yarn: command not found', ['pnpm install'], { use: 'pnpm' }],
    ['git stauts', "git: 'stauts' is not a git command.", ['git status'], { use: 'status' }],
    ['trim npm test', "error: unrecognized subcommand 'npm'", ['npm test'], { kind: 'drop', drop: 'trim' }],
    ['ls --human .', "ls: unrecognized option '--human'", ['ls -l -h .'], { use: '-l -h' }],
    ['./ship.sh', 'REGION is unset', ['export REGION=north && ./ship.sh'], { kind: 'add', use: 'export REGION=…' }],
    ['timeout 9 make', 'bash: timeout: command not found', ['make'], { drop: 'timeout' }],
    [
      'git show --no-stat HEAD',
      'fatal: unrecognized argument: --no-stat',
      ['git show --no-patch HEAD'],
      { use: '--no-patch' },
    ],
    ['npm run build', 'Missing script: "build"', ['cd web && npm run build'], { use: 'cd web' }],
    ['bun test', "error: Cannot find package 'zod'", ['git status', 'bun install', 'bun test'], { use: 'bun install' }],
    ['npm test', 'sh: 1: vitest: not found', ['npm ci && npm test'], { use: 'npm ci' }],
  ])('for %j is what related work showed', async (failed, error, then, fix) => {
    expect(await fixAfter(failed, error, ...then)).toMatchObject(fix)
  })

  it.each([
    ['python a.py', NO_PYTHON, ['cat a.py', 'git add a.py', 'rm a.py']],
    ['python a.py', `${NO_PYTHON}. Did you mean python3?`, []],
    ['pytest tests/', NO_PYTEST, ['ruff check tests/']],
    [
      'ls /srv/shop/web/.env*',
      "ls: cannot access '/srv/shop/web/.env*': No such file or directory",
      ['ls /srv/shop/web/'],
    ],
    ['npm run lint', 'Missing script: "lint"', ['npm run build']],
    ['cat a.md', 'cat: a.md: No such file or directory', ['cat b.md']],
    ['python a.py', NO_PYTHON, [...Array(12).fill('ls'), 'python3 a.py']],
  ])('for %j is not whatever came next', async (failed, error, then) => {
    expect(await fixAfter(failed, error, ...then)).toBeUndefined()
  })

  it('never aims a delete at something else, nor discards work unasked', async () => {
    const memory = await openMemory()
    const session = agent(memory)
    await session.fails(sql('SELECT * FROM users_backup'), 'no such table: users_backup')
    await session.works(sql('SELECT * FROM users'))
    expect(await session.fixFor(sql('SELECT id FROM users_backup'))).toMatchObject({ use: 'users' })
    expect(await session.fixFor(sql('DELETE FROM users_backup'))).toBeUndefined()
    expect(
      await fixAfter('git pull', 'Please commit your changes or stash them', 'git checkout -- .', 'git pull'),
    ).toBeUndefined()
  })

  it.each([
    'DELETE FROM orders WHERE ended < 5',
    'UPDATE orders SET ended = 5',
    'INSERT INTO orders (ended) VALUES (5)',
    'WITH old AS (SELECT 1) DELETE FROM orders WHERE ended < 5',
  ])('from a read is not offered to %j', async (write) => {
    const session = agent(await openMemory())
    await session.fails(sql('SELECT id FROM orders WHERE ended < 5'), 'no such column: ended')
    await session.works(sql('SELECT id FROM orders WHERE ended_at < 5'))
    expect(await session.fixFor(sql('SELECT ended FROM orders'))).toMatchObject({ use: 'ended_at' })
    const answers = [
      await session.advice(sql(write)),
      (await session.fails(sql(write), 'no such column: ended')).advice,
    ]
    expect(JSON.stringify(answers)).not.toContain('ended_at')
  })

  it('from a delete points no delete at another column, and one from an insert helps an insert', async () => {
    const session = agent(await openMemory())
    await session.fails(sql('DELETE FROM orders WHERE ended < 5'), 'no such column: ended')
    await session.works(sql('DELETE FROM orders WHERE began < 5'))
    expect(await session.advice(sql('DELETE FROM orders WHERE ended < 9'))).not.toHaveProperty('fix')
    await session.fails(sql('INSERT INTO carts VALUES (1)'), 'no such table: carts')
    await session.works(sql('INSERT INTO cart VALUES (1)'))
    expect(await session.fixFor(sql('INSERT INTO carts VALUES (2)'))).toMatchObject({ use: 'cart' })
  })

  it.each([
    ['sum(ref)', 'function sum(text) does not exist', 'max(ref)', false],
    ['sum(ref)', 'function sum(text) does not exist', 'sum(total)', false],
    ['sum(ref)', 'function sum(text) does not exist', 'sum(ref::int)', true],
    ['median(ref)', 'no such function: median', 'avg(ref)', false],
    ['sum_if(ref)', 'no such function: sum_if', 'sum(ref)', false],
    ['average(ref)', 'no such function: average', 'avg(ref)', true],
    ['nvl(ref, 0)', 'no such function: nvl', 'coalesce(ref, 0)', true],
  ])('for %s (%s) by %s asks the same question: %s', async (failed, error, worked, isFix) => {
    const memory = await openMemory()
    for (const session of [agent(memory), agent(memory)]) {
      await session.fails(sql(`SELECT ${failed} FROM orders`), error)
      await session.works(sql(`SELECT ${worked} FROM orders`))
    }
    expect((await memory.rules())[0].fix !== undefined).toBe(isFix)
  })

  it('is shown beside the next such failure', async () => {
    const memory = await openMemory()
    const first = agent(memory)
    expect((await first.fails('python a.py', NO_PYTHON)).advice).toEqual({ action: 'pass' })
    await first.works('python3 a.py')
    expect((await agent(memory).fails('python b.py', NO_PYTHON)).advice).toMatchObject({
      action: 'note',
      fix: { use: 'python3' },
    })
  })

  it('is not offered when fixes conflict', async () => {
    const memory = await openMemory()
    for (const program of ['python3', 'python2']) {
      const session = agent(memory)
      await session.fails('python a.py', NO_PYTHON)
      await session.works(`${program} a.py`)
    }
    expect(await agent(memory).advice('python a.py')).toEqual({
      action: 'hold',
      id: expect.any(String),
      message: expect.any(String),
    })
  })

  it('is withdrawn when it fails itself', async () => {
    const memory = await openMemory()
    const session = agent(memory)
    await session.fails('python a.py', NO_PYTHON)
    await session.works('python3 a.py')
    await agent(memory).fails('python3 b.py', 'bash: python3: command not found')
    expect(await agent(memory).fixFor('python a.py')).toBeUndefined()
  })

  it.each([
    ['apt-get update', 'E: Permission denied', 'sudo apt-get update', 'adds sudo'],
    ['git push', 'hint: Updates were rejected', 'git push --force', 'adds --force'],
    ['kubectl delete pods --label old', 'unknown flag: --label', 'kubectl delete pods old', 'drops --label'],
    ['git gc --dry-run', "error: unknown option `dry-run'", 'git gc', 'drops --dry-run'],
    [sql('DELETE FROM t WHERE a ILIKE b'), 'near "ILIKE": syntax error', sql('DELETE FROM t'), 'drops WHERE'],
  ])('for %j that removes a safeguard waits for approval', async (failed, error, worked, risk) => {
    const memory = await openMemory()
    const session = agent(memory)
    await session.fails(failed, error)
    await session.works(worked)
    expect((await agent(memory).fails(failed, error)).advice).toEqual({ action: 'pass' })
    const [rule] = await memory.rules()
    expect(rule).toMatchObject({ fix: undefined, riskyFix: { risk } })
    await memory.approve(rule.id)
    expect((await agent(memory).fails(failed, error)).advice.fix).toBeDefined()
  })
})

it.each([
  ['cat report/a.txt', 'ls report.py', "ls: cannot access 'report.py': No such file or directory"],
  ['cat web/ui/a.ts', 'cd web/ui && make', 'bash: cd: web/ui: No such file or directory', '/app/web/ui'],
])('after %j, %j is pointed to no similar path', async (known, failed, error, cwd = '/app') => {
  const memory = await openMemory({ scope: 'app' })
  await agent(memory, { cwd: '/app' }).works(known)
  const { advice } = await agent(memory, { cwd }).fails(failed, error)
  expect(advice).toEqual({ action: 'pass' })
})

describe('a precondition', () => {
  it('holds only between its failure and its fix, in the checkout that failed', async () => {
    const memory = await openMemory()
    const error = "error: Cannot find package 'zod'"
    const first = agent(memory, { cwd: '/trees/a' })
    await first.fails('bun test', error)
    await first.works('bun install')
    await first.works('bun test')
    const second = agent(memory, { cwd: '/trees/b' })
    expect((await second.fails('bun test', error)).advice).toMatchObject({ fix: { use: 'bun install' } })
    expect(await second.isHeld('bun test src')).toBe(true)
    expect(await second.isHeld('bun install && bun test')).toBe(false)
    expect(await first.isHeld('bun test')).toBe(false)
    await second.works('bun install')
    expect(await second.isHeld('bun test')).toBe(false)
  })
})
