import { describe, expect, it } from 'vitest'
import { agent, heldAmong, NO_PYTHON } from '../../../test/support/agent.js'
import { openMemory } from '../../../test/support/memory.js'

const POWERSHELL_CHAIN = `Das Token "&&" ist in dieser Version kein gültiges Anweisungstrennzeichen.
    + CategoryInfo          : ParserError: (:) [], ParentContainsErrorRecordException
    + FullyQualifiedErrorId : InvalidEndOfLine`

describe('one lesson about a construct covers new commands', () => {
  it.each([
    {
      failed: 'grep -rl cart . --include=*.vue',
      error: 'zsh:1: no matches found: --include=*.vue',
      worked: 'grep -rl cart . --include="*.vue"',
      held: [
        'rg price --glob=*.md',
        'curl http://localhost/items?page=2',
        'pip install shop[dev]',
        'cat app/[id]/page.tsx',
      ],
      passed: ["rg price --glob='*.md'", 'ls *.md', 'cat app/\\[id\\]/page.tsx', "bash -c 'rg a --glob=*.md'"],
      says: 'in quotes',
    },
    {
      failed: 'find . -name *.vue',
      error: '(eval):1: no matches found: *.vue',
      worked: "find . -name '*.vue'",
      held: ['find src -iname *.md'],
      passed: ["find src -name '*.md'", 'find src/* -type f'],
      says: 'in quotes',
    },
    {
      failed: 'cat a.txt; echo ===; cat b.txt',
      error: '(eval):1: == not found',
      worked: 'cat a.txt; echo "==="; cat b.txt',
      held: ['echo ======; ls', '[ "$a" == b ] && ls'],
      passed: ['[[ "$a" == b ]] && ls', '[ "$a" = b ] && ls', "echo '====='"],
      says: 'in quotes',
    },
    {
      failed: 'just build; status=$?; echo $status',
      error: 'zsh:1: read-only variable: status',
      worked: 'just build; code=$?; echo $code',
      held: ['for status in open done; do echo $status; done; ls', 'status=$(git status); ls'],
      passed: ['git status', 'my_status=1; ls', 'gh run list --status=done'],
      says: '`code` worked instead',
    },
    {
      failed: "sed -i 's/old/new/' cart.go",
      error: 'sed: 1: "cart.go": command c expects \\ followed by text',
      worked: "sed -i '' 's/old/new/' cart.go",
      held: ["sed -i '3d' notes.md"],
      passed: ["sed -i.bak '3d' notes.md", "sed -i '' '3d' notes.md", "sed -n '3p' notes.md"],
      says: "`sed -i ''` worked instead",
    },
    {
      failed: "sed -i '' 's/old/new/' cart.go",
      error: "sed: can't read s/old/new/: No such file or directory",
      worked: "sed -i 's/old/new/' cart.go",
      held: ["sed -i '' '3d' notes.md"],
      passed: ["sed -i '3d' notes.md"],
      says: '`sed -i` worked instead',
    },
    {
      failed: 'npm ci && npm start',
      error: POWERSHELL_CHAIN,
      worked: 'npm ci; npm start',
      held: ['git fetch && git log', 'ls a || ls b; ls c'],
      passed: ['git fetch; git log', 'echo "a && b"'],
      says: '`;` worked instead',
    },
    {
      failed: 'node tools/tag.js --label one',
      error: "error: missing required argument 'version'",
      worked: 'node tools/tag.js --label one 1.2.0',
      held: ['node tools/tag.js --label two | tail -3'],
      passed: ['node tools/tag.js --label two 1.3.0', 'node tools/tag.js --help', 'node tools/other.js --label two'],
      says: 'one more argument',
    },
  ])('$failed', async ({ failed, error, worked, held, passed, says }) => {
    const memory = await openMemory()
    const session = agent(memory, { cwd: '/app' })
    await session.fails(failed, error, { exitCode: 1 })
    await session.works(worked)
    expect(await heldAmong(memory, [...held, ...passed], { cwd: '/app' })).toEqual(held)
    expect(await session.advice(held[0])).toMatchObject({ message: expect.stringContaining(says) })
  })

  it('but not in the shell of another tool, nor once it has worked', async () => {
    const memory = await openMemory()
    const session = agent(memory)
    await session.fails('npm ci && npm start', POWERSHELL_CHAIN)
    expect(await session.isHeld({ tool: 'run_shell_command', input: { command: 'ls && ls' } })).toBe(false)
    expect(await session.isHeld('ls && ls')).toBe(true)
    await session.works('git fetch && git log')
    expect(await session.isHeld('ls && ls')).toBe(false)
  })

  it('and `;` is not offered before a command that deletes', async () => {
    const session = agent(await openMemory())
    await session.fails('npm ci && npm start', POWERSHELL_CHAIN)
    await session.works('npm ci; npm start')
    expect(await session.advice('cd build && rm -r cache')).toEqual(
      expect.not.objectContaining({ fix: expect.anything() }),
    )
  })
})

