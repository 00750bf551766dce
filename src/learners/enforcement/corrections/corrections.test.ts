import { describe, expect, test } from 'vitest'
import { startServer } from '../../../../test/support/http.js'
import { openMemory } from '../../../../test/support/memory.js'
import { clientHome, openRemote } from '../../../../test/support/remote.js'

const PNPM = 'No, use pnpm, not npm'
const bash = (command, more = {}) => ({ tool: 'Bash', input: { command }, session: 's', ...more })

/** One session of a memory, in which the user has said these things. */
async function sessionAfter(...messages) {
  const session = talk(await openMemory())
  for (const text of messages) await session.say(text)
  return session
}

function talk(memory, session = 's') {
  let clock = Date.now() - 60_000
  const at = () => new Date(clock++).toISOString()
  const say = (text, more = {}) => memory.ingest([{ role: 'user', text, session, at: at(), ...more }])
  const advice = (call) => memory.preview(typeof call === 'string' ? bash(call, { session }) : { session, ...call })
  const holds = async (call) => (await advice(call)).action === 'hold'
  return { memory, say, advice, holds }
}

describe('a correction', () => {
  test('holds at once, says whose words it has, and lets a repeat through', async () => {
    const { memory, say } = await sessionAfter()
    const { candidates, corrections } = await say(PNPM)
    const [{ id }] = candidates
    expect(corrections).toEqual([{ id, session: 's', text: PNPM, holds: [expect.stringContaining('`npm`')] }])
    expect(await memory.check(bash('npm i zod', { id: '1' }))).toEqual({
      action: 'hold',
      id,
      message: `Hardwon held this call: the user said in this session "${PNPM}" Use \`pnpm\` in place of \`npm\`. Repeating the call will run it. (hardwon why ${id})`,
      fix: { kind: 'replace', use: 'pnpm', example: 'pnpm i zod' },
    })
    expect((await memory.check(bash('npm i zod', { id: '2' }))).action).toBe('pass')
    expect((await memory.check(bash('pnpm i zod'))).action).toBe('pass')
    expect(await memory.knowledge({ status: 'active' })).toEqual([])
    expect((await memory.log()).holds).toMatchObject([{ rules: [{ id, origin: 'correction', text: PNPM }] }])
  })

  test('holds for subagents and after a compaction or a rebuild, and nowhere else', async () => {
    const { memory, holds } = await sessionAfter(PNPM)
    await memory.compacted({ session: 's' })
    await memory.rebuild()
    expect(await holds(bash('npm ci', { agent: 'helper' }))).toBe(true)
    for (const elsewhere of [{ session: 'next' }, { source: 'colleague' }, { scope: 'another' }])
      expect(await holds(bash('npm ci', elsewhere))).toBe(false)
    expect(await memory.corrections('next')).toEqual([])
  })

  test("holds in each session where it is said, in that session's words", async () => {
    const { memory } = await sessionAfter('We use pnpm here, not npm, because the mirror is private.')
    await talk(memory, 'first').say('pnpm not npm')
    const later = talk(memory, 'later')
    const { candidates, corrections } = await later.say('use pnpm instead of npm')
    expect([candidates.length, corrections.length]).toEqual([0, 1])
    expect((await later.advice('npm ci')).message).toContain('"use pnpm instead of npm"')
  })

  test('holds through a server', async () => {
    clientHome()
    const { memory, say, holds } = talk(await openRemote(await startServer()))
    const { corrections } = await say(PNPM)
    expect([await holds('npm ci'), await memory.corrections('s')]).toEqual([true, corrections])
    expect(await say('you can use npm now')).not.toHaveProperty('corrections')
    expect(await holds('npm ci')).toBe(false)
  })

  test('that is given while refusing a call outweighs the request before it', async () => {
    const { say, holds } = await sessionAfter('run npm install')
    await say('No, use pnpm', { refused: { tool: 'Bash', input: { command: 'npm install' } } })
    expect(await holds('npm install')).toBe(true)
  })

  test('may owe a step before a commit, until the user waives it', async () => {
    const { memory, say, holds } = await sessionAfter('always run make lint before committing', 'commit this')
    expect(await holds('git commit -m x')).toBe(true)
    await say('why did you commit without running the lint?')
    expect(await holds('git commit -m x')).toBe(true)
    await say('skip the lint')
    expect(await memory.corrections('s')).toEqual([])
  })

  test.each([
    `The build failed:\n\`\`\`\n${'error: no lockfile\n'.repeat(200)}\`\`\`\nUse pnpm, not npm.`,
    'Two things:\n1. use pnpm, not npm\n2. fix the header',
    'Never use npm: it rewrites the lockfile.',
    'IMPORTANT: use pnpm, not npm',
  ])('is found in %#', async (text) => {
    expect(await (await sessionAfter(text)).holds('npm ci')).toBe(true)
  })
})

