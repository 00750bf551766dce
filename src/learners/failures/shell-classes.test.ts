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
      passed: [
        "rg price --glob='*.md'",
        'ls *.md [Mm]akefile log_[ab].txt main.[ch] $list[at]',
        'cat app/\\[id\\]/page.tsx',
        "bash -c 'rg a --glob=*.md'",
        'noglob pip install shop[dev]',
        'setopt nonomatch; rg price --glob=*.md',
      ],
      says: 'in quotes',
    },
    {
      failed: 'grep -rl cart . --include=*.fish',
      error: "fish: No matches for wildcard '--include=*.fish'. See `help wildcards-globbing`.",
      worked: 'grep -rl cart . --include="*.fish"',
      held: ['rg price --glob=*.md'],
      passed: ['pip install shop[dev]', 'curl http://localhost/items?page=2'],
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
      error: 'last line of a.txt(eval):1: == not found',
      worked: 'cat a.txt; echo "==="; cat b.txt',
      held: ['echo ======; ls', '[ "$a" == b ] && ls', 'for f in a b; do echo ==$f==; done; ls'],
      passed: ['[[ "$a" == b ]] && ls', '[ "$a" = b ] && ls', "echo '====='", 'if [ -f a ]; then echo ===; fi; ls'],
      says: 'in quotes',
    },
    {
      failed: 'just build; status=$?; echo $status',
      error: 'zsh:1: read-only variable: status',
      worked: 'just build; code=$?; echo $code',
      held: ['for status in open done; do echo $status; done; ls', 'status=$(git status); ls'],
      passed: ['git status', 'my_status=1; ls', 'gh run list --status=done', 'env status=1 ls', 'make || status=1; ls'],
      says: '`code` worked instead',
    },
    {
      failed: "sed -i 's/old/new/' cart.go",
      error: 'sed: 1: "cart.go": command c expects \\ followed by text',
      worked: "sed -i '' 's/old/new/' cart.go",
      held: ["sed -i '3d' notes.md", "ls | xargs sed -i '3d'", "find . -type f -exec sed -i '3d' {} +"],
      passed: [
        "sed -i.bak '3d' notes.md",
        "sed -i orig '3d' notes.md",
        "sed -i '' '3d' notes.md",
        "sed -n '3p' notes.md",
      ],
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
      passed: ['git fetch; git log', 'echo "a && b"', 'Set-Content a.js @"\nlog("a && b")\n"@'],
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

  it('nor in another shell that the same tool is told to start', async () => {
    const session = agent(await openMemory())
    const inShell = (shell: string) => ({ tool: 'shell', input: { command: [shell, '-lc', 'echo ==='] } })
    await session.fails(inShell('/bin/zsh'), 'zsh:1: == not found')
    expect([await session.isHeld(inShell('zsh')), await session.isHeld(inShell('bash'))]).toEqual([true, false])
  })

  it.each([
    ['(status=1); ls', 'zsh:1: read-only variable: status', 'status=2'],
    ['echo === | cat; ls', 'zsh:1: == not found', 'echo ==='],
    ['git log 2>/dev/null; ls', "Could not find a part of the path 'C:\\dev\\null'.", 'ls 2>/dev/null'],
  ])('and is learned from %s, which exits with 0', async (command, output, next) => {
    const session = agent(await openMemory())
    await session.works(command, output)
    expect(await session.isHeld(next)).toBe(true)
  })

  it('but not from a file that quotes the error', async () => {
    const session = agent(await openMemory())
    await session.works('cd docs && grep -h token faq.md', "The token '&&' is not a valid statement separator.")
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

it.each([
  ['shop user role add', "Error: Missing argument 'NAME'.", 'shop user role list'],
  ['shop --mode', 'shop: missing argument to --mode', 'shop --mode=fast'],
  ['curl -f -d a=1 http://localhost/a', 'Missing required parameter: id', 'curl -f -d id=1 http://localhost/b'],
  ['python -c "main()"', '-c: error: the following arguments are required: x', 'python -c "print(1)"'],
  ['docker exec web shop', "Error: Missing argument 'NAME'.", 'docker exec web ls'],
  ['./ship.sh v1.2', 'cp: missing file operand', './ship.sh v1.3'],
  ['swiftc a.swift', "a.swift:3:5: error: missing argument for parameter 'x' in call", 'swiftc b.swift'],
  ['git commit -m a | tail', '[main 5e1f] Report a missing argument early', 'git commit -m b'],
])('an argument that %s lacks says nothing of another command', async (failed, error, other) => {
  const session = agent(await openMemory())
  await session.fails(failed, error, { exitCode: 1 })
  expect(await session.isHeld(other)).toBe(false)
})

it('what PowerShell writes from a here-string is not kept, whatever its quotes', async () => {
  const memory = await openMemory()
  await agent(memory).fails("@'\n<p>It's private</p>\n<p>Don't copy</p>\n'@ | Set-Content a.html", 'It went wrong.')
  expect((await memory.rules())[0].call).toMatch(/^'\[… \w+\]' \| Set-Content a\.html$/)
})

it.each([
  ['ls -la', "Get-ChildItem: A parameter cannot be found that matches parameter name 'la'."],
  ['head a.txt', "head: The term 'head' is not recognized as a name of a cmdlet, function, script file"],
])('that PowerShell refuses %s says nothing of the bash beside it', async (command, error) => {
  const session = agent(await openMemory())
  const inPowerShell = { tool: 'PowerShell', input: { command } }
  await session.fails(inPowerShell, error)
  expect([await session.isHeld(inPowerShell), await session.isHeld(command)]).toEqual([true, false])
})

it("the Store's stand-in for Python is known in another language", async () => {
  const session = agent(await openMemory())
  await session.fails(
    'python3 a.py',
    'Python wurde nicht gefunden; ohne Argumente aus dem Microsoft Store installieren',
  )
  expect(await session.isHeld('python3 b.py')).toBe(true)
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

  it.each(['uv run pytest', '.venv/bin/pytest', 'npx pytest'])(
    'is not drawn from %s, which is the way of one project',
    async (fix) => {
      const memory = await openMemory()
      const session = agent(memory, shop)
      await session.fails('pytest -q', 'zsh:1: command not found: pytest')
      await session.works(`${fix} -q`)
      expect([await session.isHeld('pytest'), await agent(memory, blog).isHeld('pytest')]).toEqual([true, false])
    },
  )

  it.each([
    ['ls && ls', POWERSHELL_CHAIN, 'git fetch && git log'],
    ['python a.py', NO_PYTHON, 'source .venv/bin/activate'],
  ])('about %s gives way to what a repository has seen since', async (command, error, later) => {
    const memory = await openMemory()
    for (const session of [agent(memory, shop), agent(memory, shop)]) await session.fails(command, error)
    const session = agent(memory, blog)
    expect(await session.isHeld(command)).toBe(true)
    await session.works(later)
    expect(await session.isHeld(command)).toBe(false)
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