it('a pattern that matches no file is not grep finding nothing', async () => {
  const { verdict } = await agent(await openMemory()).fails('grep cart *.vue', 'zsh:1: no matches found: *.vue', {
    exitCode: 1,
  })
  expect(verdict.class).toBe('missing')
})

it("a command is not blamed when the host refuses its tool's arguments", async () => {
  const error =
    'InputValidationError: Bash failed due to the following issue:\nAn unexpected parameter `wait` was provided'
  expect((await agent(await openMemory()).fails('make test', error)).verdict.class).toBe('declined')
})

describe('a lesson about the machine', () => {
  const [shop, blog] = ['shop', 'blog'].map((name) => ({ scope: `example.com/team/${name}`, cwd: `/src/${name}` }))

  async function learnedInShop() {
    const memory = await openMemory()
    const session = agent(memory, shop)
    await session.fails('python stock.py --secret-plan', NO_PYTHON)
    await session.works('python3 stock.py --secret-plan')
    await session.fails('npm run stock', 'npm error Missing script: "stock"')
    await session.fails('npm run stock', 'npm error Missing script: "stock"')
    return memory
  }

  it('holds in its other repositories, and shows them nothing of the call', async () => {
    const memory = await learnedInShop()
    const session = agent(memory, blog)
    const advice = await session.check('python feed.py')
    expect(advice).toMatchObject({ fix: { use: 'python3' }, message: expect.stringContaining('on this machine') })
    expect(JSON.stringify(advice)).not.toMatch(/stock|secret/)
    expect(await session.isHeld('npm run stock')).toBe(false)
    const { holds } = await memory.with({ scope: blog.scope }).log()
    expect(holds[0].rules[0].text).toContain('`python`')
  })

  it('does not reach another machine, another source, an application, or a token without that repository', async () => {
    const memory = await learnedInShop()
    const others = [
      agent(memory, { ...blog, machine: 'laptop' }),
      agent(memory.with({ source: 'ci' }), blog),
      agent(memory, { scope: 'support' }),
      agent(memory.with({ scope: blog.scope, scopes: [blog.scope] }), blog),
    ]
    for (const session of others) expect(await session.isHeld('python feed.py')).toBe(false)
  })

  it('ends in a repository where it works, and everywhere once it is forgotten', async () => {
    const memory = await learnedInShop()
    const wiki = agent(memory, { scope: 'example.com/team/wiki', cwd: '/src/wiki' })
    await agent(memory, blog).works('python feed.py')
    expect([await agent(memory, blog).isHeld('python a.py'), await wiki.isHeld('python a.py')]).toEqual([false, true])
    await memory
      .with({ scope: shop.scope })
      .forget((await memory.with({ scope: shop.scope }).rules({ search: 'python' }))[0].id)
    expect(await wiki.isHeld('python a.py')).toBe(false)
  })
})
