import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { checkoutWith, writeTree } from '../../../test/support/checkout.js'
import { cliUser } from '../../../test/support/cli.js'
import { claude, jsonl } from '../../../test/support/logs.js'
import { openMemory, scratch } from '../../../test/support/memory.js'
import { layOutScreen } from '../../cli/agents/scan/screen.js'
import { learn } from '../../integrations/transcripts/learn.js'
import { findRecentLogs } from './recent-logs.js'
import { type ScanOptions, scan } from './scan.js'

const HOUR = 3_600_000
const RULES = 'Always run `make lint` before committing.\n\nThe handlers are in `api/handlers`.\n'

/** What the user says, a command with its error if it fails, or another tool's call. */
type Step = string | [command: string, error?: string] | { tool: string; file: string; error?: string }

const edit = { tool: 'Edit', file: 'src/cart.ts' }
const skipsLint: Step[] = [edit, ['git commit -m cart']]
const missing = (file: string) => ({ tool: 'Read', file, error: 'File does not exist.' })

/** A session that ended so many hours ago. */
function session(cwd: string, hoursAgo: number, steps: Step[], extra = {}) {
  const start = Date.now() - hoursAgo * HOUR
  const records = steps.flatMap((step, at) => {
    const more = { cwd, sessionId: `s${hoursAgo}`, timestamp: new Date(start + at).toISOString(), ...extra }
    if (typeof step === 'string') return claude.user(step, more)
    const id = `toolu_${crypto.randomUUID()}`
    const [name, input, error] = Array.isArray(step)
      ? ['Bash', { command: step[0] }, step[1]]
      : [step.tool, { file_path: join(cwd, step.file) }, step.error]
    const call = claude.assistant([{ type: 'tool_use', id, name, input }], more)
    return [call, claude.result(id, error ?? 'done', error !== undefined, more)]
  })
  return jsonl(records)
}

/** A project with one log for each list of steps, the newest first. */
async function project(sessions: Step[][], text = RULES) {
  const cwd = checkoutWith({})
  const logs = writeTree(
    scratch(),
    Object.fromEntries(sessions.map((steps, at) => [`${at}.jsonl`, session(cwd, at + 1, steps)])),
  )
  const memory = await openMemory({ cwd, scope: undefined, probes: true })
  const files = [{ file: 'AGENTS.md', text }]
  await memory.ingestInstructions({ file: 'AGENTS.md', text })
  const run = (options?: Partial<ScanOptions>) => scan(memory, [logs], { cwd, files, budgetMs: Infinity, ...options })
  return { cwd, logs, memory, run }
}

const times = <T>(count: number, each: T) => Array.from({ length: count }, () => each)
const screenOf = (found: Awaited<ReturnType<typeof scan>>) => layOutScreen(found, () => '')

describe('a scan', () => {
  it("shows this project's broken rules, repeated requests and recurring failures, and marks what can be accepted", async () => {
    const steps: Step[] = [
      'Continue.',
      ...skipsLint,
      'did you add tests?',
      ['zorp build', 'bash: zorp: command not found'],
    ]
    const { logs, run } = await project([...times(3, steps), [edit, ['make lint'], ['git commit -m ok']]])
    writeTree(logs, { 'other.jsonl': session(checkoutWith({}, undefined, 'blog'), 9, steps) })
    const found = await run()
    expect(found).toMatchObject({
      project: 'example.com/team/shop',
      broken: [{ broken: 3, cameUp: 4, sessions: 3, file: 'AGENTS.md', line: 1 }],
      repeated: [{ times: 3, sessions: 3 }],
      failures: [{ rule: { sessions: 3 }, repair: 'Install `zorp`.' }],
      extent: { logs: 4, others: 1 },
    })
    const { text, offered } = screenOf(found)
    expect(offered.map(({ id }) => id)).toEqual([found.broken[0]?.id, found.repeated[0]?.candidate.id])
    expect(text).toMatch(/^\+ +3× {2}Always run `make lint`.*\n +AGENTS.md:1 · broken 3 of 4 times, in 3 sessions/m)
    // The file is in no commit.
    expect(text).toContain('perhaps before it was written')
  })

  it('marks no rule that is too broad, or that is in force', async () => {
    const { memory, run } = await project(times(3, times(4, skipsLint).flat()))
    expect(screenOf(await run())).toMatchObject({ text: expect.stringContaining('too broad'), offered: [] })
    const kept = await project([skipsLint])
    await kept.memory.review((await memory.knowledge({ status: 'candidate' }))[0]?.id ?? '', 'promote')
    const inForce = expect.stringMatching(/AGENTS.md:1 .*\n +In force/)
    expect(screenOf(await kept.run())).toMatchObject({ text: inForce, offered: [] })
  })

  it('shows a missing path only while it is missing, and with a fix or the line that names it', async () => {
    const moved = (name: string) => [missing(`lib/${name}.ts`), { tool: 'Read', file: `lib/core/${name}.ts` }]
    const steps = [...moved('tax'), ...moved('vat'), missing('notes/guess.md'), missing('src/api/handlers')]
    const { cwd, run } = await project(times(3, steps))
    writeTree(cwd, { 'lib/vat.ts': '' })
    const shown = (await run()).failures.map(({ rule, namedAt }) => [
      rule.claim.split('`')[1],
      rule.fix?.use ?? namedAt?.line,
    ])
    expect(Object.fromEntries(shown)).toEqual({ 'lib/tax.ts': 'lib/core/tax.ts', 'src/api/handlers': 3 })
  })

  it('gives a failure that an instruction asks for once, with that line', async () => {
    const failing: Step[] = [['zorp build', 'bash: zorp: command not found']]
    const found = await (await project(times(3, failing), 'Build with `zorp build`.')).run()
    expect(found.failures).toEqual([])
    expect(screenOf(found).text).toMatch(/3× {2}AGENTS.md:1: .*`zorp build`/)
  })

  it('marks no rule whose step keeps failing, since nothing could satisfy its hold', async () => {
    const steps: Step[] = [['zorp check', 'bash: zorp: command not found'], ...skipsLint]
    const found = await (await project(times(3, steps), 'Always run `zorp check` before committing.')).run()
    expect(found.broken).toHaveLength(1)
    expect(screenOf(found)).toMatchObject({ text: expect.stringContaining('Fix that before'), offered: [] })
  })

  it("fits one screen however much it finds, and keeps the user's text from the terminal", async () => {
    const tools = ['ant', 'bee', 'cow', 'doe', 'elk', 'fox']
    const failures = tools.map((name): Step => [`${name}x`, `bash: ${name}x: command not found`])
    const rules = tools.map(
      (name) => `- Always run \`make ${name}\` before committing, ${'so \u001b[2Jit goes '.repeat(20)}.`,
    )
    const found = await (await project(times(3, [...skipsLint, ...failures]), rules.join('\n'))).run()
    vi.stubEnv('COLUMNS', '80')
    onTestFinished(() => void vi.unstubAllEnvs())
    const { text } = screenOf(found)
    const lines = text.split('\n')
    expect([found.broken.length, found.failures.length]).toEqual([6, 6])
    expect(lines.length).toBeLessThanOrEqual(35)
    expect(lines.filter((line) => line.length > 80 || line.includes('\u001b'))).toEqual([])
    expect(text).toMatch(/broke most \(\d of 6\).*coming back \(\d of 6\)/s)
    vi.stubEnv('COLUMNS', '36')
    expect(screenOf(found).text).not.toMatch(/^.{37}/m)
  })

  it('says what it had no time for, which `learn` then finds', async () => {
    const { logs, memory, run } = await project(times(4, ['Continue.', ...skipsLint, 'did you add tests?']))
    vi.useFakeTimers({ toFake: ['Date'] })
    onTestFinished(() => void vi.useRealTimers())
    // Each log takes a quarter of the time, so some are learned whole, and of others only what was said.
    const found = await run({ budgetMs: 1000, onProgress: () => vi.advanceTimersByTime(250) })
    expect(found.extent.read.failures).toBeLessThan(found.extent.read.repeated)
    expect(screenOf(found).text).toContain('Read, newest first')
    expect(await learn(memory, logs)).toMatchObject({ calls: 8, newCalls: 8 - found.learned.newCalls })
    const [request] = (await run()).repeated
    expect(request).toMatchObject({ times: 4, sessions: 4 })
  })
})