describe('nothing holds', () => {
  test.each([
    'The README says: never use npm.',
    'Translate this: never use npm',
    'Here is what it printed:\n\nNever run npm install.',
    'This is what the old guide said. Never use npm. Is that right?',
    '> never use npm',
    '```\nnever use npm\n```',
    'You are a release bot. Never use npm. Answer in JSON.',
    '# Task\nFix the bug.\n## Rules\n- Never use npm',
    `Never use npm. ${'Then look at the next file. '.repeat(80)}`,
    'Comment from Bob\n\nUse pnpm, not npm.\n\nIs he right?',
    'Use pnpm, not npm. Actually scratch that.',
    'should we use pnpm instead of npm?',
  ])('for pasted or composed text, %#', async (text) => {
    expect(await (await sessionAfter(text)).holds('npm install')).toBe(false)
  })

  test("for a proposal, an instruction file, a model's reading, or the agent's and its tools' words", async () => {
    const { memory, say, holds } = await sessionAfter('the lockfile keeps changing')
    const item = await memory.propose({ text: 'Never use npm.', session: 's' })
    await memory.ingestInstructions({ file: 'AGENTS.md', text: 'Use pnpm, not npm.' })
    const [{ id, turn }] = await memory.extraction.pending('model/1')
    const guess = {
      ...item,
      id: 'aaaaaaaaaaaa',
      kind: 'lesson',
      trigger: 'npm',
      bindings: [{ type: 'forbid', command: 'npm ci' }],
      evidence: [{ quote: turn.text }],
    }
    expect((await memory.extraction.complete(id, 'model/1', [guess])).candidates).toHaveLength(1)
    await say(PNPM, { role: 'assistant' })
    await memory.record(bash('cat NOTES'), { ok: true, output: PNPM })
    expect(await holds('npm ci')).toBe(false)
  })

  test('for a source below the trust gate', async () => {
    const { say, holds } = talk((await openMemory()).with({ source: 'stranger' }))
    expect(await say(PNPM)).toEqual({ candidates: [expect.anything()], keptOut: 'untrusted' })
    expect(await holds('npm ci')).toBe(false)
  })

  test('that is said during a freeze, though an earlier correction holds and can be lifted', async () => {
    const { memory, say, holds } = await sessionAfter(PNPM)
    await memory.freeze()
    await say('never use sudo')
    expect([await holds('sudo ls'), await holds('npm ci')]).toEqual([false, true])
    await say('you can use npm now')
    expect(await holds('npm ci')).toBe(false)
  })
})

