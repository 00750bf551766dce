import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { openMemory } from '../../../../test/support/memory.js'

const RELEASE = `Our release process:
1. Run \`npm test\`
2. Run \`npm version patch\`
3. Write the release notes
4. Run \`./bin/pack.sh\` and \`./bin/sign.sh\`
5. Run \`npm test\` again
6. If the docs changed, run \`./bin/docs.sh\`
7. Run \`npm publish\``

const REFUND = `How we handle a refund:
1. Look the order up with get_order
2. Call \`check_policy\` with \`order_ref\`
3. Call \`issue_refund\` or \`issue_credit\`

Never skip step 2, otherwise we pay for goods that never came back.`

/** A name with an underscore is a tool's, and anything else is a command. */
const call = (name: string, session = 's') =>
  /^\w+_\w+$/.test(name) ? { tool: name, input: {}, session } : { tool: 'Bash', input: { command: name }, session }

async function following(text: string) {
  const memory = await openMemory()
  const { id } = await memory.remember({ text })
  const succeed = async (...names: string[]) => {
    for (const name of names) await memory.record(call(name), { ok: true })
  }
  const done = async (run: string) =>
    (await memory.runs.get(run)).steps.filter((step) => step.done).map(({ number }) => number)
  return { memory, id, succeed, done }
}

describe('an open run', () => {
  it('advances as its commands succeed, and survives a rebuild', async () => {
    const { memory, id, succeed, done } = await following(RELEASE)
    const run = (await memory.runs.start(id)).id
    await succeed('npm run test', 'npm test', 'npm version patch && ./bin/pack.sh')
    expect(await done(run)).toEqual([1, 2])
    await succeed('./bin/sign.sh', 'npm test')
    await memory.rebuild()
    expect(await done(run)).toEqual([1, 2, 4, 5])
    expect(await memory.runs.step(run, 7)).toMatchObject({ accepted: false, next: 3 })
  })

  it('advances by tools', async () => {
    const { memory, id, succeed } = await following(REFUND)
    const run = (await memory.runs.start(id)).id
    await succeed('mcp__shop__get_order', 'check_policy', 'issue_credit')
    expect((await memory.runs.get(run)).next).toBeUndefined()
  })

  it('does not count a failure, another source, or a call from before it', async () => {
    const { memory, id, succeed, done } = await following(RELEASE)
    await succeed('npm test')
    const run = (await memory.runs.start(id)).id
    const inDays = (days: number) => new Date(Date.now() + days * 86_400_000).toISOString()
    await memory.record(call('npm test'), { ok: false, exitCode: 1 })
    await memory.with({ source: 'other' }).record(call('npm test'), { ok: true })
    await memory.record({ ...call('npm test', 'old'), at: inDays(-1) }, { ok: true })
    expect(await done(run)).toEqual([])
  })

  it('waits for a step by hand once it has been idle for a day', async () => {
    const { memory, id, succeed, done } = await following(RELEASE)
    const run = (await memory.runs.start(id)).id
    vi.setSystemTime(Date.now() + 2 * 86_400_000)
    onTestFinished(() => void vi.useRealTimers())
    await succeed('npm test')
    expect(await done(run)).toEqual([])
    await memory.runs.step(run, 1)
    await succeed('npm version patch')
    expect(await done(run)).toEqual([1, 2])
  })
})

describe('with no run', () => {
  it("a skipped step that was warned against holds the next, with the user's consequence", async () => {
    const { memory, succeed } = await following(REFUND)
    const { action, message } = await memory.check(call('issue_refund'))
    expect(action).toBe('hold')
    expect(message).toContain('Call `check_policy`')
    expect(message).toContain('we pay for goods that never came back')
    await succeed('check_policy')
    expect(await memory.check(call('issue_credit'))).toMatchObject({ action: 'pass' })
  })

  it.each([
    [
      'Our release process:\n1. Run `make pack`, otherwise old files ship\n2. Edit `bin/notes.sh`\n3. Run `npm publish`',
      'npm publish',
    ],
    [
      'Our deploy process: run terraform init, then terraform plan, then terraform apply. Never skip the plan step.',
      'terraform apply',
    ],
  ])('a warning holds the last step of %j, also once it is renamed', async (text, command) => {
    const { memory, id } = await following(text)
    await memory.review(id, 'edit', { name: 'shipping' })
    expect(await memory.check(call('bin/notes.sh'))).toMatchObject({ action: 'pass' })
    expect(await memory.check(call(command))).toMatchObject({ action: 'hold' })
  })

  it('the order follows an edit of the steps', async () => {
    const { memory, id } = await following(REFUND)
    const steps = ['Call `issue_refund`', 'Call `check_policy`', 'Call `close_ticket`']
    await memory.review(id, 'edit', { steps, criticalStep: steps[1] })
    expect(await memory.check(call('issue_refund'))).toMatchObject({ action: 'pass' })
    expect(await memory.check(call('close_ticket'))).toMatchObject({ action: 'hold' })
  })

  it.each([
    [[], 'npm publish', 'pass'],
    [['npm test'], 'npm publish', 'pass'],
    [['npm version patch'], 'npm test', 'pass'],
    [['npm version patch', './bin/pack.sh'], 'npm publish', 'hold'],
    [['npm version patch', './bin/pack.sh', './bin/sign.sh', 'npm test'], 'npm publish', 'pass'],
    [['npm version patch'], './bin/pack.sh && ./bin/sign.sh && npm test && npm publish', 'pass'],
  ])('after %j, %s gets a %s', async (before, command, action) => {
    const { memory, succeed } = await following(RELEASE)
    await succeed(...before)
    expect(await memory.check(call(command))).toMatchObject({ action })
  })

  it.each([
    '1. `npm install`\n2. `npm run build`\n3. `npm test`',
    '1. `npm install`\n2. `npm run build` (never skip this)\n3. `npm test`',
    '1. `docker compose up`\n2. `cp .env.example .env`\n3. `npm run db:migrate`\n4. `npm run db:seed`\n5. `npm run dev`',
    '1. `git checkout -b topic`\n2. `npm run lint`\n3. `git commit`\n4. `git push`',
    '1. `load_cart` — reads the basket\n2. `add_tax` — applies the rate\n3. `send_bill` — mails it',
  ])('everyday steps hold nothing: %j', async (list) => {
    const memory = await openMemory()
    const { candidates } = await memory.ingestInstructions({ text: `# Setup\n\n${list}\n`, file: 'AGENTS.md' })
    const procedures = candidates.filter(({ kind }) => kind === 'procedure')
    expect(procedures.map(({ bindings }) => bindings)).toEqual([undefined])
  })
})
