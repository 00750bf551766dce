import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { agent, edit, heldAmong, NO_PYTHON, read, sql, write } from '../../../test/support/agent.js'
import { openMemory, scratch } from '../../../test/support/memory.js'

describe('a missing program', () => {
  it('is held wherever it would run, and nowhere else', async () => {
    const memory = await openMemory()
    await agent(memory).fails('python a.py', NO_PYTHON)
    const runs = [
      'python b.py',
      'cd src && DEBUG=1 python -m app',
      'sudo -u app timeout 5 python b.py',
      `bash -lc 'ls && python b.py'`,
      'python - <<EOF\nprint(1)\nEOF',
      'python b.py 2>&1 | tail -5',
      '(cd src; python b.py)',
      'set -e\npython b.py\necho done',
      { tool: 'shell', input: { command: ['bash', '-lc', 'python b.py'] } },
      { tool: 'exec_command', input: { cmd: 'python b.py' } },
    ]
    const lookAlikes = [
      'python3 b.py',
      'echo python',
      'which python',
      'command -v python',
      'grep "python a.py" notes',
      'cat <<EOF\npython a.py\nEOF',
      'python b.py || python3 b.py',
      'if python -V; then echo yes; fi',
      'uv run python b.py',
      '.venv/bin/python b.py',
      'source .venv/bin/activate && python b.py',
      'PATH=/opt/py/bin:$PATH python b.py',
      'apt-get install -y python-is-python3 && python b.py',
      'docker exec app python b.py',
    ]
    expect(await heldAmong(memory, [...runs, ...lookAlikes])).toEqual(runs)
  })

  it('belongs to its machine', async () => {
    const memory = await openMemory()
    await agent(memory, { machine: 'laptop' }).fails('python a.py', NO_PYTHON)
    await agent(memory, { machine: 'server' }).works('python a.py')
    expect(await agent(memory, { machine: 'server' }).isHeld('python a.py')).toBe(false)
    expect(await agent(memory, { machine: 'laptop' }).isHeld('python a.py')).toBe(true)
  })

  it.each([
    ['python b.py', 'done', false],
    ['python b.py | tail', 'done', false],
    ['python b.py | tail', NO_PYTHON, true],
    ['python b.py 2>&1 | grep done', '', true],
    ['python b.py || true', '', true],
    ['python b.py; echo done', 'done', true],
  ])('after a success of %j that printed %j, is held: %s', async (command, output, held) => {
    const memory = await openMemory()
    await agent(memory).fails('python a.py', NO_PYTHON)
    await agent(memory).works(command, output)
    expect(await agent(memory).isHeld('python a.py')).toBe(held)
  })

  it('is retired by a red test, which shows that it ran', async () => {
    const memory = await openMemory()
    await agent(memory).fails('python a.py', NO_PYTHON)
    await agent(memory).fails('python a.py', 'Traceback (most recent call last):\nKeyError: 3')
    expect(await memory.rules()).toMatchObject([{ status: 'retired' }])
  })
})

describe('real commands', () => {
  it('teach their flags, scripts, paths and programs, with what worked', async () => {
    const cwd = scratch()
    mkdirSync(join(cwd, 'docs'))
    writeFileSync(join(cwd, 'docs/setup.md'), 'hello\n')
    writeFileSync(join(cwd, 'run.sh'), 'echo ran\n', { mode: 0o644 })
    writeFileSync(join(cwd, 'package.json'), JSON.stringify({ scripts: { 'test:unit': 'true' } }))
    const memory = await openMemory({ probes: true })
    const first = agent(memory, { cwd })
    const tries = [
      'cat setup.md',
      'ls docs',
      'cat docs/setup.md',
      'git init -q',
      'git status --brief | head',
      'git status',
    ]
    for (const command of [
      ...tries,
      'npm test',
      'npm run test:unit',
      'node99 -p 1',
      'node -p 1',
      './run.sh',
      'bash ./run.sh',
    ]) {
      await first.runs(command)
    }
    const next = agent(memory, { cwd })
    expect(await next.fixFor('grep hello setup.md')).toMatchObject({ use: 'docs/setup.md' })
    expect(await next.fixFor('git status --brief docs')).toMatchObject({ drop: '--brief' })
    expect(await next.fixFor('npm run test -- --watch')).toMatchObject({ use: 'test:unit' })
    expect(await next.fixFor('node99 other.js')).toMatchObject({ use: 'node' })
    expect(await next.fixFor('./run.sh --fast')).toMatchObject({ use: 'bash ./run.sh' })
    expect(
      await heldAmong(
        memory,
        ['touch setup.md', 'cd docs && cat setup.md', 'git diff --brief', 'cd docs && npm test'],
        { cwd },
      ),
    ).toEqual([])
  })
})