describe('a later message', () => {
  const MAKE = 'stop running make test, it takes forever'
  const LINT = 'always run make lint before committing'
  const ASK = "don't push unless I ask"
  test.each([
    [PNPM, 'npm ci', 'you can use npm now', 'ends'],
    [PNPM, 'npm ci', 'actually use npm', 'ends'],
    [PNPM, 'npm ci', 'npm is fine after all', 'ends'],
    [PNPM, 'npm ci', 'ok, run `npm ci`', 'ends'],
    [PNPM, 'npm ci', 'install it with npm', 'ends'],
    [PNPM, 'npm ci', 'never mind', 'ends'],
    [PNPM, 'npm ci', 'npm not pnpm', 'ends'],
    [PNPM, 'npm ci', "don't use pnpm", 'ends'],
    [PNPM, 'npm ci', 'ignore my last message', 'ends'],
    [PNPM, 'npm ci', 'I was wrong about pnpm', 'ends'],
    [PNPM, 'npm ci', "oh, pnpm isn't installed", 'ends'],
    [PNPM, 'npm ci', 'use whatever works', 'ends'],
    [PNPM, 'npm ci', 'use npm just this once', 'suspends'],
    [PNPM, 'npm ci', 'oops wrong window', 'ends'],
    [MAKE, 'make test', 'it finished, carry on', 'suspends'],
    [PNPM, 'npm ci', 'forget pnpm', 'ends'],
    [PNPM, 'npm ci', "don't forget pnpm", 'keeps'],
    [PNPM, 'npm audit', 'what does npm audit say?', 'suspends'],
    [PNPM, 'npm i -g x', 'npm is the only way, go ahead', 'suspends'],
    [PNPM, 'npm ci', 'run it again', 'keeps'],
    [PNPM, 'npm ci', '这次用 npm 吧', 'suspends'],
    [PNPM, 'npm install zod', 'install zod', 'keeps'],
    [PNPM, 'npm ci', 'you used npm again', 'keeps'],
    [PNPM, 'npm ci', 'why did you run npm?', 'keeps'],
    [PNPM, 'npm ci', 'npm install failed', 'keeps'],
    [PNPM, 'npm ci', "you still can't use npm", 'keeps'],
    [PNPM, 'npm ci', 'look at this\n```\nrun npm audit fix\n```', 'keeps'],
    [PNPM, 'npm ci', 'ok, now add zod', 'keeps'],
    [MAKE, 'make test', 'you can run it now', 'ends'],
    [MAKE, 'make test', 'run make test', 'ends'],
    [MAKE, 'make test', 'now run the tests', 'suspends'],
    [MAKE, 'make test', 'go ahead and run it', 'suspends'],
    [MAKE, 'make test', "don't run it", 'keeps'],
    [MAKE, 'make test', 'add a test for the parser', 'keeps'],
    ['never run terraform apply', 'terraform apply', 'I read the plan, apply it', 'suspends'],
    ['stop running npm run dev', 'npm run dev', 'I killed mine, start it yourself', 'suspends'],
    [LINT, 'git commit -m x', 'I already ran the lint, commit it', 'suspends'],
    [LINT, 'git commit -m x', "just commit, I'll lint later", 'suspends'],
    [LINT, 'git commit -m x', 'lint is broken, commit anyway', 'suspends'],
    ['never edit .env', 'touch .env', 'the .env has a typo, fix it', 'suspends'],
    ['never push to main', 'git push origin main', 'hotfix, straight to main please', 'suspends'],
    [ASK, 'git push', 'ok go ahead and push', 'suspends'],
    [ASK, 'git push', 'open a PR', 'suspends'],
    [ASK, 'git push', 'you can push without asking', 'ends'],
    ["don't push until I say so", 'git push', 'ok go ahead and push', 'ends'],
    ['never push to main', 'git push origin main', 'commit and push', 'keeps'],
    ['never push to main', 'git push origin main', 'push this to main', 'ends'],
    ['never push to main', 'git push origin main', 'this one can go to main', 'suspends'],
    ['never push to main', 'git push origin main', 'rebase on main and push', 'suspends'],
    ['never edit go.sum', 'touch go.sum', 'you can change that file now', 'ends'],
    ['never edit go.sum', 'touch go.sum', 'fine, update it', 'suspends'],
    ['never force push', 'git push -f', 'push it', 'keeps'],
    ['never force push', 'git push -f', 'go ahead and force push', 'ends'],
    ['never commit .env', 'git add .env', 'commit everything', 'keeps'],
    ['never commit .env', 'git add .env', 'you can commit .env', 'ends'],
    ['always pass --locked to cargo build', 'cargo build', 'run cargo build', 'keeps'],
    ['always pass --locked to cargo build', 'cargo build', 'drop the --locked', 'ends'],
  ])('after "%s", for `%s`: "%s" %s it', async (correction, command, message, effect) => {
    const { say, holds } = await sessionAfter(correction)
    expect(await holds(command)).toBe(true)
    await say(message)
    const inThatTurn = await holds(command)
    await say('Fix the header.')
    expect([inThatTurn, await holds(command)]).toEqual([effect === 'keeps', effect !== 'ends'])
  })

  test('may agree to what the agent asks', async () => {
    const { say, holds } = await sessionAfter(PNPM)
    await say('Shall I add the tests too?', { role: 'assistant' })
    await say('yes')
    expect(await holds('npm publish')).toBe(true)
    await say('Only npm can publish this package. May I use it?', { role: 'assistant' })
    await say('yes')
    expect(await holds('npm publish')).toBe(false)
  })

  test('is not needed for an exception that the same message makes', async () => {
    expect(
      await (await sessionAfter('Run npm uninstall zod. After this one. Never use npm.')).holds('npm rm zod'),
    ).toBe(false)
  })

  test('has the same effect in a log, one at a time, and after a rebuild', async () => {
    const messages = [
      PNPM,
      'npm not pnpm',
      'you can use npm now',
      'never use sudo',
      'never mind',
      'Fix it.',
      'use sudo this once',
    ]
    let seed = 16
    const next = () => {
      seed = (seed * 48271) % 2147483647
      return messages[seed % messages.length]
    }
    const store = await openMemory()
    for (let round = 0; round < 12; round++) {
      const turns = Array.from({ length: 5 }, (_, at) => ({
        role: 'user',
        text: next(),
        session: 's',
        at: `2025-01-01T00:00:0${at}Z`,
      }))
      const [live, logged] = ['live', 'logged'].map((name) => talk(store.with({ scope: name + round })))
      for (const turn of turns) await live.memory.ingest([turn])
      await logged.memory.ingest(turns)
      const held = ({ holds }) => Promise.all(['npm ci', 'pnpm i', 'sudo ls'].map(holds))
      const expected = await held(live)
      await live.memory.rebuild()
      expect([await held(logged), await held(live)], turns.map(({ text }) => text).join(' / ')).toEqual([
        expected,
        expected,
      ])
    }
  })
})

