import { expect, it } from 'vitest'
import { agent } from '../../../test/support/agent.js'
import { openMemory } from '../../../test/support/memory.js'

const READS = [
  'gh pr view 4 --json title',
  'gh api repos/a/b/pulls --jq .[0]',
  'gh api -X GET search/issues -f q=bug',
  `gh api graphql -f query='query { viewer { login } }'`,
  'git -C web --no-pager branch -a',
  'git remote -v && git stash list && git worktree list && git config --get user.name',
  'docker compose -f dev.yml logs web',
  'kubectl -n prod get pods',
  'npm ls && go doc fmt && uv pip list',
  'curl -sS -o /dev/null https://example.com',
  'git ls-files | xargs grep -l todo',
  'find . -name "*.ts" -exec grep -l todo {} +',
  `awk 'NR > 3 { print $1 }' notes`,
  'base=$(git merge-base main HEAD)',
  'Get-Content notes | Select-Object -First 3',
]
const CHANGES = [
  'gh pr checkout 4',
  'gh api repos/a/b/git/refs -f ref=x',
  `gh api graphql -f query='mutation { a }'`,
  'git branch topic',
  'git stash -m list',
  'git config user.name Ann',
  'git diff --output=a.patch',
  'go env -w GOFLAGS=-mod=mod',
  'az group delete --name list',
  'curl -sSO https://example.com/a.zip',
  'curl -d a=1 https://example.com',
  'cat names | xargs git branch',
  'find . -exec rm {} +',
  `awk '{ print > "out" }' notes`,
  'gem install rake --version 13',
  'rsync -ahv a b',
  'url=$(gh pr create --fill)',
  './test',
  'gh pr view 4 > pr.md',
]

it('a rule outlasts a command that only reads, and no other', async () => {
  const session = agent(await openMemory(), { cwd: '/app' })
  const outlasted: string[] = []
  for (const command of [...READS, ...CHANGES]) {
    await session.fails('git switch next', 'fatal: invalid reference: next')
    await session.works(command)
    if (await session.isHeld('git switch next')) outlasted.push(command)
  }
  expect(outlasted).toEqual(READS)
})

it.each([
  ['jq .scripts package.json > /tmp/scripts', true],
  [`node -p "require('./package.json').version"`, true],
  ['npm pkg get scripts', true],
  [`node -e "fs.writeFileSync('package.json', text)"`, false],
  ['jq .a package.json > next && mv next package.json', false],
])('after %j, a missing script is still held: %s', async (command, held) => {
  const session = agent(await openMemory(), { cwd: '/app' })
  await session.fails('npm run lint', 'Missing script: "lint"')
  await session.works(command)
  expect(await session.isHeld('npm run lint')).toBe(held)
})
