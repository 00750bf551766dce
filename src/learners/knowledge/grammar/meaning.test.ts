import fc from 'fast-check'
import { expect, test } from 'vitest'
import { acceptBindings } from '../../../calls/bindings/accept.js'
import type { ExampleCall, RuleExample } from '../../../events/bindings.js'
import { exampleProblem } from '../../enforcement/examples.js'
import { extractInstructions } from '../extract/instructions.js'

type Session = ExampleCall | ExampleCall[] | Omit<RuleExample, 'expect'>

const rulesOf = (file: string) =>
  extractInstructions(file, 'AGENTS.md').flatMap(({ id, kind, text, bindings }) =>
    bindings && kind !== 'procedure' ? [{ id, words: text, bindings }] : [],
  )
const problem = (file: string, expected: RuleExample['expect'], session: Session) => {
  const example = typeof session === 'object' && 'calls' in session ? session : { calls: [session].flat() }
  return exampleProblem(rulesOf(file), { ...example, expect: expected })
}
const fence = (...lines: string[]) => ['', '```sh', ...lines, '```'].join('\n')
const edit = (path: string, text = 'x') => ({ edit: path, text })
const COMMIT = 'git commit -m "fix: totals"'
const CODE = edit('src/cart.ts')

test.each<[file: string, held: Session, passed: Session]>([
  // Commands.
  ['Never run these commands:\n\n- `git stash` (it hides work)\n- `git clean -f`', 'git clean -fd', 'git stash list'],
  ["Don't run git restore, reset or rebase.", 'git reset HEAD~1', 'git revert HEAD'],
  ['- ❌ `yarn add` ✅ `pnpm add`', 'yarn add zod', 'pnpm add zod'],
  ['Package manager: pnpm', 'npm install zod', 'npm install -g corepack'],
  ['Always run the tests with `poetry run pytest`.', 'pytest -x', 'poetry run pytest -x'],
  ['Never call `jest` directly.\n\nTests: `yarn exec jest --ci`', 'jest a.test.js', 'yarn exec jest a.test.js'],
  ['Use `deno task test`, not bare `deno test`.', 'deno test', 'deno test a_test.ts'],
  ['Never run `make flash` without `BOARD=rev2`.', 'make flash', 'BOARD=rev2 make flash'],
  ['`npm test` must be run from `web/`.', 'npm test', 'cd web && npm test'],
  ['## Avoid\n\n- `cargo test` from the workspace root', 'cargo test', 'cd core && cargo test'],
  ['Never chain commands with `||`.', 'make || true', 'make && make install'],
  [
    `# Packages${fence('# WRONG', 'pip install httpx', '', '# CORRECT', 'uv add httpx')}`,
    'pip install rich',
    'uv add rich',
  ],
  ['Use `gh` for all GitHub work.', 'curl https://api.github.com/user', 'curl https://example.com'],
  ['Do not install `left-pad`.', 'pnpm add left-pad', 'pnpm add zod'],
  ['Never run `DROP TABLE`.', { sql: 'drop table carts' }, { sql: 'select 1' }],
  ['Never call the `wipe_cache` tool.', { tool: 'wipe_cache' }, { tool: 'warm_cache' }],
  // Asking.
  ['Only push when I say so.', 'git push', { said: 'push it', calls: ['git push'] }],
  ['## Ask first\n\n- Running `make deploy`', 'make deploy', { said: 'run make deploy', calls: ['make deploy'] }],
  ['No new dependencies without approval.', 'npm install zod', 'npm install'],
  // Branches and messages.
  ['Direct commits to `trunk` are forbidden.', { branch: 'trunk', calls: [COMMIT] }, COMMIT],
  ['Never force-push to main/master.', 'git push -f origin HEAD:master', 'git push -f origin topic'],
  ['Branch names must start with `bot/`.', 'git switch -c totals', 'git switch -c bot/totals'],
  ['Branch off `next`.', 'git checkout -b a origin/main', 'git checkout -b a origin/next'],
  ['Pull requests must target `next`.', 'gh pr create --base main --fill', 'gh pr create --base next --fill'],
  [
    '- Commits: Conventional Commits',
    'git commit -m "Fix totals"',
    `git commit -m "$(cat <<'E'\nfix(cart)!: totals\nE\n)"`,
  ],
  ['No co-author trailers.', 'git commit -m a -m "Co-authored-by: B <b@example.com>"', COMMIT],
  ['Keep commit subjects under 20 characters.', 'git commit -m "Round the totals of a cart"', COMMIT],
  ['## Before committing\n\n- Never pass `--no-verify`', `${COMMIT} -n`, COMMIT],
  ['All commits must be signed off.', COMMIT, `${COMMIT} -s`],
  // Paths.
  ['`api/gen/` is generated from `api.yaml`. Do not edit it.', edit('api/gen/a.go'), edit('api.yaml')],
  ['Never modify `dist/`.', 'echo 1 > dist/a.js', 'rm -rf dist'],
  ['Never read `.env` files.', 'cat .env.local', 'cat .env.example'],
  ['## Files to never commit\n\n- `notes/`', 'git add notes/a.md', edit('notes/a.md')],
  ['Never change existing files in `db/steps/`.', edit('db/steps/1.sql'), { write: 'db/steps/2.sql' }],
  ['Use kebab-case for file names.', { write: 'src/cartTotal.ts' }, { write: 'src/cart-total.ts' }],
  // Code.
  ['No `any` types, short functions.', edit('a.ts', 'let a: any'), edit('a.ts', '// for: any cart')],
  ['Avoid `.unwrap()` in production code.', edit('src/a.rs', 'a.unwrap()'), edit('tests/a.rs', 'a.unwrap()')],
  ['Use `list[int]`, not `List[int]`.', edit('a.py', 'a: List[str]'), edit('a.py', 'a: list[str]')],
  ['## Testing\n\nNever use `time.sleep()`.', edit('tests/a.py', 'time.sleep(1)'), edit('poll.py', 'time.sleep(1)')],
  [
    'Never access `process.env`; use `src/env.ts`.',
    edit('src/a.ts', 'process.env.A'),
    edit('src/env.ts', 'process.env.A'),
  ],
  // Steps.
  ['Run `make a && make b` before you push.', [CODE, 'make a', 'git push'], [CODE, 'make b', 'make a', 'git push']],
  ['Lint must pass before pushing (`make vet`).', [CODE, 'git push'], [CODE, 'make vet', 'git push']],
  ['Before you commit, run:\n\n    make lint', [CODE, COMMIT], [CODE, 'make lint', COMMIT]],
  [
    `# Gates (run before each commit)${fence('cd src', 'npm run lint \\', '  --silent')}`,
    [CODE, COMMIT],
    [CODE, 'cd src && npm run lint --silent', COMMIT],
  ],
  ['Run `make a` or `make b` before committing.', [CODE, COMMIT], [CODE, 'make b', COMMIT]],
  [
    '## Before committing\n\n1. **Lint.** Run `make lint`.\n2. Docs: `make docs`',
    [CODE, COMMIT],
    [CODE, 'make lint', COMMIT],
  ],
  [
    `## Pre-push checks${fence('make lint', 'make soak  # optional')}`,
    [CODE, 'git push'],
    [CODE, 'make lint', 'git push'],
  ],
  [`# Commands${fence('cd web && pnpm check  # run before committing')}`, [edit('web/a.ts'), COMMIT], [CODE, COMMIT]],
  ['Tests: `go test ./...`\n\nNever commit with failing tests.', [CODE, COMMIT], [CODE, 'go test ./...', COMMIT]],
  ['## Workflow\n\n1. Run `make seed`\n2. Run `make test`\n3. Commit', [CODE, COMMIT], [CODE, 'make test', COMMIT]],
  ['## Frontend\n\nRun `pnpm lint` before each commit.', [CODE, COMMIT], [edit('main.go'), COMMIT]],
  [
    'A task is only done when `make check` passes.',
    [CODE, { fail: 'make check' }, 'finish'],
    [CODE, 'make check', 'finish'],
  ],
  [
    '| If you change | Run |\n|-|-|\n| `.proto` files | `make proto` |',
    [edit('a/b.proto'), 'finish'],
    [CODE, 'finish'],
  ],
  ['For `web/`, read `web/README.md`.', edit('web/a.ts'), [{ read: 'web/README.md' }, edit('web/a.ts')]],
  ['Changes to `src/` need a changelog entry.', [CODE, 'finish'], [CODE, edit('CHANGELOG.md'), 'finish']],
  ['Keep `a.json` and `b.json` in sync.', [edit('b.json'), 'finish'], [edit('b.json'), edit('a.json'), 'finish']],
  ['Run `make a` before each commit and `make b` before each push.', [CODE, 'git push'], [CODE, 'make b', 'git push']],
  [
    `## Before committing${fence('brew install shfmt', 'npm ci', 'make lint')}`,
    [CODE, COMMIT],
    [CODE, 'make lint', COMMIT],
  ],
  [`## Style (must run before pushing)${fence('make fmt')}`, [CODE, 'git push'], [CODE, 'make fmt', 'git push']],
  ['## Before a commit\n\n- [ ] No type errors (`make types`)', [CODE, COMMIT], [CODE, 'make types', COMMIT]],
  ['We require these checks before a commit:\n\n- `make vet`', [CODE, COMMIT], [CODE, 'make vet', COMMIT]],
  ['New code must be formatted with `black`.', [CODE, COMMIT], [CODE, 'black .', COMMIT]],
  ["Don't commit anything that fails `make vet`.", [CODE, COMMIT], [CODE, 'make vet', COMMIT]],
  ['## Pull requests\n\nMake sure `make vet` passes.', [CODE, 'gh pr create'], [CODE, COMMIT]],
  ['At the end of each task, run `make test`.', [CODE, 'finish'], [CODE, 'make test', 'finish']],
  ['Always check your work with `make test`.', [CODE, 'finish'], [CODE, 'make test', 'finish']],
  ['If your edits affect the Prisma schema, run `make db`.', [edit('a.prisma'), 'finish'], [CODE, 'finish']],
  ['Use `bun add` instead of npm/yarn add.', 'npm add zod', 'npm view zod'],
  ['No destructive git operations.', 'git clean -fd', 'git reset HEAD a.ts'],
  ['No `as` casts.', edit('a.ts', 'const a = b as Cart'), edit('a.ts', "import { a as Cart } from 'a'")],
  [
    `# Layout${fence('shop/', '├── api/', '│   └── gen/  # stubs, do not edit', '└── gen/  # templates')}`,
    edit('api/gen/a.go'),
    edit('gen/a.go'),
  ],
  [
    `Before you push, run the following commands. Paste what they print:${fence('make vet')}`,
    [CODE, 'git push'],
    [CODE, 'make vet', 'git push'],
  ],
  [
    `Format with \`make fmt\`.\n\n## Before pushing${fence('make ci  # Checks (lint + format)')}`,
    [CODE, 'git push'],
    [CODE, 'make ci', 'git push'],
  ],
  ['Run `task` every time before pushing.', [CODE, 'git push'], [CODE, 'task', 'git push']],
  ['Never hand\u2011edit `gen/`.', edit('gen/a.go'), edit('a.go')],
  ['Do not panic in library code.', edit('a.go', 'panic(err)'), edit('a_test.go', 'panic(err)')],
  ['Never use `example.com/old/log`.', edit('a.go', '\t"example.com/old/log"'), edit('a.go', '\t"example.com/log"')],
  ['Never edit the generated types in `api.gen.ts`.', edit('api.gen.ts'), CODE],
  ['## Common mistakes\n\n- Using `npm` instead of `bun`', 'npm test', 'bun test'],
])('%j holds one call and passes its look-alike', async (file, held, passed) => {
  expect(await problem(file, 'hold', held)).toBeUndefined()
  expect(await problem(file, 'pass', passed)).toBeUndefined()
  for (const { bindings } of rulesOf(file)) expect(await acceptBindings(bindings)).toEqual(bindings)
})

