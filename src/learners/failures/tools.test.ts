import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { agent, edit, heldAmong, read, write } from '../../../test/support/agent.js'
import { openMemory, scratch } from '../../../test/support/memory.js'

const MISSING = 'File does not exist.'

describe('paths', () => {
  it('match across real worktrees, and not in a folder of the same name', async () => {
    const [main, tree, stranger] = ['a/shop', 'b/feature', 'c/shop'].map((name) => join(scratch(), name)) as [
      string,
      string,
      string,
    ]
    const git = (cwd: string, ...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd, stdio: 'ignore' })
    for (const cwd of [main, stranger]) {
      mkdirSync(join(cwd, 'src'), { recursive: true })
      writeFileSync(join(cwd, 'src/a.ts'), '')
      for (const args of [['init'], ['add', '.'], ['commit', '-m', 'start']]) git(cwd, ...args)
    }
    git(main, 'worktree', 'add', tree)
    const memory = await openMemory({ scope: undefined, probes: true })
    await agent(memory, { cwd: main }).fails(read(join(main, 'src/db.ts')), MISSING)
    expect(await agent(memory, { cwd: join(tree, 'src') }).isHeld('cat db.ts')).toBe(true)
    expect(await agent(memory, { cwd: tree }).isHeld('cat db.ts')).toBe(false)
    expect(await agent(memory, { cwd: stranger }).isHeld('cat src/db.ts')).toBe(false)
  })

  it.each([
    ['/work/shop', '/trees/日本 語', '/'],
    ['C:\\work\\shop', 'D:\\trees\\fix', '\\'],
  ])('match from %s to %s with no look at the disk', async (one, other, slash) => {
    const memory = await openMemory()
    await agent(memory, { cwd: one }).fails(read([one, 'src', 'db.ts'].join(slash)), MISSING)
    expect(await agent(memory, { cwd: other }).isHeld(read([other, 'src', 'db.ts'].join(slash)))).toBe(true)
  })

  it('inside a missing folder are missing too', async () => {
    const memory = await openMemory()
    await agent(memory, { cwd: '/app' }).fails(
      { tool: 'Grep', input: { pattern: 'x', path: 'lib' } },
      'Path does not exist: lib',
    )
    expect(await heldAmong(memory, [read('/app/lib/a.ts'), read('/app/library/a.ts')], { cwd: '/app' })).toEqual([
      read('/app/lib/a.ts'),
    ])
  })

  it('that have existed before must earn their holds', async () => {
    const memory = await openMemory()
    const session = () => agent(memory, { cwd: '/app' })
    await session().works(read('/app/a.ts'))
    await session().fails(read('/app/a.ts'), MISSING)
    expect(await session().isHeld(read('/app/a.ts'))).toBe(false)
    await session().fails(read('/app/a.ts'), MISSING)
    expect(await session().isHeld(read('/app/a.ts'))).toBe(true)
  })

  it('that could come and go are held at once if the file was found under another name', async () => {
    const memory = await openMemory()
    const session = agent(memory)
    await session.fails(read('/tmp/job/notes.txt'), MISSING)
    expect(await agent(memory).isHeld(read('/tmp/job/notes.txt'))).toBe(false)
    await session.works(read('/tmp/job/notes.md'))
    expect(await agent(memory).fixFor(read('/tmp/job/notes.txt'))).toMatchObject({ use: '/tmp/job/notes.md' })
  })

  it('that are known folders are not read as files twice', async () => {
    const memory = await openMemory()
    const session = agent(memory, { cwd: '/app' })
    for (const file of ['/app/src/a.ts', '/app/docs/a.md']) await session.works(read(file))
    await session.fails(read('/app/src'), 'EISDIR: illegal operation on a directory, read')
    expect(await heldAmong(memory, [read('/app/docs'), read('/app/Makefile')], { cwd: '/app' })).toEqual([
      read('/app/docs'),
    ])
  })
})

