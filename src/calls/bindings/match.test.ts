import { expect, test } from 'vitest'
import { actionsOf } from '../actions/index.js'
import { commandCovers, commandText } from './command.js'
import { actionKeys, patternKeys } from './keys.js'
import { matchesAction } from './match.js'

const PATHS = { cwd: '/repo', checkouts: ['/repo'] }
const toPattern = (pattern) => (typeof pattern === 'string' ? { run: pattern } : pattern)
const toActions = (call) =>
  actionsOf(
    { ...(typeof call === 'string' ? { tool: 'Bash', input: { command: call } } : call), branch: 'main' },
    PATHS,
  )
const sql = (query) => ({ tool: 'mcp__db__query', input: { sql: query } })

function matches(pattern, call, asStep = false) {
  const siblings = toActions(call)
  return siblings.some((action) => matchesAction(toPattern(pattern), action, { siblings, asStep }))
}

/** A pattern, calls that match it, and look-alikes that do not. */
const BANS = [
  [
    'npm',
    ['sudo /usr/bin/npm i', 'bash -lc "npm ci"', 'npm exec tsc', 'X=$(npm ls)', 'npm.cmd i'],
    ['npx tsc', 'which npm', 'npm -v', 'yarn npm audit'],
  ],
  ['pip install', ['pip3 install a', 'python3 -m pip install a'], ['uv pip install a', 'pip list']],
  [{ run: 'bun test', bare: true }, ['bun test'], ['ls | xargs bun test', 'bun test --test-name-pattern=a']],
  [{ read: '.env' }, ['yq e .a .env'], ['yq eval .env', 'rg --color never .env', 'jq --indent 2 .env a.json']],
  [{ change: 'db' }, ['rm db/a.bak'], ['rm -r db/__pycache__', 'rm db/a.sql.bak', 'find db -name "*.pyc" -delete']],
  [{ delete: '*.pyc' }, ['rm db/a.pyc'], ['rm db/a.py']],
  ['python3', ['python3 a.py'], ['python a.py']],
  [
    'git push --force',
    ['git -c a=b push -fu origin', 'git push origin +main'],
    ['git push --force-with-lease', 'git stash push -f'],
  ],
  [
    'git push origin main',
    ['git push', 'git push origin HEAD', 'git push origin a:main'],
    ['git push origin main:a', 'git push fork main'],
  ],
  ['git add .', ['git add ./', 'git -C web add -v .'], ['git add ./a.ts', 'git -C . add a.ts']],
  ['git add \\*', ['git add *'], ['git add a.ts']],
  [
    'git checkout -- <file>',
    ['git checkout -- a', 'git checkout HEAD a.ts', 'git checkout .'],
    ['git checkout main', 'git checkout -b a main'],
  ],
  ['git branch -D', ['git branch -D a', 'git branch -df a'], ['git branch -d a']],
  ['git stash', ['git stash', 'git stash pop'], ['git stash list', 'git stash show -p']],
  ['git stash list', ['git stash list'], ['git stash']],
  ['git tag', ['git tag v1', 'git tag -d v1'], ['git tag', 'git tag -l "v*"']],
  ['git clean', ['git clean -fd'], ['git clean -nd']],
  ['git config', ['git config user.name a'], ['git config user.name', 'git config --list']],
  ['git', ['git status'], ['gitk']],
  [
    'kubectl delete',
    ['kubectl --context a delete pod b', 'kubectl --as a delete pod b'],
    ['kubectl delete --dry-run=client -f a', 'kubectl get delete'],
  ],
  [
    'sed -i',
    [
      'sed -i.bak s/a/b/ c',
      'sed -Ei s/a/b/ c',
      'ls | xargs -n 1 sed --in-place s/a/b/',
      'find . -exec sed -i s/a/b/ {} \\;',
    ],
    ['sed -n 1p c', 'sed -e -i c'],
  ],
  [
    'rm -rf',
    ['rm -fr a', 'rm -R --force a', 'ls | xargs sh -c "rm -rf a"', 'eval "rm -rf a"'],
    ['rm -r a', 'rm -- -rf'],
  ],
  ['rm -rf ~', ['rm -rf $HOME/'], ['rm -rf ~/a']],
  ['kill -9', ['kill -9 1'], ['kill 9']],
  ['go test -race', ['go test ./... -race', 'go test --race'], ['go test -r -a -c -e']],
  [
    'taskkill /IM node.exe',
    ['taskkill //F //IM node.exe', 'cmd /c "taskkill /im node.exe"'],
    ['taskkill /PID 4', 'taskkill /IM a.exe'],
  ],
  ['cargo +nightly fmt', ['cargo +nightly fmt --all'], ['cargo fmt']],
  ['cargo fmt', ['cargo +nightly fmt'], ['cargo test fmt']],
  [
    'MODE=prod make deploy',
    ['make deploy MODE=prod', 'env MODE=prod make a deploy', 'export MODE=prod; make deploy'],
    ['make deploy', 'MODE=dev make deploy'],
  ],
  ['HUSKY=0', ['HUSKY=0 git commit'], ['git commit']],
  ['npm install <package>', ['npm i -D a'], ['npm install', 'npm install --prefix web']],
  ['git reset --hard ...', ['git reset --hard', 'git reset --hard HEAD~'], ['git reset']],
  ['npm run deploy:*', ['npm run deploy:docs'], ['npm run deploy']],
  ['npm run *', ['npm run a'], ['npm ci']],
  [
    'pnpm lint',
    ['pnpm run lint', 'pnpm --filter web lint', 'pnpm -r run lint'],
    ['pnpm lint:css', 'pnpm add lint', 'npm run lint'],
  ],
  ['yarn install', ['yarn', 'yarn --immutable'], ['yarn build']],
  ['bun test', ['bun test a.ts'], ['bun run test']],
  ['tsc', ['npx -y typescript@5 --a; npx tsc@5', 'pnpm -F web exec tsc', 'yarn tsc'], ['npm run tsc', 'pnpm add tsc']],
  ['pytest', ['python -m pytest', 'uv -q run --directory a pytest', '.venv/bin/pytest'], ['pip install pytest']],
  ['uv run pytest', ['uv run --frozen python -m pytest'], ['pytest', 'uv run ruff']],
  ['python -m pytest', ['python3 -m pytest'], ['pytest']],
  ['python <script>', ['python3 -u a.py'], ['python -m pytest', 'python -c 1']],
  [
    'python tools/seed.py',
    ['./tools/seed.py', 'uv run /repo/tools/seed.py', 'cd tools; python3 seed.py'],
    ['python a/seed.py', 'cat tools/seed.py'],
  ],
  ['./deploy.sh', ['bash -eo pipefail deploy.sh'], ['bash -n deploy.sh']],
  ['.venv/bin/python', ['/repo/.venv/bin/python a.py'], ['python a.py']],
  [
    '* --no-verify',
    ['git commit -nm a', 'git push --no-verify'],
    ['git commit -m --no-verify', 'git commit -m "no --no-verify"', 'echo --no-verify'],
  ],
  ['* -f', ['git push -f'], ['git push']],
  ['* && *', ['a && b', 'npm -v && b'], ['a; b', 'echo "a && b"']],
  ['* ; *', ['a; b'], ['a\nb', 'a && b']],
  ['npm start &', ['npm start & sleep 1'], ['npm start && a']],
  ['cd * && git *', ['cd a && git log'], ['git log && cd a', 'git -C a log']],
  [
    'curl | sh',
    ['curl a | sh', 'curl a | tee b | sudo bash -s'],
    ['curl a; sh b', 'curl a | jq; echo | sh', 'sh b | curl a'],
  ],
  ['* | tail', ['a 2>&1 | tail -3'], ['tail a']],
  ['* > nul', ['a >NUL', 'a 2> nul'], ['a > /dev/null', 'echo nul']],
  ['* 2>nul', ['where a 2>nul'], ['a >nul']],
  ['cat > <file>', ['cat >> a <<EOF\nb\nEOF'], ['cat a 2>/dev/null', 'cat a']],
  [{ run: 'bun test', bare: true }, ['bun test --bail 2>&1'], ['bun test a.ts', 'bun test -t a']],
  [{ run: 'cargo test', bare: true }, ['cargo test -q'], ['cargo test -p a']],
  [{ run: 'make', in: '.' }, ['make', '(cd a); make'], ['cd a && make', 'make -C a', 'cd $A; make']],
  [{ run: 'pnpm', in: 'web' }, ['cd web/src; pnpm i', 'pnpm -C web i'], ['pnpm i', 'cd website; pnpm i']],
  [
    { run: 'git push', branch: ['main', 'release/*'] },
    ['git push', 'git push o a release/1/2'],
    ['git push o fix/main', 'git push --tags'],
  ],
  [{ run: 'git switch -c', branch: '!{feat,fix}/*' }, ['git switch -c a'], ['git switch -c fix/a']],
  [
    { change: 'src/gen/**' },
    ['rm -r src', 'rm -rf src/*', 'mv src lib', 'cp a src/gen', 'rm src/gen/$a'],
    ['rm -r src/$a', 'rm src/*', 'cat src/gen/a', 'rm -r /tmp/src'],
  ],
  [{ change: 'src/schema.ts' }, ['sed -i s/a/b/ src/*.ts'], ['sed -i s/a/b/ src/*.js', 'rm *.ts']],
  [{ delete: '*.lock' }, ['rm web/*.lock'], ['rm -rf web', 'touch a.lock']],
  [{ create: '*.md' }, ['touch a.md'], ['echo a >> a.md']],
  [{ read: '.env' }, ['cat web/.env', 'cat .env*'], ['cat .env.example', 'cat *', 'grep -r a .']],
  [{ commit: 'dist/*' }, ['git add -f dist', 'git commit dist/a.js'], ['git add .', 'touch dist/a.js']],
  [
    { tool: 'refund_order' },
    [{ tool: 'mcp__shop__refund_order' }, { tool: 'mcp_shop_refund_order' }],
    [{ tool: 'undo_refund_order' }, 'refund_order'],
  ],
  [
    { tool: ['mcp__shop', '!get_*'] },
    [{ tool: 'mcp__shop__pay' }],
    [{ tool: 'mcp__shop__get_order' }, { tool: 'mcp__shopping__pay' }],
  ],
  [
    { tool: 'pay*', args: { 'items.sku': 'X-*', rush: 'true' } },
    [{ tool: 'pay', input: { items: [{ sku: 'A' }, { sku: 'X-1' }], rush: true } }],
    [{ tool: 'pay', input: { rush: true } }],
  ],
  [
    { sql: 'DELETE FROM accounts' },
    [
      sql('select 1; delete from public."Accounts" where id = 1'),
      sql('WITH a AS (SELECT 1) DELETE FROM accounts'),
      'psql -c "DELETE FROM accounts"',
      'docker exec db psql <<EOF\ndelete from accounts;\nEOF',
    ],
    [
      sql('delete from a where id in (select id from accounts)'),
      sql("select 'delete from accounts'"),
      sql('explain delete from accounts'),
      'echo psql -c "DELETE FROM accounts"',
    ],
  ],
  [
    { sql: 'UPDATE live.*' },
    [sql('update only live.a set b = 1')],
    [sql('update test.a set b = 1'), sql('select * from live.a for update')],
  ],
  [
    { sql: ['DROP TABLE', 'TRUNCATE b'] },
    [sql('drop table if exists a'), 'sqlite3 a.db "truncate table a, b"'],
    [sql('drop index a'), sql('truncate a')],
  ],
  [
    { sql: 'ALTER TABLE <table> DROP COLUMN' },
    [sql('alter table a drop column b')],
    [sql('alter table a add column b int')],
  ],
  [
    { sql: 'SELECT * FROM users' },
    [sql('select * from users u')],
    [sql('select count(*) from users'), sql('select * from a')],
  ],
]