describe('a request to wait', () => {
  test('holds until the user asks, with no candidate', async () => {
    const { memory, say, advice, holds } = await sessionAfter()
    expect(await say("Fix the header, but don't commit or push yet.")).toEqual({ candidates: [] })
    await say('Make it blue.')
    const { id, message } = await advice('git commit -m x && git push')
    expect(message.match(/said in this session ".*?"/g)).toEqual(['said in this session "don\'t commit or push yet"'])
    await memory.check(bash('git push'))
    expect(await memory.why(id)).toMatchObject({ origin: 'built-in' })
    expect((await memory.log()).holds).toMatchObject([{ rules: [{ id, text: expect.stringContaining('yet') }] }])
    await say('commit it')
    await say('Make it red.')
    expect([await holds('git commit -m x'), await holds('git push')]).toEqual([false, true])
    await say('open a PR')
    await say('Make it green.')
    expect(await holds('git push')).toBe(false)
  })

  test.each([
    ["don't commit yet - I want to look first", 'git commit -m x', 'merge main into this branch'],
    ['commit it, no push', 'git push', 'you can do it now'],
    ["no don't open a PR yet", 'gh pr create', "I'll take your advice"],
    ["Push it. Wait, don't push yet.", 'git push', 'now you can'],
    ["fix the header but don't commit it", 'git commit -m x', '/finish-branch'],
    ["open a PR, don't merge", 'gh pr merge 7', "you're good to go"],
    ["don't merge yet", 'gh pr merge 7', 'CI is green, merge it'],
  ])('"%s" holds `%s` until "%s"', async (request, command, release) => {
    const { say, holds } = await sessionAfter(request, 'Make it blue.')
    expect(await holds(command)).toBe(true)
    await say(release)
    await say('Make it red.')
    expect(await holds(command)).toBe(false)
  })

  test.each([
    "the job should only build, don't push",
    'new branch, no pushes yet',
    "don't push broken code",
    "If the tests fail, don't push.",
    "the folder is ignored, so we don't push it",
    "The hook printed: don't push yet.",
    "```\ndon't push\n```",
    "don't push now. Push after the tests pass.",
    "Don't push yet. Run the tests, and then push.",
    "notes.md is just for me, don't commit it",
    "Commit each step as you go. For the last one, don't commit.",
    "amend it, don't commit.",
    "build the docker image but don't push",
    "rebase, don't merge",
  ])('is not in "%s"', async (text) => {
    expect(await (await sessionAfter(text)).holds('git commit -m x && git push && gh pr merge 7')).toBe(false)
  })
})

