import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it, onTestFinished, vi } from 'vitest'
import { bash, hookUser } from '../../../test/support/hooks.js'
import { userScope } from '../../events/scope.js'
import { acceptForProject } from './accept.js'
import { renderCandidateTable } from './cards.js'
import { withoutFiled } from './filed.js'
import { renderItemInForce } from './written-rules.js'

const FILE = 'my project/.hardwon/rules.toml'
const LINT = 'Run `make lint` before committing.'
const ban = (name: string) => `[[rules]]\nquote = "No ${name}."\nbindings = [{ when = "${name}" }]\n`

it('accepts an item for the project, after which the file governs it', async () => {
  const { project, write, read, run, memory: open } = hookUser()
  write('my project/.git/objects/pack', '')
  write('my project/AGENTS.md', `- ${LINT}\n`)
  const memory = await open()
  const { candidates } = await memory.ingestInstructions({ file: 'AGENTS.md', text: `- ${LINT}\n` })
  const [{ id }] = candidates
  const holds = async () =>
    (await memory.preview({ tool: 'Bash', input: { command: 'git commit -m x' }, session: 's', cwd: project }))
      .action === 'hold'

  expect(await run(['rules', 'accept', id])).toMatchObject({ code: 0, stdout: expect.stringContaining('Wrote 1 rule') })
  const accepted = read(FILE) ?? ''
  expect(accepted).toContain(`[[rules]]\nid = "${id}"\nquote = "${LINT}"\nsource = "AGENTS.md"\nbindings = [{`)
  expect(accepted).toMatch(/^#:schema .\/rules.schema.json\n.*expect = "hold".*expect = "pass"/s)
  expect(JSON.parse(read('my project/.hardwon/rules.schema.json') ?? '').title).toBe('Hardwon rules')
  expect(await holds()).toBe(true)
  write(FILE, '[[rules]]\n')
  expect(await holds()).toBe(false)
  const { stdout, stderr } = await run(['why', id])
  expect(stdout).toMatch(/does +Holds nothing.*No entry of .hardwon\/rules.toml works/s)
  expect(stderr).toMatch(/^hardwon: Not all of this project's rules are enforced/)
  write(FILE, accepted)
  expect((await run(['review', 'reject', id])).stdout).toContain(`.hardwon/rules.toml:5 still has the rule ${id}`)
  expect(await holds()).toBe(true)
})

it('keeps an entry that was edited by hand, shows it, and does not ask about it in a clone', async () => {
  const { project, write, read, memory: open } = hookUser()
  write('my project/.git/objects/pack', '')
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(project)
  onTestFinished(() => cwd.mockRestore())
  const memory = await open()
  const { id } = await memory.remember({ text: 'Never run `git gc`.' })
  await acceptForProject(memory, [id])
  expect(read(FILE)).toContain('bindings = [{ when = "git gc" }]')
  const edited = read(FILE)?.replace('when = "git gc"', 'when = "git gc", except = "git gc --auto"') ?? ''
  write(FILE, edited)
  expect([(await acceptForProject(memory, [id])).written, read(FILE)]).toEqual([[], edited])
  const [rule] = await memory.writtenRules()
  expect(renderItemInForce(await memory.why(id), rule)).toContain('unless it is `git gc --auto`')

  await memory.review(id, 'edit', { strict: true })
  expect((await acceptForProject(memory, [id])).written).toEqual([id])
  expect(read(FILE)).toContain('strict = true')

  write(FILE, ban('aaa'))
  const text = '- Never run `aaa`.\n- Never run `bbb`.\n'
  const { candidates } = await memory.ingestInstructions({ file: 'AGENTS.md', text })
  expect(candidates).toHaveLength(2)
  const waiting = await withoutFiled(candidates, memory.scope)
  expect(renderCandidateTable(waiting)).toMatch(/^id.*\n.*`bbb`\. +holds\n {4}Holds `bbb`\.$/)
  await expect(acceptForProject(memory, [(await memory.writtenRules())[0].id])).rejects.toThrow(/Edit or delete it/)

  write(FILE, '[[rules]]\nquote = "Mind the quota."\nbindings = [{ when = "deploy", remind = true }]\n')
  const reminder = { ...candidates[0], bindings: [{ type: 'check', when: 'deploy', remind: true } as const] }
  expect(await withoutFiled([reminder], memory.scope)).toEqual([reminder])
})

it('refuses what does not belong in the file, and then changes nothing', async () => {
  const { home, project, write, read, memory: open } = hookUser()
  write('my project/.git/objects/pack', '')
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(project)
  onTestFinished(() => cwd.mockRestore())
  const memory = await open()
  const text = 'Never run `git stash`.'
  const good = await memory.remember({ text: 'Never run `git gc`.' })
  const fromFile = async (file: string, words: string) =>
    (await memory.ingestInstructions({ file: write(file, words), text: words })).candidates[0]
  const refused: [{ id: string }, RegExp][] = [
    [await memory.remember({ text: 'The office is in Lisbon.' }), /holds nothing/],
    [await memory.with({ scope: userScope('local') }).remember({ text }), /global instructions/],
    [await memory.with({ scope: 'other' }).remember({ text: 'Never run `git am`.' }), /belongs to other/],
    [await fromFile('notes/AGENTS.md', 'Never run `make clean`.'), /does not share/],
    [await fromFile('my project/CLAUDE.local.md', 'Never run `make wipe`.'), /does not share/],
    [await fromFile('my project/CLAUDE.md', 'Never run `make reset`.'), /does not have the quote/],
  ]
  write('my project/CLAUDE.md', 'Run what you like.')
  for (const [{ id }, cause] of refused) await expect(acceptForProject(memory, [good.id, id])).rejects.toThrow(cause)
  expect(existsSync(join(project, '.hardwon'))).toBe(false)

  write(FILE, '')
  symlinkSync(write('.profile', 'mine'), join(project, '.hardwon/rules.schema.json'))
  await expect(acceptForProject(memory, [good.id])).rejects.toThrow(/leads outside/)
  expect([read('.profile'), read(FILE), existsSync(join(home, '.hardwon'))]).toEqual(['mine', '', false])
})

it('checks a file for CI, with no store', async () => {
  const { write, run, data } = hookUser()
  write(FILE, ban('aaa'))
  expect(await run(['rules', 'check'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/:1: note: No example.*\nNo problem in 1 rule with 0 examples/),
  })
  write(FILE, `${ban('aaa')}strict = 1\n`)
  expect(await run(['rules', 'check'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^.hardwon\/rules.toml:4: /),
  })
  expect(existsSync(data)).toBe(false)
})

it('compiles the file once for hooks, notices an edit, an upgrade or damage, and warns once a session', async () => {
  const { project, write, hook, data, json } = hookUser()
  const ask = (command: string) => hook('claude-code', 'PreToolUse', bash(command))
  const denied = { hookSpecificOutput: expect.objectContaining({ permissionDecision: 'deny' }) }
  write(FILE, ban('aaa'))
  expect(await ask('aaa 1')).toEqual(denied)
  const cache = join(data, 'rules-cache', readdirSync(join(data, 'rules-cache'))[0])
  const [build, index, compiled, ...text] = readFileSync(cache, 'utf8').split('\n')
  // Only a hook that uses the cache can say these words, and only one of the same build may.
  const reworded = compiled.replace('No aaa.', 'Cached.')
  writeFileSync(cache, [build, index, reworded, ...text].join('\n'))
  expect(JSON.stringify(await ask('aaa 2'))).toContain('Cached.')
  writeFileSync(cache, ['older', index, reworded, ...text].join('\n'))
  expect(JSON.stringify(await ask('aaa 3'))).toContain('No aaa.')

  write(FILE, `${ban('bbb')}[[rules]]\nquote = `)
  expect(await ask('bbb 1')).toEqual({ ...denied, systemMessage: expect.stringMatching(/rules.toml:5: .*rules check/) })
  writeFileSync(cache, readFileSync(cache).fill(0, 30, 40))
  expect(await ask('bbb 2')).toEqual(denied)
  expect((await json('doctor')).checks).toContainEqual(expect.objectContaining({ subject: 'rules', status: 'problem' }))
  expect(readdirSync(join(project, '.hardwon'))).toEqual(['rules.toml'])
})