const STEPS = [
  [
    'pytest tests/ -v',
    [
      'uv run pytest -q',
      'python -m pytest tests/a.py::b',
      'cd tests; pytest a.py',
      'docker compose exec -T app pytest',
    ],
    ['pytest docs', 'pytest --collect-only', 'pip install pytest'],
  ],
  ['uv run ruff check .', ['ruff check --fix src', 'uvx ruff@1 check'], ['ruff format .']],
  ['pnpm lint', ['npm run lint', 'yarn lint:fix', 'pnpm -F web run lint'], ['pnpm test', 'pnpm add lint']],
  ['pnpm test', ['npm t', 'bun run test'], ['test -f a']],
  ['npm install', ['npm ci', 'yarn'], ['npm test']],
  ['npx tsc --noEmit', ['pnpm tsc', 'node_modules/.bin/tsc -p web'], ['tsc --version']],
  ['npx vitest run', ['vitest a.test.ts'], ['jest']],
  ['make lint', ['make fmt lint', 'make -j4 -C web lint'], ['make fmt', 'make -n lint']],
  ['./gradlew clean test', ['gradle :app:test'], ['./gradlew clean']],
  ['mise run test', ['mise run test:ci', 'mise test'], ['mise run lint']],
  ['cargo test --workspace', ['cargo +stable test -p a', 'cargo nextest run'], ['cargo fmt']],
  ['cargo clippy --all-targets -- -D warnings', ['cargo clippy'], ['cargo check']],
  ['cargo install --path crates/a', ['cargo install --path=./crates/a/'], ['cargo install --path crates/b']],
  ['cargo install --path *crates/a*', ['cargo install --path ../x/crates/a/'], ['cargo install --path crates/b']],
  ['pytest */tests/unit*', ['pytest', 'pytest tests', 'pytest tests/unit/a.py'], ['pytest tests/e2e']],
  ['go test ./...', ['go test -run A ./pkg/a'], ['go vet ./...']],
  ['pre-commit run --all-files', ['prek run'], ['pre-commit install']],
  ['oxlint src', ['oxlint', 'oxlint .', 'oxlint src/a.ts'], ['oxlint docs']],
  ['python manage.py test', ['./manage.py test a'], ['python manage.py migrate']],
  ['scripts/a/check.sh', ['bash ./scripts/a/check.sh'], ['scripts/b/check.sh', 'cat scripts/a/check.sh']],
  [
    'cd web && npm test | tail',
    ['npm --prefix web test', 'cd web/src; npm test'],
    ['cd web', 'cd api && npm test', 'tail a'],
  ],
  ['nx test app', ['nx run app:test', 'npx nx affected -t test'], ['nx build app', 'nx run api:test']],
  ['tox -e lint', ['tox'], ['tox -e docs']],
  ['node --test', ['node --no-warnings --test'], ['node -e 1']],
  ['java -version', ['java --version 2>&1'], ['java -jar a.jar']],
  ['pnpm tsx tools/gen.ts', ['npx tsx tools/gen.ts', 'yarn tsx ./tools/gen.ts'], ['npx tsx a.ts']],
  ['git diff --staged', ['git diff'], ['git log']],
]