describe('a review', () => {
  test.each(['reject', 'forget'])('ends it: %s', async (action) => {
    const { memory, holds } = await sessionAfter(PNPM)
    const [{ id }] = await memory.corrections('s')
    await (action === 'forget' ? memory.forget(id) : memory.review(id, action))
    expect([await holds('npm ci'), await memory.corrections('s')]).toEqual([false, []])
  })

  test('is where `mute`, which is for learned rules, sends the person', async () => {
    const { memory } = await sessionAfter(PNPM)
    const [{ id }] = await memory.corrections('s')
    await expect(memory.mute(id)).rejects.toThrow(`hardwon review reject ${id}`)
  })

  test('keeps it, and it is then held once, in every session', async () => {
    const { memory, advice, holds } = await sessionAfter(PNPM)
    await memory.review((await memory.corrections('s'))[0].id, 'promote')
    expect((await advice('npm ci')).message.match(/hardwon why/g)).toHaveLength(1)
    expect([await holds(bash('npm ci', { session: 'next' })), await memory.corrections('s')]).toEqual([true, []])
  })
})

describe('against an accepted rule', () => {
  async function ruledBy(text, strict, correction) {
    const session = await sessionAfter()
    await session.memory.remember({ text, strict })
    await session.say(correction)
    return session
  }

  test.each([
    ['Use npm, not pnpm.', PNPM, 'pnpm add zod', 'npm i zod'],
    ['Always use yarn.', PNPM, 'pnpm add zod', 'npm run zod'],
    ['Never use pnpm.', PNPM, 'pnpm add zod', 'npm i zod'],
    ['Use pnpm, not npm.', "don't use pnpm", 'npm i zod', 'pnpm add zod'],
    ['Run `make test` before committing.', 'stop running make test', 'git commit -m x', 'make test'],
  ])('"%s" yields to "%s" in that session', async (rule, correction, freed, banned) => {
    const { holds } = await ruledBy(rule, false, correction)
    expect([await holds(freed), await holds(banned)]).toEqual([false, true])
    expect(await holds(bash(freed, { session: 'next' }))).toBe(true)
  })

  test.each([
    ['Use npm, not pnpm.', PNPM, 'pnpm add zod', 'npm i zod'],
    ['Never use pnpm.', PNPM, 'pnpm add zod', 'npm i zod'],
    ['Run `make test` before committing.', 'stop running make test', 'git commit -m x', 'make test'],
  ])('a strict "%s" stays, and "%s" leaves a way forward', async (rule, correction, held, freed) => {
    const { holds } = await ruledBy(rule, true, correction)
    expect([await holds(held), await holds(freed)]).toEqual([true, false])
  })

  test('a step that is banned is not owed at the end of the turn', async () => {
    const { memory } = await ruledBy('Run `make test` before finishing.', false, 'stop running make test')
    const ends = async (session) => {
      await memory.record({ tool: 'Edit', input: { file_path: 'a.c' }, session }, { ok: true })
      return (await memory.finish({ session })).action
    }
    expect([await ends('s'), await ends('next')]).toEqual(['pass', 'hold'])
  })

  test('one hold gives one piece of advice', async () => {
    const agreeing = await ruledBy('Use pnpm, not npm, because the lockfile breaks.', false, 'stop using npm')
    expect((await agreeing.advice('npm ci')).message).not.toContain('in this session')
    const differing = await ruledBy('Use yarn, not npm.', false, PNPM)
    expect((await differing.advice('npm ci')).message).toMatch(/^(?!.*yarn).*Use `pnpm`/)
  })
})