it('orders logs by the times in them, with subagents before their session and the end of a large log first', async () => {
  const padded = (hoursAgo: number) => session('/app', hoursAgo, ['Go.'], { padding: 'x'.repeat(3_100_000) })
  const folder = writeTree(scratch(), {
    'new.jsonl': session('/app', 2, ['Go.']),
    'new/subagents/agent-1.jsonl': session('/app', 5, [edit]),
    'old.jsonl': session('/app', 4, ['Go.']),
    'large.jsonl': [6, 3, 1].map(padded).join(''),
  })
  const { logs } = await findRecentLogs([folder], HOUR)
  expect(logs.map(({ file, part }) => part?.mark.line ?? file.slice(folder.length + 1))).toEqual([
    3,
    'new/subagents/agent-1.jsonl',
    'new.jsonl',
    2,
    'old.jsonl',
    1,
  ])
})

it('`hardwon scan` writes nothing, and the command that it prints accepts and shares what it marked', async () => {
  const { home, run, json } = cliUser()
  const entry = '[[rules]]\nid = "force"\nquote = "No force."\n[[rules.bindings]]\nwhen = "git push --force"\n'
  const cwd = checkoutWith({ 'CLAUDE.md': RULES, '.hardwon/rules.toml': `version = 1\n${entry}` }, join(home, 'shop'))
  // The size calls for the second thread.
  const log = session(cwd, 0, skipsLint, { padding: 'x'.repeat(300_000) })
  writeTree(home, { '.claude/projects/shop/s.jsonl': log })
  const state = () =>
    readdirSync(home, { recursive: true }).map((name) => [name, statSync(join(home, String(name))).mtimeMs])
  const before = state()
  const { stdout, stderr } = await run(['scan'], { cwd })
  expect([stderr, state()]).toEqual(['', before])
  const printed = /^ {2}hardwon (init --accept \w+)$/m.exec(stdout)?.[1]?.split(' ') ?? []
  const { accepted } = await json([...printed, '--yes', '--share'], { cwd })
  expect(accepted.shared).toEqual(printed.slice(-1))
  expect(readFileSync(join(cwd, '.hardwon/rules.toml'), 'utf8')).toContain('make lint')
})

it('the commands that a scan of named logs prints work too, and share a rule where there is no repository', async () => {
  const { home, run, json } = cliUser()
  const cwd = writeTree(join(home, 'shop'), { 'CLAUDE.md': RULES })
  const steps = ['Continue.', ...skipsLint, 'did you add tests?']
  writeTree(home, { 'saved/all.jsonl': [1, 2, 3].map((hoursAgo) => session(cwd, hoursAgo, steps)).join('') })
  const { stdout } = await run(['scan', '../saved'], { cwd })
  expect(stdout).toMatch(/^ +CLAUDE.md:1 /m)
  const [first = [], second = []] = [...stdout.matchAll(/^ {2}hardwon (.*)$/gm)].map(([, words]) => words?.split(' '))
  await run(first, { cwd })
  const { accepted } = await json([...second, '--yes', '--share', '--host', 'claude-code'], { cwd })
  expect(accepted.shared).toHaveLength(2)
})