test.each(BANS)('%j matches its cases, and no look-alike', (pattern, cases, lookAlikes) => {
  expect(cases.filter((call) => !matches(pattern, call))).toEqual([])
  expect(lookAlikes.filter((call) => matches(pattern, call))).toEqual([])
})

test.each(STEPS)('the step %j is run in any way, but not by another job', (pattern, runs, others) => {
  expect(runs.filter((call) => !matches(pattern, call, true))).toEqual([])
  expect(others.filter((call) => matches(pattern, call, true))).toEqual([])
})

test('whenever any of these patterns matches any of these actions, they share a key', () => {
  const table = [...BANS, ...STEPS]
  const patterns = [...table.map(([pattern]) => toPattern(pattern)), { branch: 'main' }, { run: 'sudo *' }]
  const keys = patterns.map(patternKeys)
  const unindexed = []
  for (const siblings of table.flatMap(([, cases, others]) => [...cases, ...others]).map(toActions))
    for (const action of siblings) {
      const own = actionKeys(action)
      const unrelated = patterns.filter((_, at) => !keys[at].some((key) => own.includes(key)))
      const matched = unrelated.filter((pattern) =>
        [false, true].some((asStep) => matchesAction(pattern, action, { siblings, asStep })),
      )
      unindexed.push(...matched.map((pattern) => ({ pattern, action })))
    }
  expect(unindexed).toEqual([])
})