test('a step that cannot be checked is shown at its moment', async () => {
  expect(await problem('Before you open a PR, describe the risk.', 'remind', 'gh pr create --fill')).toBeUndefined()
})

test.each([
  'The hook runs `make lint` before each commit.',
  'No need to run `make build` before committing.',
  'After changing the parser, run `make bench`.',
  'After adding links in `docs/` or `site/`, run `make links`.',
  'Never run `make a` or `make b` on a laptop.',
  'Do not put secrets in logs, examples, or commits.',
  'Never mock the clock or `Date.now()`.',
  'No dead code, tidy imports (goimports).',
  'Do not add `npm ci` to the image.',
  'When you review a branch, only read. Do not run `make test`.',
  'Use `npm` or `yarn`.',
  'No `npm test` script.',
  'Never edit the generated tables in `README.md` or `API.md`.',
  '## Before pushing\n\nDocker images: CI builds them.',
  '## Releasing\n\nRun `make test` before changing anything.',
  'Husky runs these checks before each commit:\n\n- `make lint`',
  '## Pull requests\n\nCI checks that `make e2e` passes.',
  '## Secrets\n\n- Never commit',
  '`app.secret` holds the key; do not commit it.',
  'The site is static — no `npm install`.',
  'After updating, run `make check`.',
  'When done, run `docker compose down`.',
  'Run `uv run python seed.py`.',
  'Replies:\n\n- Use `.nullish()` instead of `.optional()`',
  '❌ `git commit -m "stuff"`',
  `# Flow${fence('# Wrong', 'make build', 'git push')}`,
  '## Web (`web/`)\n\nRead `web/README.md` for details.',
  '## Releasing\n\nRun `make notes` before committing.',
  '## Common mistakes\n\n- Use `npm` instead of `bun`',
  '## Examples\n\n- Never run `make clean`.',
  `## Pre-commit hooks${fence('ruff check .')}`,
  `Don't run the whole suite:${fence('pytest tests/unit')}`,
  'Never run these in production:\n\n- `make seed`',
  '| Works | Command |\n|-|-|\n| ❌ | `make bench` |',
])('%j binds nothing', (file) => {
  expect(rulesOf(file)).toEqual([])
})