describe('file tools', () => {
  it('learn that a large file needs a bound', async () => {
    const memory = await openMemory()
    const session = agent(memory, { cwd: '/app' })
    await session.fails(read('/app/big.log'), 'File content (90000 tokens) exceeds maximum allowed tokens (25000).')
    await session.works(read('/app/big.log', { limit: 200 }))
    expect(await session.fixFor(read('/app/big.log'))).toMatchObject({ kind: 'bound', argument: 'limit' })
    expect(await session.isHeld(read('/app/big.log', { offset: 200, limit: 200 }))).toBe(false)
  })

  it('hold an edit of any unread file, in a session that has been refused one', async () => {
    const memory = await openMemory()
    const session = agent(memory, { cwd: '/app' })
    await session.fails(edit('/app/a.ts'), 'File has not been read yet.')
    await session.works(read('/app/a.ts'))
    await session.works(edit('/app/a.ts'))
    expect(await session.fixFor(edit('/app/b.ts'))).toMatchObject({ kind: 'before' })
    expect(await session.isHeld(write('/app/b.ts'))).toBe(false)
    expect(await agent(memory, { cwd: '/app' }).isHeld(edit('/app/b.ts'))).toBe(false)
    await session.works(read('/app/b.ts'))
    expect(await session.isHeld(edit('/app/b.ts'))).toBe(false)
  })

  it('learn another way to look into a folder, and a program for a tool that is broken', async () => {
    const session = agent(await openMemory(), { cwd: '/app' })
    await session.works(read('/app/src/a.ts'))
    await session.works(read('/app/docs/a.md'))
    await session.fails(read('/app/src'), 'EISDIR: illegal operation on a directory, read')
    await session.works('ls -la /app/src/')
    expect(await session.fixFor(read('/app/docs'))).toMatchObject({ use: 'ls' })

    const search = (pattern: string) => ({ tool: 'Grep', input: { pattern } })
    await session.fails(search('total'), "ENOENT: no such file or directory, posix_spawn '/opt/host/rg'")
    await session.works('grep -rn total src')
    expect(await session.fixFor(search('price'))).toMatchObject({ use: 'grep' })
  })

  it.each([
    ['/app/src/billing/tax.ts', '/app/src/shop/billing/tax.ts'],
    ['/app/.lintrc.yml', '/app/.lintrc.yaml'],
    ['/app/docs/02-set-up.md', '/app/docs/02-set-up-the-shop.md'],
    ['/app/NOTES.md', undefined],
    ['/app/docs/02-deploy.md', undefined],
  ])('name a known file beside the first failure to read %s', async (missing, meant) => {
    const session = agent(await openMemory(), { cwd: '/app' })
    for (const path of ['src/shop/billing/tax.ts', '.lintrc.yaml', 'docs/02-set-up-the-shop.md', 'vendor/kit/NOTES.md'])
      await session.works(read(`/app/${path}`))
    const { advice } = await session.fails(read(missing), 'File does not exist.')
    expect(advice.action === 'note' ? `/app/${advice.fix?.use}` : undefined).toBe(meant)
  })

  it('let the rest of a large file be read from an offset', async () => {
    const session = agent(await openMemory(), { cwd: '/app' })
    await session.fails(read('/app/big.log'), 'File content (90000 tokens) exceeds maximum allowed tokens (25000).')
    expect(await session.isHeld(read('/app/big.log'))).toBe(true)
    expect(await session.isHeld(read('/app/big.log', { offset: 4000 }))).toBe(false)
  })

  it('are quiet about a changed file once it has been read again', async () => {
    const memory = await openMemory()
    const session = agent(memory, { cwd: '/app' })
    const refuse = () => session.fails(edit('/app/a.ts'), 'File has been modified since read.')
    await session.works(read('/app/a.ts'))
    await refuse()
    await session.works(read('/app/a.ts'))
    await session.works(edit('/app/a.ts'))
    await refuse()
    expect(await session.isHeld(edit('/app/a.ts', 'other'))).toBe(true)
    await session.works(read('/app/a.ts'))
    expect(await session.isHeld(edit('/app/a.ts', 'other'))).toBe(false)
  })
})

describe('JSON tools', () => {
  const ticket = (input: object) => ({ tool: 'create_ticket', input })

  it('blame the argument that the error names, whatever the others are', async () => {
    const memory = await openMemory()
    for (const title of ['one', 'two'])
      await agent(memory).fails(ticket({ title, priority: 'urgent' }), "Invalid value 'urgent'")
    expect(await agent(memory).isHeld(ticket({ title: 'three', priority: 'urgent' }))).toBe(true)
    expect(await agent(memory).isHeld(ticket({ title: 'urgent', priority: 'low' }))).toBe(false)
  })

  it('learn a required field', async () => {
    const memory = await openMemory()
    await agent(memory).fails(ticket({ title: 'one' }), "Missing required parameter: 'team'")
    expect(await heldAmong(memory, [ticket({ title: 'two' }), ticket({ title: 'two', team: 'ops' })])).toEqual([
      ticket({ title: 'two' }),
    ])
  })

  it('never offer one id in place of another', async () => {
    const memory = await openMemory()
    const session = agent(memory)
    for (const _time of [1, 2, 3]) {
      await session.fails({ tool: 'refund', input: { order: 'A1001' } }, 'Order A1001 not found')
      await session.works({ tool: 'refund', input: { order: 'A1002' } })
    }
    expect(await memory.rules()).toMatchObject([{ failures: 3, fix: undefined }])
  })

  it('speak of a vague failure only once it has predicted, whatever the order of the keys', async () => {
    const memory = await openMemory()
    await agent(memory).fails(ticket({ a: 1, b: 2 }), 'the sums do not add up')
    expect(await agent(memory).isHeld(ticket({ a: 1, b: 2 }))).toBe(false)
    await agent(memory).fails(ticket({ b: 2, a: 1 }), 'the sums do not add up')
    expect(await heldAmong(memory, [ticket({ a: 1, b: 2 }), ticket({ a: 1, b: 3 })])).toEqual([ticket({ a: 1, b: 2 })])
  })
})
