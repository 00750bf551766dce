import { describe, expect, it } from 'vitest'
import { agent, edit, read, sql } from '../../../../test/support/agent.js'
import { openMemory } from '../../../../test/support/memory.js'

const api = (input: object) => ({ tool: 'create_ticket', input })

describe('the verdict on a failure, and what it blames', () => {
  it.each([
    // Shells
    ['rg todo', 'zsh: command not found: rg', 'missing', 'rg'],
    ['rg todo', 'sh: 1: rg: not found', 'missing', 'rg'],
    ['rg todo', 'fish: Unknown command: rg', 'missing', 'rg'],
    ['rg todo', "'rg' is not recognized as an internal or external command,", 'missing', 'rg'],
    ['rg todo', "rg : The term 'rg' is not recognized as the name of a cmdlet, function", 'missing', 'rg'],
    ['timeout 5 make', '(eval):1: command not found: timeout', 'missing', 'timeout'],
    ['env A=1 rg todo', 'env: ‘rg’: No such file or directory', 'missing', 'rg'],
    ['uv run pytest', 'error: Failed to spawn: `pytest`\n  Caused by: No such file or directory', 'missing', 'pytest'],
    ['./deploy.sh', 'bash: ./deploy.sh: Permission denied', 'permission', './deploy.sh'],
    ['cd web && ls', 'bash: line 1: cd: web: No such file or directory', 'missing', 'web'],
    [
      'python3 run.py',
      "python3: can't open file '/app/run.py': [Errno 2] No such file or directory",
      'missing',
      'run.py',
    ],
    ['node run.js', "Error: Cannot find module '/app/run.js'", 'missing', 'run.js'],
    // Package managers and task runners
    ['npm run lint', 'npm ERR! Missing script: "lint"', 'missing', 'lint'],
    ['pnpm run lint', ' ERR_PNPM_NO_SCRIPT  Missing script: lint', 'missing', 'lint'],
    ['yarn lint', 'error Command "lint" not found.', 'missing', 'lint'],
    ['bun run lint', 'error: Script not found "lint"', 'missing', 'lint'],
    ['make lint', "make: *** No rule to make target 'lint'.  Stop.", 'missing', 'lint'],
    ['just lint', 'error: Justfile does not contain recipe `lint`.', 'missing', 'lint'],
    ['./gradlew lint', "Task 'lint' not found in root project 'app'.", 'missing', 'lint'],
    ['pip install reqests', 'ERROR: No matching distribution found for reqests', 'missing', 'reqests'],
    ['python3 -m pytest', '/usr/bin/python3: No module named pytest', 'missing', 'pytest'],
    [
      'python3 -c "import yaml"',
      "Traceback (most recent call last):\nModuleNotFoundError: No module named 'yaml'",
      'missing',
      'yaml',
    ],
    ['npm test', '> vitest run\nsh: 1: vitest: not found', 'precondition', 'npm run test'],
    [
      'node app.js',
      "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'hono' imported from app.js",
      'precondition',
      'node',
    ],
    // Command-line libraries and compilers
    ['cat -A notes', 'cat: illegal option -- A\nusage: cat [-belnstuv] [file ...]', 'usage', '-A'],
    ['ls -laz', "ls: invalid option -- 'z'", 'usage', '-z'],
    ['git gc --dry-run', "error: unknown option `dry-run'", 'usage', '--dry-run'],
    ['gh pr diff 4 --stat', 'unknown flag: --stat', 'usage', '--stat'],
    ['go vet -quick ./...', 'flag provided but not defined: -quick', 'usage', '-quick'],
    ['pytest --cov=app', 'pytest: error: unrecognized arguments: --cov=app', 'usage', '--cov'],
    ['black --fast2 .', 'Error: No such option: --fast2 Did you mean --fast?', 'usage', '--fast2'],
    ['cargo build --quick', "error: unexpected argument '--quick' found", 'usage', '--quick'],
    ['npx jest --quick', '● Unrecognized CLI Parameter:\n  Unrecognized option "quick".', 'usage', '--quick'],
    ['npx tsc --quick', "error TS5023: Unknown compiler option '--quick'.", 'usage', '--quick'],
    ['gcc -fquick a.c', "gcc: error: unrecognized command-line option '-fquick'", 'usage', '-fquick'],
    ['git swich main', "git: 'swich' is not a git command. See 'git --help'.", 'usage', 'swich'],
    ['cargo nextest run', 'error: no such command: `nextest`', 'usage', 'nextest'],
    ['ruff check --output-format text', "error: invalid value 'text' for '--output-format <F>'", 'usage', 'text'],
    // SQL
    [sql('SELECT * FROM singers'), "Table 'music.singers' doesn't exist", 'missing', 'singers'],
    [sql('SELECT * FROM Singers'), 'relation "singers" does not exist', 'missing', 'Singers'],
    [sql('SELECT s.age FROM singer s'), 'column s.age does not exist', 'missing', 's.age'],
    [sql('SELECT age FROM singer'), "Unknown column 'age' in 'field list'", 'missing', 'age'],
    [sql('SELECT median(age) FROM singer'), 'FUNCTION music.median does not exist', 'missing', 'median'],
    [sql('SELECT TOP 5 name FROM singer'), 'syntax error at or near "5"', 'usage', 'SELECT TOP'],
    [
      sql("INSERT INTO t (id, a) VALUES (71, 'x')"),
      'duplicate key value\nKey (id)=(71) already exists.',
      'constraint',
      '71',
    ],
    ['sqlite3 app.db "SELECT * FROM singers"', 'Error: in prepare, no such table: singers', 'missing', 'singers'],
    // Tools
    [read('/app/a.md'), '<tool_use_error>File does not exist.</tool_use_error>', 'missing', '/app/a.md'],
    [read('/app/src'), 'EISDIR: illegal operation on a directory, read', 'usage', '/app/src'],
    [
      read('/app/big.log'),
      'File content (30000 tokens) exceeds maximum allowed tokens (25000).',
      'usage',
      '/app/big.log',
    ],
    [edit('/app/a.md'), 'File has not been read yet. Read it first before writing to it.', 'precondition', 'Edit'],
    [api({ title: 'x', owner: 'ops' }), 'An unexpected parameter `owner` was provided', 'usage', 'owner'],
    [api({ title: 'x', priority: 'urgent' }), "Invalid priority 'urgent': must be one of low, high", 'usage', 'urgent'],
    [api({ title: 'x', project: 'apollo' }), 'Project apollo not found', 'missing', 'apollo'],
  ])('%j: %j', async (input, output, verdict, culprit) => {
    const memory = await openMemory()
    expect((await agent(memory, { cwd: '/app' }).fails(input, output)).verdict.class).toBe(verdict)
    expect((await memory.rules()).map((rule) => rule.culprit.name)).toEqual([culprit])
  })

  it.each([
    ['npm test', 'FAIL src/a.test.ts\n  Error: connect ECONNREFUSED 127.0.0.1:5432\nTests: 1 failed', {}, 'work'],
    ['go test ./...', '--- FAIL: TestOpen\n    open config.json: no such file or directory', {}, 'work'],
    ['npx tsc', "src/a.ts(1,1): error TS2307: Cannot find module 'left-pad'.", {}, 'work'],
    ['cargo build', 'error[E0308]: mismatched types', {}, 'work'],
    ['python3 job.py', 'Traceback (most recent call last):\nKeyError: 3', {}, 'work'],
    ['git merge main', 'CONFLICT (content): Merge conflict in a.ts', {}, 'work'],
    ['gh pr checks 4', 'lint\tfail\t9s\thttps://example.com/1', { exitCode: 1 }, 'work'],
    ['make lint', 'something is off', {}, 'work'],
    ['grep -r needle src', '', { exitCode: 1 }, 'ok'],
    ['git diff --exit-code', '-a\n+b', { exitCode: 1 }, 'ok'],
    ['curl https://example.com', 'curl: (6) Could not resolve host: example.com', {}, 'transient'],
    ['git add .', "fatal: Unable to create '.git/index.lock': File exists.", {}, 'lock'],
    ['rm -r build', "The user doesn't want to proceed with this tool use.", {}, 'declined'],
    ['rm -r build', 'PreToolUse:Bash hook error: Hardwon held this call: `rm` is not installed.', {}, 'declined'],
    [api({}), 'Too Many Requests', { code: '429' }, 'transient'],
    [sql('UPDATE t SET a = 1'), 'whatever the wording', { code: '40P01' }, 'deadlock'],
    [sql('UPDATE t SET a = 1'), 'canceling statement due to lock timeout', { code: '57014' }, 'lock'],
  ])('%j: %j is no fault of the call, and never makes a rule', async (input, output, more, verdict) => {
    const memory = await openMemory()
    for (const _time of [1, 2, 3, 4, 5])
      expect((await agent(memory).fails(input, output, more)).verdict.class).toBe(verdict)
    expect(await memory.rules()).toEqual([])
  })

  it.each([
    ['23514', 'constraint'],
    ['P0001', 'trigger'],
    ['SQLITE_CONSTRAINT_TRIGGER', 'trigger'],
    ['42501', 'permission'],
    ['57014', 'timeout'],
    ['translation_refusal', 'translation_refusal'],
  ])('takes the code %s over the wording, and holds nothing without a way round', async (code, verdict) => {
    const memory = await openMemory()
    const query = sql('DELETE FROM ledger')
    for (const _time of [1, 2, 3]) {
      expect((await agent(memory).fails(query, 'no such column: nothing', { code })).verdict.class).toBe(verdict)
    }
    expect(await agent(memory).isHeld(query)).toBe(false)
  })

  it.each([
    'Hook PreToolUse:Bash denied this tool',
    'PreToolUse:Bash hook error: [guard.sh]: no such command `deploy`',
    '<tool_use_error>This command requires approval</tool_use_error>',
    'Script error:\nCommand blocked by PreToolUse hook: permission denied',
    "`bash -lc 'make deploy'` rejected: blocked by policy",
    'Denied by preToolUse hook: not on Fridays',
    'Error executing tool run_shell_command: Tool execution denied by policy.',
    'Rejected: Command execution was blocked by a hook: no',
    'The user has specified a rule which prevents you from using this specific tool call.',
  ])('takes %j for a call that never ran', async (output) => {
    const memory = await openMemory()
    expect((await agent(memory).fails('make deploy', output)).verdict.class).toBe('declined')
    expect(await memory.rules()).toEqual([])
  })

  it.each([
    'husky - pre-push hook error: lint failed',
    'remote: push rejected: blocked by policy\n ! [remote rejected] main -> main (pre-receive hook declined)',
    'Error from server: admission webhook "gate" denied the request: this change requires approval',
    'FAIL guard.test.ts\nHook PreToolUse:Bash denied this tool',
  ])('takes %j for the failure of a call that ran', async (output) => {
    const { verdict } = await agent(await openMemory()).fails('git push', output, { exitCode: 1 })
    expect(verdict.class).not.toBe('declined')
  })

  it('does not take an error that the output merely quotes for its own', async () => {
    const memory = await openMemory()
    const session = agent(memory)
    expect((await session.works('cat ci.log | tail', 'bash: python: command not found')).verdict.class).toBe('ok')
    expect((await session.works('bun test | tail -2', ' 0 fail\nRan 4 tests across 2 files.')).verdict.class).toBe('ok')
    await session.fails('bash deploy.sh', 'deploy.sh: line 3: helm: command not found', { exitCode: 127 })
    expect((await memory.rules()).map(({ culprit }) => culprit.kind)).toEqual(['call'])
  })

  it('says that a passing fault is no fault of the call, and can show the evidence', async () => {
    const memory = await openMemory()
    const { advice } = await agent(memory).fails('git push', 'Connection reset by peer')
    expect(advice).toMatchObject({ action: 'note', message: expect.stringContaining('not at fault') })
    expect(await memory.why(advice.id)).toMatchObject({ kind: 'call', class: 'transient', text: 'git push' })
  })
})