test('a call that only looks has none of the keys of rules about other things', () => {
  const keys = ['ls -la', { tool: 'Read', input: { file_path: 'a' } }].flatMap(toActions).flatMap(actionKeys)
  const patterns = [
    'git push',
    'sudo *',
    '* | tail',
    { change: '**' },
    { tool: 'pay' },
    { sql: 'DROP' },
    { commit: '*' },
  ]
  expect(patterns.flatMap((pattern) => patternKeys(toPattern(pattern))).filter((key) => keys.includes(key))).toEqual([])
})

test('a command is indexed under its first program', () => {
  for (const [run, key] of [
    ['CI=1 /usr/bin/npm ci', 'npm'],
    ['uv run pytest', 'uv'],
    ['python a.py', 'python'],
  ])
    expect([patternKeys({ run }), actionKeys(toActions(run)[0])]).toEqual([
      expect.arrayContaining([key]),
      expect.arrayContaining([key]),
    ])
})

test('every pattern covers itself, and a wider one covers a narrower', () => {
  const commands = [...BANS, ...STEPS].flatMap(([pattern]) => (typeof pattern === 'string' ? pattern : []))
  expect(commands.filter((command) => !commandCovers(command, command))).toEqual([])
  for (const [wide, narrow] of [
    ['git push', 'git push -f'],
    ['bun test', 'bun test <file>'],
    ['make', 'cd web && make'],
  ])
    expect([commandCovers(wide, narrow), commandCovers(narrow, wide)]).toEqual([true, false])
})

test('words are written back as a command that the shell reads alike', () => {
  const words = ['A=b c', 'git', 'commit', '-m', "it's"]
  expect(toActions(commandText(words))[0].words).toEqual(words)
})