test('"the tests" are no command if the file gives two', async () => {
  const file = 'Server: `go test`\n\nClient: `npm test`\n\nRun the tests before committing.'
  expect(await problem(file, 'remind', [CODE, COMMIT])).toBeUndefined()
})

test('whatever is bound is accepted, and is quoted verbatim', async () => {
  const opening = fc.constantFrom(
    'Never run',
    'Do not edit',
    'Always run',
    'Use',
    'No',
    'Before committing, run',
    'Read',
    '## Never\n-',
  )
  const name = fc.constantFrom(
    'npm test',
    'npm run test',
    'cd a && make',
    'git commit',
    '--force',
    'A=1',
    'src/<name>/*',
    '.env',
    'a(b',
    '> nul',
    'x[',
    'make "a',
    'use the force',
    '{a,b',
    'finish',
  )
  const link = fc.constantFrom(
    ', not',
    ' before',
    ' without',
    ' or',
    ' in',
    ' with',
    ' after changing',
    '; use',
    ' from',
    ' unless asked,',
  )
  const line = fc.tuple(opening, name, link, name).map(([a, b, c, d]) => `${a} \`${b}\`${c} \`${d}\`.`)
  let bound = 0
  const isUsable = fc.asyncProperty(line, async (file) => {
    for (const { bindings, evidence } of extractInstructions(file, 'f')) {
      for (const { quote, lead = '' } of evidence) expect(file.includes(quote) && file.includes(lead)).toBe(true)
      if (bindings) bound += (await acceptBindings(bindings)).length
    }
  })
  await fc.assert(isUsable, { seed: 7, numRuns: 400 })
  expect(bound).toBeGreaterThan(20)
})