describe('a rule falls silent when what it rests on changes', () => {
  it.each([
    ['npm run lint', 'Missing script: "lint"', edit('/app/package.json'), edit('/app/src/a.ts')],
    ['rg todo', 'bash: rg: command not found', 'brew install ripgrep', 'npm install'],
    ['python3 -m pytest', 'No module named pytest', 'pip install -r requirements.txt', 'git commit -m x'],
    [
      'cat notes/a.md',
      'cat: notes/a.md: No such file or directory',
      write('/app/notes/a.md'),
      write('/app/notes/b.md'),
    ],
    ['npm run lint', 'Missing script: "lint"', 'git switch feature', 'git switch -c new'],
    ['pytest', 'bash: pytest: command not found', 'pip install -r requirements.txt', 'pip install six'],
    ['pytest', 'bash: pytest: command not found', 'source .venv/bin/activate', 'source .venv/bin/activate && pytest'],
    ['pytest --cov', 'unrecognized arguments: --cov', 'pip install pytest-cov', 'git commit -m x'],
    ['python3 -m tool', 'No module named tool', write('/app/tool.py'), write('/app/other.py')],
    [sql('SELECT * FROM t'), 'no such table: t', 'sqlite3 app.db < schema.sql', sql('CREATE TABLE u (a)')],
    [sql('SELECT a FROM t'), 'no such column: a', 'npx prisma migrate dev', 'npm install'],
    [read('/app/a.md'), 'File does not exist.', 'echo hi > a.md', 'echo a.md'],
    [read('/app/docs/a.md'), 'File does not exist.', 'mv a.md docs/', 'rm -f docs/a.md'],
  ])('%j', async (input, output, change, unrelated) => {
    const memory = await openMemory()
    const session = agent(memory, { cwd: '/app' })
    await session.fails(input, output)
    await session.works(unrelated)
    expect(await session.isHeld(input)).toBe(true)
    await session.works(change)
    expect(await session.isHeld(input)).toBe(false)
    await session.works(input)
    const rules = (await memory.rules()).filter(({ culprit }) => culprit.kind !== 'error')
    expect(rules).toMatchObject([{ record: { wrong: 0 } }])
  })
})

it.each([
  ['git checkout feat', "error: pathspec 'feat' did not match any file(s) known to git", 'git checkout -b feat'],
  ['git commit --quick', "error: unknown option `quick'", "git commit -m '--quick'"],
  ['rm old', "rm: cannot remove 'old': Is a directory", 'rm -r old'],
  ['npm run lint', 'Missing script: "lint"', 'npm run lint --if-present'],
  [
    'pip install six',
    'Retrying after Temporary failure in name resolution\nNo matching distribution found for six',
    'pip install six',
  ],
  ['greet', 'bash: greet: command not found', 'greet() { echo hi; }; greet'],
])('after %j failed with %j, does not hold %j', async (failed, output, next) => {
  const session = agent(await openMemory(), { cwd: '/app' })
  await session.fails(failed, output)
  expect(await session.isHeld(next)).toBe(false)
})

it.each([
  ['git log --oneline | head', 'a1b2c3d Fix unknown option --oneline'],
  ['grep "not found" ci.log', 'bash: grep: command not found'],
])('takes no failure from what %j quotes', async (command, output) => {
  expect((await agent(await openMemory()).works(command, output)).verdict.class).toBe('ok')
})

it('takes any text as a command and any text as its error', async () => {
  const memory = await openMemory()
  const piece = fc.constantFrom(
    ...`python cd a/b "x y" ' $( ) && || | ; <<EOF EOF \n > 2>&1 -- -c bash npx sudo \\ \` { } # 日本 __proto__`.split(
      ' ',
    ),
  )
  const command = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(' '))
  const output = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constant(NO_PYTHON),
    fc.constant('a/b: No such file or directory'),
  )
  await fc.assert(
    fc.asyncProperty(command, output, async (text, error) => {
      const session = agent(memory, { cwd: '/app' })
      await session.fails(text, error)
      const advice = await session.check(text)
      expect(advice.message?.length ?? 0).toBeLessThanOrEqual(500)
    }),
    { seed: 7, numRuns: 300 },
  )
})
